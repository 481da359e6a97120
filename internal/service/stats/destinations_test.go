package stats_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/links"
	"ringlet/internal/service/stats"
	"ringlet/internal/store/embedded"
	"ringlet/internal/store/storetest"
)

// noMajority cannot read histories, as while most regions are down.
type noMajority struct{ *embedded.Store }

func (noMajority) Versions(context.Context, link.Key, link.ID, int64, int) ([]link.Record, error) {
	return nil, link.ErrUnavailable
}

func TestAFormerDestinationIsNamedOnlyFromAHistoryWithinReach(t *testing.T) {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	storetest.Must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	mends, err := links.OpenMends(t.Context(), store, time.Now)
	storetest.Must(t, err)
	r := storetest.NewRecord()
	r.LongURL = "https://example.com/from/" // where storetest.Opening sends people
	r.Tags = []string{"sale"}
	storetest.Must(t, store.Insert(t.Context(), []link.Record{r})...)
	storetest.Must(t, store.AddClicks(t.Context(), storetest.Opening(r)))
	caller := &access.Principal{Workspace: r.Workspace, Scopes: access.Read}
	edit := func(change func(*link.Record)) {
		next := storetest.Edit(r, change)
		storetest.Must(t, store.Swap(t.Context(), &r, &next))
		r = next
	}
	check := func(versions links.Versions, want string) {
		t.Helper()
		service := &stats.Service{
			Links:  links.New(links.Config{Links: store, Versions: versions, Mends: mends, Now: time.Now}),
			Clicks: &clicks.Reporter{Store: store, Now: time.Now},
		}
		got, err := service.OfTag(t.Context(), caller, r.Tags[0], stats.Period{})
		storetest.Must(t, err)
		if fmt.Sprint(got.Destinations) != want {
			t.Errorf("got %v, want %s", got.Destinations, want)
		}
	}

	edit(func(r *link.Record) { r.LongURL = "https://example.com/new" })
	check(store, "[{https://example.com/from/ 1}]")
	check(noMajority{}, "[{unknown 1}]")
	edit(func(r *link.Record) { r.Workspace = "another" })
	check(store, "[{unknown 1}]")
}
