package jvm

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
)

// BlockPorts is the number of ports that [ClaimPorts] sets aside.
const BlockPorts = 14

// ClaimPorts offers blocks of ports to accept until it returns nil. Other
// callers keep off that block until the claim is closed. Blocks lie below the
// range of outgoing connections, one of which could otherwise take the port of
// a stopped server.
func ClaimPorts(accept func(first int) error) (claim io.Closer, err error) {
	const lowest, blocks = 20000, 500
	for _, block := range rand.Perm(blocks) {
		base := lowest + block*(1+BlockPorts)
		marker, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", base))
		if err != nil {
			continue
		}
		if accept(base+1) == nil {
			return marker, nil
		}
		_ = marker.Close() // Nothing was ever sent on it.
	}
	return nil, errors.New("no block of ports is free")
}

// Free returns an error unless a server could listen there.
func Free(host string, port int) error {
	l, err := net.Listen("tcp", net.JoinHostPort(host, fmt.Sprint(port)))
	if err != nil {
		return err
	}
	return l.Close()
}
