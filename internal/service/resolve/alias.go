package resolve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/link"
)

// maxSpellings is how many aliases that differ only in case count as too many to read.
const maxSpellings = 8

// Index is the store's role for finding aliases.
type Index interface {
	// Postings returns a term's postings below an ID, newest first. The zero ID means from the top.
	Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error)
}

// foundAlias is remembered as briefly as a miss. Its code is empty if no single alias fits.
type foundAlias struct {
	code  string
	began miss
}

// Alias returns the code of the one alias that is key but for its letter case, or "".
// The caller must know that key itself is absent.
func (r *Resolver) Alias(key link.Key) (string, error) {
	hasCase := strings.ToLower(key.Code) != strings.ToUpper(key.Code)
	if !hasCase || !link.PossibleAlias(key.Code) {
		return "", nil
	}
	key.Code = strings.Clone(key.Code)
	lower := key.Lower()
	if known, ok := r.aliases.GetIfPresent(key); ok && !r.misses.fresh(lower, known.began, r.cfg.Now()) {
		r.aliases.Invalidate(key)
	}
	found, err := r.aliases.Get(r.deadlines.next(), key, otter.LoaderFunc[link.Key, foundAlias](r.findAlias))
	if err != nil {
		return "", fmt.Errorf("look for an alias like %s: %w", key.Code, err)
	}
	return found.code, nil
}

func (r *Resolver) findAlias(ctx context.Context, typed link.Key) (foundAlias, error) {
	lower := typed.Lower()
	found := foundAlias{began: r.misses.begin(lower, r.cfg.Now())}
	if r.cfg.Far {
		// The answer came with the miss, but has been forgotten since.
		_, err := r.cfg.Links.Get(ctx, typed)
		if absent, ok := errors.AsType[*Absent](err); ok {
			found.code, err = absent.Alias, nil
		}
		return found, err
	}
	postings, err := r.cfg.Index.Postings(ctx, link.AliasTerm(typed), link.ID{}, maxSpellings)
	if err != nil || len(postings) == maxSpellings {
		return found, err
	}
	candidates := map[link.Key]bool{lower: true}
	for _, p := range postings {
		candidates[p.Key] = true
	}
	delete(candidates, typed)
	var aliases []link.Record
	for key := range candidates {
		record, err := r.cfg.Links.Get(ctx, key)
		// A spelling that only a region out of reach could have is a generated code, since aliases go to every region.
		if errors.Is(err, link.ErrNotFound) || errors.Is(err, link.ErrUnavailable) {
			continue
		}
		if err != nil {
			return found, err
		}
		if record.IsAlias(r.cfg.Minted) && !record.Purged(r.cfg.Now()) {
			aliases = append(aliases, record)
		}
	}
	found.code = onlyAlias(aliases)
	return found, nil
}

// onlyAlias returns the one code that a visitor can have meant, or "". A deleted
// alias gives way to its own workspace's other spelling, but not to a stranger's.
func onlyAlias(aliases []link.Record) string {
	if len(aliases) == 1 {
		return aliases[0].Key.Code
	}
	live := slices.IndexFunc(aliases, func(r link.Record) bool { return !r.Deleted })
	if live < 0 {
		return ""
	}
	for i := range aliases {
		if i != live && (!aliases[i].Deleted || aliases[i].Workspace != aliases[live].Workspace) {
			return ""
		}
	}
	return aliases[live].Key.Code
}
