package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// turns has waiters queue behind a full queue of one unit, and notes the order in which they are served.
type turns struct {
	queue   *Queue
	order   []string
	waiting sync.WaitGroup
}

func newTurns(t *testing.T) *turns {
	s := &turns{queue: NewQueue(1, 0)}
	if err := s.queue.Acquire(t.Context(), "holder", 1); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *turns) join(flow Flow, name string) {
	s.waiting.Go(func() {
		if s.queue.Admit(context.Background(), flow, 1, Patience) == nil {
			s.order = append(s.order, name)
			s.queue.Release(flow, 1)
		}
	})
	synctest.Wait()
}

func (s *turns) run() []string {
	s.queue.Release("holder", 1)
	s.waiting.Wait()
	return s.order
}

func count(names []string, name string) (n int) {
	for _, each := range names {
		if each == name {
			n++
		}
	}
	return n
}

func TestWorkspacesTakeTurnsHoweverManyEachHasWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTurns(t)
		for _, name := range slices.Concat(slices.Repeat([]string{"heavy"}, 100), slices.Repeat([]string{"light"}, 5)) {
			s.join(Flow(name), name)
		}
		if order := s.run(); len(order) != 105 || count(order[:10], "light") != 5 {
			t.Errorf("got %v", order)
		}
	})
}

func TestVisitorsGoFirstButStarveNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTurns(t)
		for range 10 {
			s.join("team", "call")
		}
		for range 80 {
			s.join(Visits, "visit")
		}
		order := s.run()
		if slices.Index(order, "call") != visitorParts || count(order[:5*(visitorParts+1)], "call") != 5 {
			t.Errorf("got %v", order)
		}
	})
}

func TestControlPassesAFullQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTurns(t)
		if err := s.queue.Admit(t.Context(), Control, 1, Patience); err != nil {
			t.Fatal(err)
		}
		s.queue.Release(Control, 1)
		if err := s.queue.Admit(t.Context(), Visits, 1, Patience); !errors.Is(err, ErrOverloaded) {
			t.Errorf("a visit got %v", err)
		}
	})
}

func TestABackedUpLineServesTheNewestAndRefusesTheOldest(t *testing.T) {
	for between, want := range map[time.Duration][]string{
		time.Millisecond: {"a", "b", "c"},
		Patience / 3:     {"c", "b", "a"},
		Patience * 2 / 3: {"c", "b"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newTurns(t)
			s.join(Visits, "a")
			for _, name := range []string{"b", "c"} {
				time.Sleep(between)
				s.join(Visits, name)
			}
			if got := s.run(); !slices.Equal(got, want) {
				t.Errorf("%s apart: got %v, want %v", between, got, want)
			}
		})
	}
}

func TestALineIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTurns(t)
		s.join(Visits, "oldest")
		for range maxWaiting {
			s.join(Visits, "newer")
		}
		if order := s.run(); count(order, "newer") != maxWaiting || slices.Contains(order, "oldest") {
			t.Errorf("%d were served", len(order))
		}
	})
}

func TestANewcomerFindsRoomWhateverOthersHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(64, 0)
		for i, want := range []int{32, 16, 8} {
			held := 0
			for q.Admit(t.Context(), Flow(rune('a'+i)), 1, Patience) == nil {
				held++
			}
			if held != want {
				t.Errorf("flow %d holds %d, want %d", i, held, want)
			}
		}
	})
}

func TestNoUnitIsLostOrGivenTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const capacity = 16
		q := NewQueue(capacity, 0)
		var held, served, refused atomic.Int64
		var workers sync.WaitGroup
		for seed := range uint64(60) {
			random := rand.New(rand.NewPCG(seed, 0))
			flow := []Flow{Visits, Background, "a", "b"}[seed%4]
			workers.Go(func() {
				for range 50 {
					cost := 1 + random.IntN(capacity/2)
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(40))*time.Millisecond)
					err := q.Admit(ctx, flow, cost, 20*time.Millisecond)
					cancel()
					if err != nil {
						refused.Add(1)
						continue
					}
					if now := held.Add(int64(cost)); now > capacity {
						t.Errorf("%d units are held", now)
					}
					served.Add(1)
					time.Sleep(time.Duration(random.IntN(4)) * time.Millisecond)
					held.Add(int64(-cost))
					q.Release(flow, cost)
				}
			})
		}
		workers.Wait()
		if q.free != capacity || q.Waiting() != 0 || served.Load() == 0 || refused.Load() == 0 {
			t.Errorf("%d are free and %d wait, after %d were served and %d refused", q.free, q.Waiting(), served.Load(), refused.Load())
		}
	})
}
