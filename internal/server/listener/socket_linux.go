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
	// run is bound once, so that no request allocates. It makes the call that the other fields describe.
	run         func(fd uintptr)
	trap, flags uintptr
	message     unix.Msghdr
	data        unix.Iovec
	n           int
	errno       syscall.Errno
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
	s.run = func(fd uintptr) {
		n, _, errno := syscall.RawSyscall(s.trap, fd, uintptr(unsafe.Pointer(&s.message)), s.flags)
		s.n, s.errno = max(int(n), 0), errno
	}
}

func (s *socket) call(trap uintptr, b []byte, flags uintptr) (int, syscall.Errno) {
	s.trap, s.flags = trap, flags
	s.data.Base = unsafe.SliceData(b)
	s.data.SetLen(len(b))
	s.n, s.errno = 0, syscall.EBADF
	_ = s.raw.Control(s.run) // fails only once the socket is closed
	s.data.Base = nil
	return s.n, s.errno
}

// sendAtOnce returns how much was sent without waiting. Errors are left for a full write to find.
func (s *socket) sendAtOnce(b []byte) int {
	flags := uintptr(unix.MSG_NOSIGNAL)
	if s.last {
		// The answer then leaves in one packet with the close. Without this, a new connection costs 30% more.
		flags |= unix.MSG_MORE
	}
	s.message.SetControllen(0)
	n, _ := s.call(unix.SYS_SENDMSG, b, flags)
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
		n, errno := s.call(unix.SYS_RECVMSG, b, 0)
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
