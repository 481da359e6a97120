package embedded

import (
	"runtime"
	"sync"
)

// syncer lets concurrent writers share one sync of the log.
//
// Pebble shares a sync only with writers that arrive while another is running.
// On one core none does, since the thread in the system call keeps the
// processor, and every write would pay for its own.
type syncer struct {
	sync func() error

	// running is held for the length of a sync.
	running sync.Mutex
	mu      sync.Mutex
	// next is the round that has not begun its sync, if anyone waits for one.
	next *round
}

type round struct {
	done chan struct{}
	err  error
}

// wait returns once a sync that began after the call has ended.
func (s *syncer) wait() error {
	s.mu.Lock()
	if r := s.next; r != nil {
		s.mu.Unlock()
		<-r.done
		return r.err
	}
	r := &round{done: make(chan struct{})}
	s.next = r
	s.mu.Unlock()

	s.running.Lock()
	defer s.running.Unlock()
	runtime.Gosched() // writers that are ready to run join this round
	s.mu.Lock()
	s.next = nil
	s.mu.Unlock()
	r.err = s.sync()
	close(r.done)
	return r.err
}
