package stats_test

import (
	"context"
	"errors"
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

// unlisted has no lists of clicked links yet, as just after an upgrade.
type unlisted struct{ *embedded.Store }

func (unlisted) Postings(context.Context, link.Term, link.ID, int) ([]link.Posting, error) {
	return nil, nil
}

func TestAPageEmptiedOfClickedLinksSaysThatItGaveUp(t *testing.T) {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	storetest.Must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	records := storetest.NewRecords(3)
	for i := range records {
		records[i].Workspace = "w"
		records[i].Tags = []string{"sms"}
	}
	storetest.Must(t, errors.Join(store.Insert(t.Context(), records)...))
	storetest.Must(t, store.AddClicks(t.Context(), storetest.Opening(records...)))
	service := &stats.Service{
		Links:  links.New(links.Config{Links: store, Index: store, Now: time.Now}),
		Clicks: &clicks.Reporter{Store: store, Now: time.Now},
		Index:  unlisted{store},
	}
	caller := &access.Principal{Workspace: "w", Scopes: access.Read}
	q := links.Query{Tag: "sms", Limit: 2}
	for _, more := range []bool{true, false} {
		page, err := service.List(t.Context(), caller, q, stats.NotClicked)
		storetest.Must(t, err)
		if len(page.Links) != 0 || page.GaveUp != more {
			t.Errorf("with more to come = %v, the page has %d links and GaveUp = %v", more, len(page.Links), page.GaveUp)
		}
		q.Below = page.Next
	}
}
