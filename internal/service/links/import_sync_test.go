package links_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

// update sends a row with a new title, and returns "updated" or the row's error.
func update(f *fixture, code, longURL string) string {
	f.t.Helper()
	row := links.Request{LongURL: longURL, Alias: code, Title: "theirs", Imported: &links.Imported{Update: []string{"longUrl", "title"}}}
	results, err := links.New(f.config).Import(f.t.Context(), member("w"), []links.Request{row}, false)
	if err != nil {
		f.t.Fatal(err)
	}
	if results[0].Updated {
		return "updated"
	}
	return fmt.Sprint(results[0].Err)
}

// overtaken is a store in which something else happens just before the first swap.
type overtaken struct {
	links.Links
	before func()
}

func (o overtaken) Swap(ctx context.Context, old, next *link.Record) error {
	o.before()
	return o.Links.Swap(ctx, old, next)
}

func TestAnUpdateLeavesAnEditThatOvertakesIt(t *testing.T) {
	f := newFixture(t)
	update(f, "a", "https://example.com/1")
	name := links.Name{Code: "a"}
	f.config.Links = overtaken{f, sync.OnceFunc(func() { f.service.Update(t.Context(), member("w"), name, links.Edit{Title: new("ours")}) })}
	got := update(f, "a", "https://example.com/2")
	stored, err := f.service.Get(t.Context(), member("w"), name)
	if got != "it was edited here" || err != nil || stored.Title != "ours" || stored.LongURL != "https://example.com/1" {
		t.Errorf("the row got %q, and the link is %+v, %v", got, stored, err)
	}
}

func TestAnUpdateOfLinksThatRecordNoOrigin(t *testing.T) {
	f := newFixture(t)
	const same, other = "https://example.com/1", "https://example.com/2"
	now := time.Now().Truncate(time.Millisecond).Add(time.Microsecond)
	for code, c := range map[string]struct {
		stored        link.Record
		longURL, want string
	}{
		"clicked":   {link.Record{ImportedClicks: 3}, other, "updated"},
		"dated":     {link.Record{ID: link.NewID(time.Unix(1e9, 0), 1)}, other, "updated"},
		"no/alias":  {link.Record{}, other, "updated"},
		"edited":    {link.Record{ImportedClicks: 3, Edited: true}, other, "edited here"},
		"filled":    {link.Record{}, same, "updated"},
		"moved":     {link.Record{}, other, "did not record"},
		"titled":    {link.Record{Title: "ours", Origin: link.Imported}, same, "did not record"},
		"generated": {link.Record{Revision: link.FirstRevision}, other, "taken by a different link"},
	} {
		r := c.stored
		r.Key.Code, r.Workspace, r.LongURL, r.Redirect = code, "w", same, http.StatusFound
		r.ID = cmp.Or(r.ID, link.NewID(now, rand.Uint64()))
		r.Revision = cmp.Or(r.Revision, now.UnixMilli())
		if err := f.Swap(t.Context(), nil, &r); err != nil {
			t.Fatal(err)
		}
		if got := update(f, code, c.longURL); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s, want %s", code, got, c.want)
		}
	}
}
