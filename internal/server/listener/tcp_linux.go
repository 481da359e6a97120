package listener

import (
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// inspect returns the zero state if the kernel does not say.
func inspect(socket *net.TCPConn) (client clientState) {
	control(socket, func(fd int) {
		info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
		if err == nil {
			client.closed = info.State == unix.BPF_TCP_CLOSE_WAIT
			client.reset = info.State == unix.BPF_TCP_CLOSE
			client.silent = time.Duration(info.Last_data_recv) * time.Millisecond
		}
	})
	return client
}

// deferAccept has the kernel keep a connection until it has sent something, for a second.
// Without this, a cached redirect on a new connection costs 23% more.
func deferAccept(port net.Listener) {
	if socket, ok := port.(syscall.Conn); ok {
		control(socket, func(fd int) { _ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_DEFER_ACCEPT, 1) })
	}
}

// setBacklog listens again, which Linux takes for a change of size.
func setBacklog(port net.Listener, size int) {
	if socket, ok := port.(syscall.Conn); ok {
		control(socket, func(fd int) { _ = unix.Listen(fd, size) })
	}
}

// control does nothing with a socket that is closed.
func control(socket syscall.Conn, do func(fd int)) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { do(int(fd)) })
	}
}
