package cluster

import (
	"net/netip"
	"testing"

	"ringlet/internal/service/passwords"
)

func TestALinksOwnerCountsItsGuesses(t *testing.T) {
	a, b := pair(t)
	key := a.ownedKey("locked")
	guesser := passwords.Guesser{From: netip.MustParseAddr("2001:db8::1")}
	allowed := func(n *node) bool {
		wait, _ := n.TakeGuess(key, guesser)
		return wait == 0
	}
	// A call may time out on a busy machine, so each try has a lock of its own.
	eventually(t, "one count for both nodes", func() bool {
		guesser.Lock[0]++
		_, refund := b.TakeGuess(key, guesser)
		refund(1)
		for range 5 {
			if !allowed(a) || !allowed(b) {
				return false
			}
		}
		return !allowed(a) && !allowed(b)
	})

	_ = a.Close()
	guesser.Lock[0]++
	guesses := 0
	for range 20 {
		if allowed(b) {
			guesses++
		}
	}
	if guesses != 10 {
		t.Errorf("without the owner, a node allowed %d guesses", guesses)
	}
}
