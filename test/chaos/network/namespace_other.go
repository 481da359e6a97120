//go:build !linux

package network

import (
	"context"
	"errors"
	"net"
)

func (*Region) open() error { return errors.ErrUnsupported }

// Dial needs Linux.
func (*Region) Dial(context.Context, string, string) (net.Conn, error) {
	return nil, errors.ErrUnsupported
}

// Listen needs Linux.
func (*Region) Listen(string) (net.Listener, error) { return nil, errors.ErrUnsupported }

// Flowing needs Linux.
func (*Network) Flowing() error { return errors.ErrUnsupported }
