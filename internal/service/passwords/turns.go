package passwords

import (
	"context"
	"sync"

	"ringlet/internal/link"
)

// turns lets the guesses at each link go one at a time, in order of arrival.
// A keylock would wake every waiter at each release, and a crowd may be waiting here.
type turns struct {
	mu    sync.Mutex
	lines map[link.ID]*line
}

type line struct {
	turn chan struct{}
	// length counts the holder and the waiters.
	length int
}

// await waits for a turn, which done ends. It fails only when ctx ends.
func (t *turns) await(ctx context.Context, id link.ID) (done func(), err error) {
	l := t.join(id)
	select {
	case l.turn <- struct{}{}:
		return func() {
			<-l.turn
			t.leave(id)
		}, nil
	case <-ctx.Done():
		t.leave(id)
		return nil, ctx.Err()
	}
}

func (t *turns) join(id link.ID) *line {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lines[id] == nil {
		t.lines[id] = &line{turn: make(chan struct{}, 1)}
	}
	t.lines[id].length++
	return t.lines[id]
}

func (t *turns) leave(id link.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines[id].length--
	if t.lines[id].length == 0 {
		delete(t.lines, id)
	}
}
