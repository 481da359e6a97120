//go:build !linux

package main

import (
	"errors"
	"net/netip"
)

func dial([4]byte, netip.AddrPort) (*socket, error) { return nil, errors.ErrUnsupported }
