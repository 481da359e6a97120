package limits

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// slowStore has one count, and takes a second for each call. The real stores are tested in storetest.
type slowStore struct {
	used  atomic.Int64
	calls atomic.Int64
	// failure is returned by a write, after it has been applied, and by a read of all regions.
	failure error
}

func (s *slowStore) call(ctx context.Context) error {
	s.calls.Add(1)
	time.Sleep(time.Second)
	return ctx.Err()
}

func (s *slowStore) TakeClicks(ctx context.Context, r Request) (Grant, error) {
	if flow := admission.FlowOf(ctx); flow != admission.Visits {
		return Grant{}, errors.New("the write is made in the flow " + string(flow))
	}
	grant := r.Grant(s.used.Load())
	err := s.call(ctx)
	s.used.Store(grant.Used)
	return grant, errors.Join(err, s.failure)
}

func (s *slowStore) ClicksUsed(ctx context.Context, _ link.ID) (int64, error) {
	return s.used.Load(), errors.Join(s.call(ctx), s.failure)
}

func (s *slowStore) LocalClicksUsed(ctx context.Context, _ link.ID) (int64, error) {
	return s.used.Load(), s.call(ctx)
}

// crowd takes clicks for many visitors at once, and returns how many got through and how many failed.
func crowd(ctx context.Context, s *Service, l Limit, visitors int) [2]int64 {
	var through, failed atomic.Int64
	var all sync.WaitGroup
	for i := range visitors {
		all.Go(func() {
			taken, err := s.Take(ctx, l)
			if taken {
				through.Add(1)
			}
			if err != nil {
				failed.Add(1)
			}
		})
		if i == 0 {
			synctest.Wait() // the others come during the first one's write
		}
	}
	all.Wait()
	return [2]int64{through.Load(), failed.Load()}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestVisitorsWhoWaitShareAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowStore{}
		s := New(store)
		// A write is not given up when the visitor who makes it for the others has left.
		left, leave := context.WithCancel(t.Context())
		leave()
		equal(t, "through and failed", crowd(left, s, Limit{Max: 70, Floor: 10}, 100), [2]int64{60, 0})
		equal(t, "figures", s.Stats(), Stats{Taken: 60, Refused: 40, Writes: 2})
		equal(t, "count", store.used.Load(), 70)
	})
}

func TestAUsedUpLinkNeedsNoStoreUntilItsLimitIsRaised(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowStore{}
		taker, reader := New(store), New(store)
		equal(t, "through and failed", crowd(t.Context(), taker, Limit{Max: 1}, 100), [2]int64{1, 0})
		for _, s := range []*Service{taker, reader, reader} {
			used, err := s.Used(t.Context(), Limit{Max: 1})
			equal(t, "error", err, nil)
			equal(t, "used", used, 1)
			equal(t, "once used up", crowd(t.Context(), s, Limit{Max: 1}, 3), [2]int64{0, 0})
		}
		equal(t, "calls of the store", store.calls.Load(), 2)
		equal(t, "once raised", crowd(t.Context(), taker, Limit{Max: 3}, 100), [2]int64{2, 0})
	})
}

func TestAFailedWriteLetsNobodyThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(&slowStore{failure: link.ErrUnavailable})
		equal(t, "through and failed", crowd(t.Context(), s, Limit{Max: 50}, 10), [2]int64{0, 10})

		if _, err := s.Count(t.Context(), Limit{Max: 50}, false); !errors.Is(err, link.ErrUnavailable) {
			t.Errorf("a count without a majority: %v", err)
		}
		used, err := s.Count(t.Context(), Limit{Max: 50}, true)
		equal(t, "error of a partial count", err, nil)
		equal(t, "partial count", used, 10)
	})
}

func TestWaitingIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(&slowStore{})
		equal(t, "through and failed", crowd(t.Context(), s, Limit{Max: 1e6}, 1+maxGroup+5), [2]int64{1 + maxGroup, 5})
	})
	s := New(nil)
	for i := range maxWaiting {
		s.join(Limit{Max: int64(i)})
	}
	if _, err := s.Take(t.Context(), Limit{Max: 1}); !errors.Is(err, admission.ErrOverloaded) {
		t.Errorf("with too many waiting for all links: %v", err)
	}
}
