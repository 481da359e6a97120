package listener

import (
	"net"
	"time"
)

// socket is a TCP connection. Only the goroutine that serves it may read, write or close it.
type socket struct {
	*net.TCPConn
	calls

	// last says that the connection ends after the answer that is being written.
	last bool
	// due is when the client must have taken that answer, or zero if it has not had to be waited for.
	due time.Time
}

func newSocket(tcp *net.TCPConn) *socket {
	s := &socket{TCPConn: tcp}
	s.bind()
	return s
}

// beginAnswer must come before each answer's writes.
func (s *socket) beginAnswer(last bool) {
	s.last = last
	s.due = time.Time{}
}

// Write keeps the timeout of an answer, but needs a timer only if it has to wait.
func (s *socket) Write(b []byte) (int, error) {
	sent := s.sendAtOnce(b)
	if sent == len(b) {
		return sent, nil
	}
	if s.due.IsZero() {
		s.due = time.Now().Add(writeTimeout)
	}
	_ = s.SetWriteDeadline(s.due) // a failure shows in the write
	rest, err := s.TCPConn.Write(b[sent:])
	return sent + rest, err
}
