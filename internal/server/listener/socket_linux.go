//go:build !386

package listener

import (
	"io"
	"iter"
	"os"
	"syscall"
	"unsafe"
)

// calls makes a socket's system calls in place of package net, in every build, also the race detector's.
// Package net tells the scheduler of each call, though none can block, and makes a read that finds
// nothing before each wait. With it, a cached redirect costs XX% more when kept alive, and XX% more on a new connection.
type calls struct {
	raw           syscall.RawConn
	receive, send call

	// drained says that the last read emptied the socket.
	drained bool
	// nextArrival and stopWatching are from [socket.arrivals], or nil until a read has to wait.
	nextArrival  func() (error, bool)
	stopWatching func()
}

// call is bound once, so that no request allocates.
type call struct {
	run   func(fd uintptr)
	buf   []byte
	flags uintptr
	n     int
	errno syscall.Errno
}

func (c *call) bind(trap uintptr) {
	c.run = func(fd uintptr) {
		n, _, errno := syscall.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(c.buf))), uintptr(len(c.buf)), c.flags, 0, 0)
		c.n, c.errno = max(int(n), 0), errno
	}
}

func (c *call) make(raw syscall.RawConn, buf []byte) (int, syscall.Errno) {
	c.buf, c.n, c.errno = buf, 0, syscall.EBADF
	_ = raw.Control(c.run) // fails only once the socket is closed
	c.buf = nil
	return c.n, c.errno
}

func (s *socket) bind() {
	s.raw, _ = s.SyscallConn() // fails only for a nil connection
	s.receive.bind(syscall.SYS_RECVFROM)
	s.send.bind(syscall.SYS_SENDTO)
}

// sendAtOnce returns how much was sent without waiting. Errors are left for a full write to find.
func (s *socket) sendAtOnce(b []byte) int {
	s.send.flags = syscall.MSG_NOSIGNAL
	if s.last {
		// The answer then leaves in one packet with the close. Without this, a new connection costs XX% more.
		s.send.flags |= syscall.MSG_MORE
	}
	n, _ := s.send.make(s.raw, b)
	return n
}

func (s *socket) Read(b []byte) (int, error) {
	for {
		if s.drained {
			if err := s.await(); err != nil {
				return 0, err
			}
		}
		n, errno := s.receive.make(s.raw, b)
		s.drained = errno == syscall.EAGAIN || n > 0 && n < len(b)
		switch {
		case errno == syscall.EAGAIN:
		case errno != 0:
			return 0, os.NewSyscallError("recvfrom", errno)
		case n == 0 && len(b) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// await returns when something may have arrived since it last did.
func (s *socket) await() error {
	if s.nextArrival == nil {
		s.nextArrival, s.stopWatching = iter.Pull(s.arrivals)
	}
	err, _ := s.nextArrival()
	return err
}

// arrivals yields nil at once and whenever the socket becomes readable, or else the wait's error.
// It stays inside one raw read, because a new one forgets what Go's poller has seen meanwhile.
func (s *socket) arrivals(yield func(error) bool) {
	for {
		err := s.raw.Read(func(uintptr) (done bool) { return !yield(nil) })
		if err == nil || !yield(err) {
			return
		}
	}
}

func (s *socket) Close() error {
	if s.stopWatching != nil {
		s.stopWatching()
	}
	if s.last {
		// If more has come from the client, closing would drop what was held back.
		_ = s.CloseWrite()
	}
	return s.TCPConn.Close()
}
