package tags_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/tags"
	"ringlet/internal/store/embedded"
	"ringlet/internal/store/storetest"
)

const workspace = "w"

// fixture is a real store that counts what the service asks of it.
type fixture struct {
	*embedded.Store
	t              *testing.T
	service        *tags.Service
	now            time.Time
	writes, counts atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	storetest.Must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	f := &fixture{Store: store, t: t, now: time.Now()}
	clock := func() time.Time { return f.now }
	f.service = tags.New(tags.Config{Store: f, Clicks: &clicks.Reporter{Store: store, Now: clock}, Now: clock, Logger: slog.Default()})
	return f
}

func (f *fixture) AddUses(ctx context.Context, workspace string, uses []tags.Use) error {
	f.writes.Add(1)
	return f.Store.AddUses(ctx, workspace, uses)
}

func (f *fixture) CountListed(ctx context.Context, term link.Term) (int64, error) {
	f.counts.Add(1)
	return f.Store.CountListed(ctx, term)
}

// note tells the service of tags a second later, and makes no link.
func (f *fixture) note(names ...string) {
	f.now = f.now.Add(time.Second)
	storetest.Must(f.t, f.service.Note(f.t.Context(), workspace, names))
}

// store makes a link for each tag, and does not tell the service.
func (f *fixture) store(names ...string) []link.Record {
	records := storetest.NewRecords(len(names))
	for i := range records {
		records[i].Workspace = workspace
		records[i].Tags = names[i : i+1]
	}
	storetest.Must(f.t, f.Insert(f.t.Context(), records)...)
	return records
}

func (f *fixture) use(names ...string) {
	f.note(names...)
	f.store(names...)
}

// lists checks the first page, and whether it is the last.
func (f *fixture) lists(text, want string, last bool) {
	f.t.Helper()
	page, err := f.service.List(f.t.Context(), &access.Principal{Workspace: workspace, Scopes: access.Read}, tags.Query{Text: text, Limit: 5})
	storetest.Must(f.t, err)
	var names []string
	for _, tag := range page.Tags {
		names = append(names, tag.Name)
	}
	if got := strings.Join(names, "|"); got != want || (page.Next == link.ID{}) != last {
		f.t.Fatalf("%q lists %q and goes on at %x; want %q, last: %t", text, got, page.Next, want, last)
	}
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("%s-%05d", prefix, i))
	}
	return names
}

func TestFurtherUsesCostNoWriteButOrderTheList(t *testing.T) {
	f := newFixture(t)
	for range 20 {
		f.use("a")
		f.use("b")
	}
	f.use("a")
	if n := f.writes.Load(); n != 2 {
		t.Fatalf("41 uses of 2 tags took %d writes", n)
	}
	f.lists("", "a|b", true)
}

func TestAnOldTagIsFoundBehindVeryMany(t *testing.T) {
	f := newFixture(t)
	f.use("Été-fair")
	f.use("order-fair")
	f.use(numbered("order", 6000)...)
	f.use("affair")
	f.lists("fair", "affair|order-fair|Été-fair", true)
	f.lists("ETE", "Été-fair", true)
	f.lists("order fai", "order-fair", true)
	f.lists("order-04321", "order-04321", true)
	f.lists("nothing", "", true)
	if n := f.counts.Load(); n != 6 {
		t.Errorf("%d tags were counted to list 6", n)
	}
}

func TestTagsWithoutLinksAreForgottenOnceNoNodeReliesOnThem(t *testing.T) {
	f := newFixture(t)
	f.use("kept")
	f.note(numbered("gone", 2500)...)
	f.now = f.now.Add(time.Hour)
	f.note("coming")
	f.lists("", "", false)
	f.service.Prune(t.Context())
	f.store("coming")
	f.counts.Store(0)
	f.lists("", "coming|kept", true)
	if n := f.counts.Load(); n != 2 {
		t.Errorf("%d tags were counted to list 2", n)
	}
	f.use("gone-00001")
	f.lists("gone", "gone-00001", true)
}

func TestBackfillKeepsTheLaterUse(t *testing.T) {
	f := newFixture(t)
	old := f.store("older", "used-again", "old")
	for i := range old {
		old[i].ID = link.NewID(f.now.Add(time.Duration(i-10)*time.Hour), 0)
	}
	f.use("used-again")
	f.lists("", "used-again", true)
	for range 2 {
		storetest.Must(t, f.service.Backfill(t.Context(), old))
		f.lists("", "used-again|old|older", true)
	}
}
