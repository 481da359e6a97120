package embedded

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/admission"
)

// longestGather bounds how long a sync is put off for more writers to join it.
const longestGather = 4 * time.Millisecond

// syncer lets concurrent writers share one sync of the log.
//
// Pebble shares a sync only with writers that arrive while another is running.
// On one core none does, since the thread in the system call keeps the
// processor, and every write would pay for its own.
type syncer struct {
	sync func() error
	// cpu may be nil.
	cpu *admission.CPU

	// running is held for the length of a sync.
	running sync.Mutex
	mu      sync.Mutex
	// next is the group that has not begun its sync, if anyone waits for one.
	next *group
}

// group is the writers that share a sync. The first of them makes it.
type group struct {
	followers atomic.Int64
	done      chan struct{}
	err       error
}

// wait returns once a sync that began after the call has ended.
func (s *syncer) wait() error {
	s.mu.Lock()
	if g := s.next; g != nil {
		g.followers.Add(1)
		s.mu.Unlock()
		<-g.done
		return g.err
	}
	g := &group{done: make(chan struct{})}
	s.next = g
	s.mu.Unlock()

	s.running.Lock()
	defer s.running.Unlock()
	s.gather(g)
	s.mu.Lock()
	s.next = nil
	s.mu.Unlock()
	g.err = s.sync()
	close(g.done)
	return g.err
}

// gather lets in the writers that are ready to run, and then those that wait for the processor, as long as
// more come. Admission lets only ten creates go at a time, and a sync for each ten would cost them 30% more.
func (s *syncer) gather(g *group) {
	runtime.Gosched()
	ctx, cancel := context.WithTimeout(context.Background(), longestGather)
	defer cancel()
	for seen := int64(0); g.followers.Load() > seen && s.cpu != nil && ctx.Err() == nil; runtime.Gosched() {
		seen = g.followers.Load()
		_ = s.cpu.Acquire(ctx, admission.Background, 0) // returns at once if nobody waits
	}
}
