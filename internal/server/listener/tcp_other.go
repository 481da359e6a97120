//go:build !linux

package listener

import "net"

// Elsewhere a client is not known to have left, and the backlog stays as it is: 128 on macOS.

func inspect(*net.TCPConn) clientState { return clientState{} }

func deferAccept(net.Listener) {}

func setBacklog(net.Listener, int) {}
