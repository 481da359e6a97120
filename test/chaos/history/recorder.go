package history

import (
	"slices"
	"sync"
	"time"
)

// Recorder collects a history from any number of goroutines.
type Recorder struct {
	// Began is the time from which spans are counted.
	Began time.Time

	mu      sync.Mutex
	history History
}

// NewRecorder starts a run's clock.
func NewRecorder() *Recorder { return &Recorder{Began: time.Now()} }

// Now returns the time since the run began.
func (r *Recorder) Now() time.Duration { return time.Since(r.Began) }

// Op records an operation that has ended.
func (r *Recorder) Op(op Op) { add(r, &r.history.Ops, op) }

// Fault records a fault from which all has recovered.
func (r *Recorder) Fault(f Fault) { add(r, &r.history.Faults, f) }

// Call records a call that has ended.
func (r *Recorder) Call(c Call) { add(r, &r.history.Calls, c) }

// Stall records a wait that no fault explains.
func (r *Recorder) Stall(s Span) { add(r, &r.history.Stalls, s) }

func add[T any](r *Recorder, list *[]T, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, item)
}

// History returns a copy of what has been recorded.
func (r *Recorder) History() *History {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := &r.history
	return &History{slices.Clone(h.Ops), slices.Clone(h.Faults), slices.Clone(h.Calls), slices.Clone(h.Stalls)}
}
