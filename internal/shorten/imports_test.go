package shorten_test

import (
	"context"
	"testing"

	"ringlet/internal/link"
	"ringlet/internal/shorten"
)

// noPostings is an index that a crash kept from being written.
type noPostings struct{}

func (noPostings) Postings(context.Context, link.Term, link.ID, int) ([]link.Posting, error) {
	return nil, nil
}

func importKeys(f *fixture, keys ...string) {
	f.t.Helper()
	var rows []shorten.Request
	for _, key := range keys {
		rows = append(rows, shorten.Request{LongURL: "https://example.com/", Imported: &shorten.Imported{Key: key}})
	}
	if _, err := shorten.New(f.config).Import(f.t.Context(), shorten.Caller{Workspace: "w"}, rows, false); err != nil {
		f.t.Fatal(err)
	}
}

func TestAnImportCutShortMakesNoSecondLink(t *testing.T) {
	f := newFixture(t)
	f.failAfter = 1
	importKeys(f, "a", "b", "c")
	f.failAfter = 1 << 30
	importKeys(f, "b") // another cut of the file comes between the attempt and its repeat
	importKeys(f, "a", "b", "c")
	importKeys(f, "d")
	f.config.Index = noPostings{}
	importKeys(f, "d")
	if links := f.list("w", shorten.Query{Limit: 10}).Links; len(links) != 4 {
		t.Fatalf("four rows made %d links", len(links))
	}
}
