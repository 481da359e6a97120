package cluster

import (
	"net/http"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/passwords"
)

// TakeGuess implements [passwords.Ledgers]. A link's owner counts the guesses at its password, so that
// their limits hold for the whole region. While the owner does not answer, this node counts those that it gets.
func (c *Cluster) TakeGuess(key link.Key, g passwords.Guesser) (wait time.Duration, refund func(guesses int)) {
	v := c.view.Load()
	if p := v.peers[v.ring.Owner(ringKey(key))]; p != nil {
		guesser := pack(g.Lock[:], g.From.AsSlice())
		status, answer, _ := p.call(pathGuess, guesser) // a failure has no status
		if wait, err := time.ParseDuration(string(answer)); status == http.StatusOK && err == nil {
			return wait, func(guesses int) {
				_, _, _ = p.call(pathRefund, append(guesser, pack([]byte{byte(guesses)})...)) // if this fails, the guess comes back in time
			}
		}
	}
	return c.cfg.Guesses.Take(g), func(guesses int) { c.cfg.Guesses.Refund(g, guesses) }
}

func unpackGuesser(parts [][]byte) (g passwords.Guesser) {
	copy(g.Lock[:], parts[0])
	_ = g.From.UnmarshalBinary(parts[1]) // a damaged address counts as an unknown one
	return g
}
