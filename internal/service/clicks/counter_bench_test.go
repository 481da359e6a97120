package clicks

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"ringlet/internal/link"
)

// BenchmarkCount counts people's clicks on links that each have their own page, up to a sealed batch.
func BenchmarkCount(b *testing.B) {
	const links, perFlush = 100_000, 150_000
	visits := make([]Visit, links)
	for i := range visits {
		label := newLabel(rand.Uint64())
		label.Key = link.Key{Code: fmt.Sprintf("%09d", i)}
		visits[i] = Visit{
			Link: label, Destination: fmt.Sprintf("https://example.com/%080d", i), Agent: []byte("Mozilla/5.0 (X11; Linux) Firefox/133.0"),
		}
	}
	c := newTestCounter(nil, nil)
	popularity := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, links-1)
	for n := 1; b.Loop(); n++ {
		c.Count(&visits[popularity.Uint64()], 0)
		if n%wakeAt == 0 {
			c.drain()
		}
		if n%perFlush == 0 {
			c.seal()
		}
	}
}
