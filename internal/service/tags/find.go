package tags

import (
	"context"
	"slices"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/link/words"
)

const (
	// scanned is how many tags a search reads in the order of their use, before it turns to the index of their words.
	scanned = 2000
	// maxByWord bounds the tags that a search reads for one word, and maxWords the words that it tries.
	maxByWord = 5000
	maxWords  = 3
)

// pattern is a search's text, folded and split at its spaces.
type pattern []string

func newPattern(text string) pattern { return strings.Fields(words.Fold(text)) }

// matches reports whether a tag contains every part of the pattern.
func (p pattern) matches(tag string) bool {
	folded := words.Fold(tag)
	return !slices.ContainsFunc(p, func(part string) bool { return !strings.Contains(folded, part) })
}

// finder yields the uses that match a text, latest first.
type finder struct {
	from            Reader
	workspace, text string

	found []Use
	// next is where to go on once found is used up, and zero at the end.
	next link.ID
	// read counts the uses that were read in order. done is set once nothing more will be.
	read int
	done bool
}

// take returns the next n uses at most, and none at the end or when the search has read its share.
func (f *finder) take(ctx context.Context, n int) ([]Use, error) {
	for len(f.found) < n && !f.done {
		if err := f.readMore(ctx, n); err != nil {
			return nil, err
		}
	}
	taken := f.found[:min(n, len(f.found))]
	f.found = f.found[len(taken):]
	return taken, nil
}

func (f *finder) readMore(ctx context.Context, n int) error {
	wanted := newPattern(f.text)
	if len(wanted) > 0 {
		if f.read >= scanned {
			f.done = true
			return f.readByWord(ctx, wanted)
		}
		n = scanned / 2
	}
	uses, next, err := f.from.Uses(ctx, f.workspace, f.next, n)
	f.read += len(uses)
	f.keep(uses, wanted)
	f.next = next
	f.done = next == link.ID{}
	return err
}

// readByWord finds all the remaining matches under one word of the text, if one is rare enough.
func (f *finder) readByWord(ctx context.Context, wanted pattern) error {
	longestFirst := words.Starts(f.text)
	slices.SortStableFunc(longestFirst, func(a, b string) int { return len(b) - len(a) })
	for _, word := range longestFirst[:min(len(longestFirst), maxWords)] {
		uses, complete, err := f.from.UsesByWord(ctx, f.workspace, word, maxByWord)
		if err != nil {
			return err
		}
		if complete {
			uses = slices.DeleteFunc(uses, func(use Use) bool { return use.ID.Compare(f.next) >= 0 })
			SortUses(uses)
			f.keep(slices.Compact(uses), wanted)
			f.next = link.ID{}
			break
		}
	}
	return nil
}

func (f *finder) keep(uses []Use, wanted pattern) {
	for _, use := range uses {
		if wanted.matches(use.Tag) {
			f.found = append(f.found, use)
		}
	}
}
