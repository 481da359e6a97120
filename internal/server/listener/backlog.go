package listener

import (
	"math"
	"net"
	"time"
)

const (
	// backlogWait is how long connections may keep waiting to be accepted. It is short, since their clients may have tried for seconds.
	backlogWait = 200 * time.Millisecond
	// The kernel lowers mostBacklog to its own limit.
	leastBacklog, mostBacklog = 16, math.MaxUint16
	// resendsLast is how long a client's kernel may go on sending a request that found no room, even after the client has left.
	resendsLast = 2 * time.Minute
)

// backlog keeps the kernel's queue of new connections short enough for their clients to be still
// there. When that is full the kernel drops a connection's first packet, and its client tries again.
// Left at thousands, it would on an overloaded node yield only clients that are about to give up.
type backlog struct {
	resize func(size int)
	size   int

	// These describe the connections since began: their number, when the last was accepted, and whether the queue stood all along.
	began, last time.Time
	count       int
	standing    bool
	// cut is when the queue was last found standing.
	cut time.Time
}

func newBacklog(port net.Listener) *backlog {
	return &backlog{resize: func(size int) { setBacklog(port, size) }, size: mostBacklog}
}

// accepted takes in a connection that is going to be served, and how long it has waited.
func (b *backlog) accepted(waited time.Duration, now time.Time) {
	b.count++
	// One that came after the last was accepted found the queue empty, and has only waited out a pause.
	b.standing = b.standing && waited > backlogWait && waited > now.Sub(b.last)
	b.last = now
	elapsed := now.Sub(b.began)
	if elapsed < backlogWait {
		return
	}
	// A burst drains, and then some connection waits little. Only a standing queue is cut, to what is served in backlogWait.
	size := float64(b.size) * (1 + elapsed.Seconds())
	if b.standing {
		size = float64(b.count) * backlogWait.Seconds() / elapsed.Seconds()
		b.cut = now
	}
	if size := int(min(max(size, leastBacklog), mostBacklog)); size != b.size {
		b.size = size
		b.resize(size)
	}
	b.began = now
	b.count = 0
	b.standing = true
}

// overflowed reports whether a connection that comes now may have been turned away before.
func (b *backlog) overflowed(now time.Time) bool { return now.Sub(b.cut) < resendsLast }
