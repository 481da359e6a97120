package listener

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"
)

// leastIdle keeps a connection from being closed just as its request arrives.
const leastIdle = time.Second

// connSet bounds the open connections, and knows which are idle.
type connSet struct {
	limit   int
	evicted atomic.Uint64
	// full is set while a new connection waits for room.
	full atomic.Bool
	// draining is set before stopping, or with it.
	draining, stopping atomic.Bool
	// adding keeps two ports from taking the same room.
	adding sync.Mutex

	mu sync.Mutex
	// all has the busy connections, then divider, and then the idle ones, the longest idle first.
	all     list.List
	divider *list.Element
}

func newConnSet(limit int) *connSet {
	s := &connSet{limit: limit}
	s.divider = s.all.PushBack(nil)
	return s
}

func (s *connSet) open() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all.Len() - 1
}

// add waits until there is room for a new connection, which begins idle.
func (s *connSet) add(c *conn) {
	s.adding.Lock()
	defer s.adding.Unlock()
	for s.open() >= s.limit && !s.evict() {
		s.full.Store(true)
		time.Sleep(retryAccept)
	}
	s.full.Store(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	c.since = time.Now()
	_ = c.socket.SetReadDeadline(c.since.Add(readTimeout)) // a failure shows in the read
	c.place = s.all.PushBack(c)
}

// keepsAlive reports whether a connection may stay open after its answer.
func (s *connSet) keepsAlive() bool { return !s.full.Load() && !s.draining.Load() }

// setBusy reports whether the connection is still open. If not, its request must do nothing, as it cannot be answered.
func (s *connSet) setBusy(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.place == nil {
		return false
	}
	c.used = true
	c.since = time.Now()
	s.all.MoveToFront(c.place)
	return true
}

// setIdle reports whether a busy connection may wait for another request.
func (s *connSet) setIdle(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.since = time.Now()
	s.all.MoveToBack(c.place)
	return !s.stopping.Load()
}

func (s *connSet) remove(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.place != nil {
		s.all.Remove(c.place)
	}
}

// evict closes the connection that has been idle longest, and reports whether there was one.
func (s *connSet) evict() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	oldest := s.divider.Next()
	if oldest == nil || time.Since(oldest.Value.(*conn).since) < leastIdle {
		return false
	}
	s.evicted.Add(1)
	s.closeIdle(oldest.Value.(*conn))
	return true
}

// stop closes the connections that are between two requests.
func (s *connSet) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draining.Store(true)
	s.stopping.Store(true)
	for e := s.divider.Next(); e != nil; {
		c := e.Value.(*conn)
		e = e.Next()
		if c.used {
			s.closeIdle(c)
		}
	}
}

// closeIdle ends a connection's wait, after which its own goroutine closes it.
func (s *connSet) closeIdle(c *conn) {
	s.all.Remove(c.place)
	c.place = nil
	_ = c.socket.SetReadDeadline(time.Now()) // it may be closed already
}
