package listener

import (
	"io"
	"iter"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// calls makes a socket's system calls in place of package net, in every build, also the race detector's.
// Package net tells the scheduler of each call, though none can block, and makes a read that finds
// nothing before each wait. With it, a cached redirect on a kept-alive connection costs 19% more.
type calls struct {
	raw syscall.RawConn
	// send and receive are bound once, so that no request allocates. The fields below are their arguments and results.
	send, receive func(fd uintptr)
	flags         uintptr
	message       unix.Msghdr
	data          unix.Iovec
	n             uintptr
	errno         syscall.Errno
	// unread is where the kernel says what a read has left in the socket. The end of the stream counts as a byte.
	unread struct {
		header unix.Cmsghdr
		bytes  int32
	}

	// drained says that a read would find nothing.
	drained bool
	// nextArrival and stopWatching are from [socket.arrivals], or nil until a read has to wait.
	nextArrival  func() (error, bool)
	stopWatching func()
}

func (s *socket) bind() {
	s.raw, _ = s.SyscallConn() // fails only for a nil connection
	s.message.Iov = &s.data
	s.message.SetIovlen(1)
	s.message.Control = (*byte)(unsafe.Pointer(&s.unread))
	s.send = func(fd uintptr) {
		s.n, _, s.errno = syscall.RawSyscall6(unix.SYS_SENDTO, fd, uintptr(unsafe.Pointer(s.data.Base)), uintptr(s.data.Len), s.flags, 0, 0)
	}
	s.receive = func(fd uintptr) {
		s.n, _, s.errno = syscall.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&s.message)), 0)
	}
}

func (s *socket) call(run func(fd uintptr), b []byte) (int, syscall.Errno) {
	s.data.Base = unsafe.SliceData(b)
	s.data.SetLen(len(b))
	s.n, s.errno = 0, syscall.EBADF
	_ = s.raw.Control(run) // fails only once the socket is closed
	s.data.Base = nil
	return max(int(s.n), 0), s.errno
}

// sendAtOnce returns how much was sent without waiting. Errors are left for a full write to find.
func (s *socket) sendAtOnce(b []byte) int {
	s.flags = unix.MSG_NOSIGNAL
	if s.last {
		// The answer then leaves in one packet with the close. Without this, a new connection costs 30% more.
		s.flags |= unix.MSG_MORE
	}
	n, _ := s.call(s.send, b)
	return n
}

func (s *socket) Read(b []byte) (int, error) {
	for {
		if s.drained {
			if err := s.await(); err != nil {
				return 0, err
			}
		}
		s.unread.bytes = 1 // in case the kernel does not say
		s.message.SetControllen(int(unsafe.Sizeof(s.unread)))
		n, errno := s.call(s.receive, b)
		s.drained = errno == syscall.EAGAIN || n > 0 && s.unread.bytes == 0
		switch {
		case errno == syscall.EAGAIN:
		case errno != 0:
			return 0, os.NewSyscallError("recvmsg", errno)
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
		control(s, func(fd int) { _ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_INQ, 1) })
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
