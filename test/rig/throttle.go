package rig

import (
	"sync"
	"time"
)

// Throttle lets the process run for only a share of every 100 ms, as a
// container's CPU limit does, until release is called. It needs no privileges.
func (p *Process) Throttle(share float64) (release func()) {
	const period = 100 * time.Millisecond
	runs := time.Duration(share * float64(period))
	released := make(chan struct{})
	var throttling sync.WaitGroup
	throttling.Go(func() {
		for p.Pause() == nil {
			time.Sleep(period - runs)
			_ = p.Resume() // a process that has ended fails the next pause
			select {
			case <-released:
				return
			case <-time.After(runs):
			}
		}
	})
	return sync.OnceFunc(func() {
		close(released)
		throttling.Wait()
	})
}
