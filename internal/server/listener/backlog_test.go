package listener

import (
	"testing"
	"time"
)

func TestOnlyAStandingQueueShortensTheBacklog(t *testing.T) {
	t.Parallel()
	size, now := mostBacklog, time.Now()
	b := backlog{size: size, resize: func(to int) { size = to }}
	// accept takes a thousand connections a second.
	accept := func(count int, waited func(i int) time.Duration) {
		for i := range count {
			now = now.Add(time.Millisecond)
			b.accepted(waited(i), now)
		}
	}

	for range 3 {
		now = now.Add(time.Second)
		accept(1, func(int) time.Duration { return 2 * backlogWait })
	}
	if size != mostBacklog {
		t.Errorf("lone visitors who met pauses left room for %d", size)
	}
	accept(2000, func(i int) time.Duration { return time.Duration(i%100) * 10 * time.Millisecond })
	if size != mostBacklog || b.overflowed(now) {
		t.Errorf("bursts that drain left room for %d", size)
	}
	accept(1000, func(int) time.Duration { return time.Second })
	if size != 200 || !b.overflowed(now) {
		t.Errorf("a standing queue left room for %d, want what is accepted in %s", size, backlogWait)
	}
	accept(10_000, func(int) time.Duration { return 0 })
	if size != mostBacklog {
		t.Errorf("after the overload there is room for %d", size)
	}
	if !b.overflowed(now) || b.overflowed(now.Add(resendsLast)) {
		t.Error("connections should be doubted for as long as requests are sent again, and no longer")
	}
}
