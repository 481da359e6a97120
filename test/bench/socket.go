package main

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"
)

// A socket is a crowd's connection. It makes about half the system calls of one
// from net.Dial, which lets one core open tens of thousands a second.
type socket struct {
	*os.File
	fd int
	// stream is the socket itself, or TLS over it.
	stream io.ReadWriter
}

// LocalAddr and RemoteAddr make a socket a [net.Conn], for TLS.
func (*socket) LocalAddr() net.Addr  { return &net.TCPAddr{} }
func (*socket) RemoteAddr() net.Addr { return &net.TCPAddr{} }

// exchange sends a request, and returns the status of its answer and whether the connection can take another.
func (s *socket) exchange(request []byte, deadline time.Time) (status int, reusable bool, err error) {
	if err := s.SetDeadline(deadline); err != nil {
		return 0, false, err
	}
	if _, err := s.stream.Write(request); err != nil {
		return 0, false, err
	}
	var answer []byte
	for err == nil {
		answer = slices.Grow(answer, 512)
		var n int
		n, err = s.stream.Read(answer[len(answer):cap(answer)])
		answer = answer[:len(answer)+n]
		if status, complete := parseAnswer(answer); complete {
			return status, status != 0 && !bytes.Contains(answer, []byte("\r\nConnection: close\r\n")), nil
		}
	}
	return 0, false, err
}

// open reports whether the server has left an idle connection alone.
func (s *socket) open() bool {
	_, err := syscall.Read(s.fd, make([]byte, 1))
	return errors.Is(err, syscall.EAGAIN)
}

func (s *socket) close() {
	_ = s.Close() // Nothing is left to send.
}
