package passwords

import (
	"context"
	"sync"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
)

const (
	// processorsPerHash gives hashing a quarter of the processors. With fewer than this many, it rests between hashes.
	processorsPerHash = 4
	// maxRunning bounds the hashes in progress, and so their memory.
	maxRunning = 8
	// restOwed is how far hashing may get ahead of its rests, so that a few hashes on a quiet node do not wait.
	restOwed = time.Second
	// maxWaiting bounds the line of the visitors, and that of each workspace.
	maxWaiting = 128
	// patience is the longest wait in such a line.
	patience = 10 * time.Second
)

// Hasher does all of a node's hashing. Visitors go first, and workspaces share the rest, as in any [admission.Queue].
type Hasher struct {
	queue *admission.Queue
	// stretch is the time that a hash and the rest after it take together, as a multiple of the hash's.
	stretch float64

	mu      sync.Mutex
	waiting map[admission.Flow]int
	// rested is when the hashes so far will have had their rests.
	rested time.Time
}

// NewHasher returns a hasher for a node with so many processors.
func NewHasher(processors int) *Hasher {
	h := &Hasher{
		queue:   admission.NewQueue(min(max(processors/processorsPerHash, 1), maxRunning), 0),
		waiting: map[admission.Flow]int{},
	}
	if processors < processorsPerHash {
		h.stretch = processorsPerHash / float64(processors)
	}
	return h
}

// Hash returns the stored form of a password. It fails only if its turn does not come, with [admission.ErrOverloaded].
func (h *Hasher) Hash(ctx context.Context, password string, salt Salt) (string, error) {
	return h.hash(ctx, password, newParameters(salt))
}

// matches reports whether a password has a stored hash.
func (h *Hasher) matches(ctx context.Context, password, stored string) (bool, error) {
	p, err := parseParameters(stored)
	if err != nil {
		return false, err
	}
	hash, err := h.hash(ctx, password, p)
	return err == nil && sameHash(hash, stored), err
}

func (h *Hasher) hash(ctx context.Context, password string, p parameters) (string, error) {
	flow := admission.FlowOf(ctx)
	if !h.admit(ctx, flow) {
		return "", admission.ErrOverloaded
	}
	defer h.queue.Release(flow, 1)
	if !wait.For(ctx, h.restDue()) {
		return "", admission.ErrOverloaded
	}
	began := time.Now()
	hash := p.hash(password)
	h.addRest(began)
	return hash, nil
}

func (h *Hasher) admit(ctx context.Context, flow admission.Flow) bool {
	defer h.countWaiting(flow, -1)
	return h.countWaiting(flow, 1) <= maxWaiting && h.queue.Admit(ctx, flow, 1, patience) == nil
}

func (h *Hasher) countWaiting(flow admission.Flow, change int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiting[flow] += change
	return h.waiting[flow]
}

func (h *Hasher) restDue() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Until(h.rested.Add(-restOwed))
}

// addRest accounts for a hash that has just ended. On a busy node it took longer, so hashing gives way all the more.
func (h *Hasher) addRest(began time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.rested.Before(began) {
		h.rested = began
	}
	h.rested = h.rested.Add(time.Duration(h.stretch * float64(time.Since(began))))
}

// Waiting returns how many hashes wait for their turn.
func (h *Hasher) Waiting() int { return h.queue.Waiting() }
