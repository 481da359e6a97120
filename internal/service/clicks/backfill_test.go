package clicks_test

import (
	"slices"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
)

func TestABackfillListsEarlierClicksAndSaysWhatTheWorkspaceLacks(t *testing.T) {
	store, _ := openWithLink(t)
	reporter := clicks.Reporter{Store: store, Now: time.Now}
	for _, earlier := range []bool{true, false} {
		records := storetest.NewRecords(2)
		workspace := records[0].Workspace
		for i := range records {
			records[i].Workspace = workspace
			records[i].Tags = []string{"sale"}
		}
		storetest.Must(t, store.Insert(t.Context(), records)...)
		batch := storetest.Opening(records[0])
		if earlier {
			// An earlier release counted nothing for the workspace, and without its key the link is not listed.
			batch.Entries = slices.DeleteFunc(batch.Entries, func(e clicks.Entry) bool { return e.Subject == clicks.OfWorkspace(workspace) })
			batch.Entries[0].Key = link.Key{}
		}
		backfill := clicks.Backfill{Store: store, Now: time.Now}
		storetest.Must(t, store.AddClicks(t.Context(), batch), backfill.Page(t.Context(), records), backfill.Page(t.Context(), records))

		figures, err := reporter.OfTags(t.Context(), workspace, []string{"sale", "unused"})
		storetest.Must(t, err)
		want(t, "the tags' figures", figures, []clicks.TagFigures{{Clicks: 1, ClickedLinks: 1}, {}})
		for from, lacks := range map[time.Time]bool{{}: earlier, time.Now().Add(time.Hour): false} {
			report, _, err := reporter.ReportWorkspace(t.Context(), workspace, clicks.Query{From: from, Zone: time.UTC})
			storetest.Must(t, err)
			want(t, "whether the report lacks clicks", report.CountedSince != nil, lacks)
		}
	}
}
