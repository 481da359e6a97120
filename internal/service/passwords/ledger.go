package passwords

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

// Each allowance of wrong guesses at one password may be used at once, and refills evenly over the window.
// A guesser's is far below the link's, so that one cannot lock the others out.
const (
	window     = 10 * time.Minute
	perAddress = 10
	// perSite is for an IPv6 /48, since one subscriber may have hundreds of /64s.
	perSite = 30
	perLink = 100
)

// Guesser is an address that guesses at one password of one link.
type Guesser struct {
	Lock [16]byte
	From netip.Addr
}

// allowance names those who share a count of guesses. Without a network, that is everybody.
type allowance struct {
	lock    [16]byte
	network netip.Prefix
	// step is the time in which one guess comes back.
	step time.Duration
}

// allowances returns those that a guess counts against, the narrowest first.
func (g Guesser) allowances() []allowance {
	from := g.From.Unmap()
	within := func(bits int, guesses time.Duration) allowance {
		network, _ := from.Prefix(bits) // the bits fit the address
		return allowance{lock: g.Lock, network: network, step: window / guesses}
	}
	everybody := allowance{lock: g.Lock, step: window / perLink}
	if from.Is6() {
		return []allowance{within(64, perAddress), within(48, perSite), everybody}
	}
	return []allowance{within(32, perAddress), everybody}
}

// Ledger counts guesses, in memory. It grows only by those that were hashed and wrong, which the [Hasher] bounds.
type Ledger struct {
	now func() time.Time

	mu sync.Mutex
	// whole is when each allowance will be whole again. It lacks those that are.
	whole map[allowance]time.Time
	swept time.Time
}

// NewLedger returns an empty ledger.
func NewLedger(now func() time.Time) *Ledger {
	return &Ledger{now: now, whole: map[allowance]time.Time{}}
}

// Take counts a guess and returns zero, or counts nothing and returns the wait until one is allowed.
func (l *Ledger) Take(g Guesser) (wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	l.sweep(now)
	allowances := g.allowances()
	for _, a := range allowances {
		wait = max(wait, l.used(a, now)+a.step-window)
	}
	if wait > 0 {
		return wait
	}
	for _, a := range allowances {
		l.whole[a] = now.Add(l.used(a, now) + a.step)
	}
	return 0
}

// Refund takes so many guesses off the counts.
func (l *Ledger) Refund(g Guesser, guesses int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	for _, a := range g.allowances() {
		if left := l.used(a, now) - time.Duration(guesses)*a.step; left > 0 {
			l.whole[a] = now.Add(left)
		} else {
			delete(l.whole, a)
		}
	}
}

// used returns the time until an allowance is whole.
func (l *Ledger) used(a allowance, now time.Time) time.Duration { return max(l.whole[a].Sub(now), 0) }

func (l *Ledger) sweep(now time.Time) {
	if now.Sub(l.swept) >= time.Minute {
		l.swept = now
		maps.DeleteFunc(l.whole, func(_ allowance, whole time.Time) bool { return !whole.After(now) })
	}
}
