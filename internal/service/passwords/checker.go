package passwords

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	// guessPatience is how long a guess may wait to be hashed.
	guessPatience = 5 * time.Second
	// wrongPerMinute bounds one address's wrong guesses at all links together, so that it cannot keep a node's hashing busy.
	wrongPerMinute = 60
	// rightFor is how long a right password needs no second hash.
	rightFor = time.Minute
	// maxRemembered bounds the right passwords, and the refused guessers, that are remembered.
	maxRemembered = 1 << 14
)

// Ledgers finds the [Ledger] that counts the guesses at a link.
type Ledgers interface {
	// TakeGuess is [Ledger.Take]. refund is [Ledger.Refund], on the same ledger.
	TakeGuess(key link.Key, g Guesser) (wait time.Duration, refund func(guesses int))
}

// Guess is a visitor's try at a link's password.
type Guess struct {
	Link *link.Label
	// Hash is the link's, and Password the visitor's.
	Hash, Password string
	From           netip.Addr
}

// Verdict is what became of a guess.
type Verdict uint8

// The verdicts. A guess that is Limited or Busy was not checked.
const (
	Wrong Verdict = iota
	Right
	// Limited follows too many wrong guesses.
	Limited
	// Busy says that the node has too much to hash.
	Busy
)

// Checker checks guesses. It is safe for concurrent use.
type Checker struct {
	hasher  *Hasher
	ledgers Ledgers
	now     func() time.Time

	turns     turns
	addresses *access.Throttle
	// refused has the time until which a ledger has refused a guesser, who need not stand in line to hear that again.
	refused *otter.Cache[allowance, time.Time]
	// right lets a crowd in for one hash. Its keys are made with secret, which never leaves this process's memory.
	right  *otter.Cache[[sha256.Size]byte, struct{}]
	secret []byte

	verdicts [Busy + 1]atomic.Uint64
}

// NewChecker returns a checker.
func NewChecker(hasher *Hasher, ledgers Ledgers, now func() time.Time) *Checker {
	return &Checker{
		hasher: hasher, ledgers: ledgers, now: now, secret: []byte(rand.Text()),
		turns:     turns{lines: map[link.ID]*line{}},
		addresses: access.NewThrottle(wrongPerMinute, time.Minute),
		refused: otter.Must(&otter.Options[allowance, time.Time]{
			MaximumSize: maxRemembered, ExpiryCalculator: otter.ExpiryWriting[allowance, time.Time](window / perAddress),
		}),
		right: otter.Must(&otter.Options[[sha256.Size]byte, struct{}]{
			MaximumSize: maxRemembered, ExpiryCalculator: otter.ExpiryWriting[[sha256.Size]byte, struct{}](rightFor),
		}),
	}
}

// Check judges a guess. retryAfter is for one that was not checked. An error means that the link's hash cannot be read.
func (c *Checker) Check(ctx context.Context, guess *Guess) (verdict Verdict, retryAfter time.Duration, err error) {
	ctx, cancel := context.WithTimeout(admission.WithFlow(ctx, admission.Visits), guessPatience)
	defer cancel()
	verdict, retryAfter, err = c.check(ctx, guess)
	if errors.Is(err, admission.ErrOverloaded) || errors.Is(err, context.DeadlineExceeded) {
		verdict, retryAfter, err = Busy, guessPatience, nil
	}
	if err == nil {
		c.verdicts[verdict].Add(1)
	}
	return verdict, retryAfter, err
}

// check counts a guess as wrong before it looks at it, so that guesses in parallel cannot overshoot a limit.
// It does so only in the guess's turn, or a crowd with the right password would use the limits up while it waits.
func (c *Checker) check(ctx context.Context, guess *Guess) (Verdict, time.Duration, error) {
	guesser := guess.guesser()
	if wait := c.refusedFor(guesser); wait > 0 {
		return Limited, wait, nil
	}
	done, err := c.turns.await(ctx, guess.Link.ID)
	if err != nil {
		return Busy, 0, err
	}
	defer done()
	wait, refund := c.take(guess.Link.Key, guesser)
	if wait > 0 {
		return Limited, wait, nil
	}
	switch right, err := c.matches(ctx, guess); {
	case err != nil:
		refund(1)
		return Busy, 0, err
	case right:
		// It also makes up for a wrong one, or a crowd's typing errors would lock the link. Whoever is right has no need to guess.
		refund(2)
		return Right, 0, nil
	}
	return Wrong, 0, nil
}

// guesser gives each hash a lock of its own, so setting a password starts its counts afresh.
func (g *Guess) guesser() Guesser {
	lock := sha256.Sum256(append([]byte(g.Hash), g.Link.ID[:]...))
	return Guesser{Lock: [16]byte(lock[:]), From: g.From}
}

func (c *Checker) refusedFor(g Guesser) time.Duration {
	until, _ := c.refused.GetIfPresent(g.allowances()[0])
	return max(until.Sub(c.now()), c.addresses.Wait(g.From))
}

// take counts a guess for its address on this node, and in its link's ledger.
func (c *Checker) take(key link.Key, g Guesser) (wait time.Duration, refund func(guesses int)) {
	// It may have been refused while it stood in line.
	if wait := c.refusedFor(g); wait > 0 {
		return wait, nil
	}
	if wait, allowed := c.addresses.Take(g.From, 0); !allowed {
		return wait, nil
	}
	wait, refundLink := c.ledgers.TakeGuess(key, g)
	if wait > 0 {
		c.addresses.Refund(g.From)
		c.refused.Set(g.allowances()[0], c.now().Add(wait))
		return wait, nil
	}
	return 0, func(guesses int) {
		// Only ever one here: the password of one link must not buy guesses at another.
		c.addresses.Refund(g.From)
		refundLink(guesses)
	}
}

func (c *Checker) matches(ctx context.Context, guess *Guess) (bool, error) {
	mac := hmac.New(sha256.New, c.secret)
	mac.Write([]byte(guess.Hash + " " + guess.Password))
	pair := [sha256.Size]byte(mac.Sum(nil))
	if _, known := c.right.GetIfPresent(pair); known {
		return true, nil
	}
	right, err := c.hasher.matches(ctx, guess.Password, guess.Hash)
	if right {
		c.right.Set(pair, struct{}{})
	}
	return right, err
}

// Stats counts guesses by their verdict.
type Stats struct{ Wrong, Right, Limited, Busy uint64 }

// Stats returns the current figures.
func (c *Checker) Stats() Stats {
	return Stats{c.verdicts[Wrong].Load(), c.verdicts[Right].Load(), c.verdicts[Limited].Load(), c.verdicts[Busy].Load()}
}
