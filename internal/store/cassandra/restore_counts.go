package cassandra

import (
	"context"
	"fmt"
	"maps"

	"ringlet/internal/link"
)

// maxLargeTerms bounds the terms whose postings a restore counts.
const maxLargeTerms = 1 << 16

// largeTerms finds the lists of tags that are too long to count while a caller waits. One that it misses, as
// after an interruption it may, is counted by its first reader.
type largeTerms struct{ postings map[link.Term]int }

func (l *largeTerms) note(terms []link.Term) {
	if l.postings == nil {
		l.postings = map[link.Term]int{}
	}
	for _, term := range terms {
		l.postings[term]++
	}
	if len(l.postings) < maxLargeTerms {
		return
	}
	for least := 1; len(l.postings) > maxLargeTerms/2; least *= 2 {
		l.forget(least)
	}
}

// forget drops the terms that have up to so many postings.
func (l *largeTerms) forget(postings int) {
	maps.DeleteFunc(l.postings, func(_ link.Term, count int) bool { return count <= postings })
}

func (r *Restore) countLargeTerms(ctx context.Context) error {
	r.large.forget(liveCount)
	for term := range r.large.postings {
		err := r.store.retryEverywhere(ctx, func(*session) error {
			if err := r.store.recount(ctx, term); err != nil {
				return err
			}
			return r.store.resumImported(ctx, term)
		})
		if err != nil {
			return fmt.Errorf("count a tag's links: %w", err)
		}
	}
	return nil
}
