package passwords

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/test/rig"
)

// cheap stands for the parameters of another release, and keeps these tests quick.
var cheap = parameters{memoryKiB: 8, passes: 1, salt: []byte("some salt")}

// bench is a checker on a lone node, with a clock that stands still.
type bench struct {
	*Checker
	t      *testing.T
	ledger *Ledger
	at     time.Time
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	b := &bench{t: t, at: time.Now()}
	now := func() time.Time { return b.at }
	b.ledger = NewLedger(now)
	b.Checker = NewChecker(NewHasher(processorsPerHash), b, now)
	return b
}

func (b *bench) TakeGuess(_ link.Key, g Guesser) (time.Duration, func(int)) {
	return b.ledger.Take(g), func(guesses int) { b.ledger.Refund(g, guesses) }
}

// guess tries a password at a link whose own is "right".
func (b *bench) guess(id int, from, password string) Verdict {
	guess := Guess{Link: &link.Label{ID: link.ID{byte(id)}}, Hash: cheap.hash("right"), Password: password, From: netip.MustParseAddr(from)}
	verdict, wait, err := b.Check(b.t.Context(), &guess)
	if err != nil || (wait > 0) != (verdict == Limited || verdict == Busy) {
		b.t.Errorf("verdict %d, wait %s, error %v", verdict, wait, err)
	}
	return verdict
}

// atOnce makes n guesses together, and checks how many get a verdict.
func (b *bench) atOnce(n int, guess func(i int) Verdict, verdict Verdict, want uint64) {
	b.t.Helper()
	before := b.verdicts[verdict].Load()
	_ = rig.Each(n, n, func(i int) error {
		guess(i)
		return nil
	})
	if got := b.verdicts[verdict].Load() - before; got != want {
		b.t.Fatalf("%d of %d guesses got verdict %d, want %d", got, n, verdict, want)
	}
}

func (b *bench) expect(what string, got, want Verdict) {
	b.t.Helper()
	if got != want {
		b.t.Errorf("%s: verdict %d, want %d", what, got, want)
	}
}

func TestAHashKeepsItsParametersAndIgnoresUnicodeSpelling(t *testing.T) {
	t.Parallel()
	h := NewHasher(processorsPerHash)
	hash, err := h.Hash(t.Context(), "caf\u00e9", Salt{1})
	if err != nil || !strings.HasPrefix(hash, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatalf("hash %q, error %v", hash, err)
	}
	for _, stored := range []string{hash, cheap.hash("caf\u00e9")} {
		for guess, want := range map[string]bool{"cafe\u0301": true, "cafe": false} {
			if right, err := h.matches(t.Context(), guess, stored); right != want || err != nil {
				t.Errorf("%+q against %s: %v, error %v", guess, stored, right, err)
			}
		}
	}
	for _, damaged := range []string{"", "unhashed", strings.Replace(hash, "t=2", "t=0", 1), strings.Replace(hash, "m=", "m=999", 1)} {
		if _, err := h.matches(t.Context(), "x", damaged); !errors.Is(err, errUnreadable) {
			t.Errorf("%q: error %v", damaged, err)
		}
	}
}

func TestOneGuesserLocksOutNobodyElse(t *testing.T) {
	for name, c := range map[string]struct {
		from    func(i int) string
		allowed uint64
	}{
		"an address": {func(int) string { return "192.0.2.1" }, perAddress},
		"a /64":      {func(i int) string { return fmt.Sprint("2001:db8::", i) }, perAddress},
		"a /48":      {func(i int) string { return fmt.Sprint("2001:db8:0:", i, "::1") }, perSite},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.expect("somebody else, first", b.guess(1, "192.0.2.2", "right"), Right)
			b.atOnce(120, func(i int) Verdict { return b.guess(1, c.from(i), "wrong") }, Wrong, c.allowed)
			b.expect("the guesser, with a password that is remembered", b.guess(1, c.from(200), "right"), Limited)
			b.expect("the guesser, at another link", b.guess(2, c.from(0), "right"), Right)
			b.expect("somebody else", b.guess(1, "2001:db8:1::1", "right"), Right)
			b.at = b.at.Add(time.Minute)
			b.expect("the guesser, a minute later", b.guess(1, c.from(0), "right"), Right)
		})
	}
}

func TestALinkHasALimitInAll(t *testing.T) {
	b := newBench(t)
	b.atOnce(200, func(i int) Verdict { return b.guess(1, fmt.Sprint("192.0.2.", i), "wrong") }, Wrong, perLink)
	b.at = b.at.Add(window)
	b.expect("later", b.guess(1, "192.0.2.1", "right"), Right)
	if kept := len(b.ledger.whole) + len(b.turns.lines); kept != 0 {
		t.Errorf("%d counts and lines are left", kept)
	}
}

func TestAnAddressHasALimitAtAllLinks(t *testing.T) {
	b := newBench(t)
	for id := range 200 {
		if b.guess(id, "192.0.2.1", "wrong") == Limited {
			return
		}
	}
	t.Error("an address was never limited")
}

func TestACrowdGetsInForOneHash(t *testing.T) {
	b := newBench(t)
	// The crowd gathers while its first guess waits to be hashed.
	rig.Check(t, b.hasher.queue.Acquire(t.Context(), admission.Background, 1))
	var crowd sync.WaitGroup
	for range 300 {
		crowd.Go(func() { b.expect("one of an office", b.guess(1, "192.0.2.1", "right"), Right) })
	}
	rig.Eventually(t, func() error {
		defer b.turns.leave(link.ID{1})
		l := b.turns.join(link.ID{1})
		b.turns.mu.Lock()
		defer b.turns.mu.Unlock()
		if l.length <= 300 && b.Stats() == (Stats{}) {
			return errors.New("the crowd has not gathered")
		}
		return nil
	})
	b.hasher.queue.Release(admission.Background, 1)
	crowd.Wait()

	for range 3 * perAddress {
		b.expect("a typing error", b.guess(1, "192.0.2.1", "wrong"), Wrong)
		b.expect("its correction", b.guess(1, "192.0.2.1", "right"), Right)
	}
	rig.Check(t, b.hasher.queue.Acquire(t.Context(), admission.Background, 1))
	b.expect("a latecomer, while nothing can be hashed", b.guess(1, "192.0.2.2", "right"), Right)
}

func TestAFullLineRefusesAtOnceAndCostsNoGuess(t *testing.T) {
	b := newBench(t)
	rig.Check(t, b.hasher.queue.Acquire(t.Context(), admission.Background, 1))
	var waiters sync.WaitGroup
	for range maxWaiting {
		waiters.Go(func() { _, _ = b.hasher.hash(admission.WithFlow(context.Background(), admission.Visits), "x", cheap) })
	}
	rig.Eventually(t, func() error {
		if waiting := b.hasher.Waiting(); waiting < maxWaiting {
			return fmt.Errorf("%d wait", waiting)
		}
		return nil
	})
	b.atOnce(2*perAddress, func(int) Verdict { return b.guess(1, "192.0.2.1", "right") }, Busy, 2*perAddress)
	b.hasher.queue.Release(admission.Background, 1)
	waiters.Wait()
	b.expect("afterwards", b.guess(1, "192.0.2.1", "right"), Right)
}

func TestHashingRestsOnAFewProcessors(t *testing.T) {
	t.Parallel()
	for processors, rests := range map[int]bool{1: true, 2: true, processorsPerHash: false} {
		h := NewHasher(processors)
		h.addRest(time.Now().Add(-time.Hour))
		ctx, cancel := context.WithCancel(t.Context())
		if rests {
			time.AfterFunc(50*time.Millisecond, cancel)
		}
		if _, err := h.hash(ctx, "x", cheap); (err != nil) != rests {
			t.Errorf("after an hour's hashing on %d processors: error %v", processors, err)
		}
		cancel()
	}
}
