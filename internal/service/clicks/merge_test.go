package clicks

import (
	"context"
	"encoding/binary"
	"fmt"
	"reflect"
	"testing"
	"time"

	"ringlet/client/wire"
)

type keptHistories struct {
	Reader
	histories []History
}

func (k keptHistories) ClickHistory(context.Context, Subject, Span) ([]History, error) {
	return k.histories, nil
}

// regionHistory has a person from each of many referrers, in rows, and one more in a detail.
func regionHistory(region string, q Quarter, referrers int) History {
	folded := tally{Count: Count{People: int64(referrers), Bots: 2}}
	for i := range referrers {
		folded.credit(fmt.Sprint(byReferrer, region, i), 1)
	}
	h := History{Region: region, Total: Count{People: int64(referrers) + 1, Bots: 2}}
	h.Details = [][]byte{folded.append(binary.AppendUvarint(nil, uint64(q)))}
	h.Rows = h.folded()
	last := tally{Count: Count{People: 1}, shares: []share{{byCountry + "DE", 1}}}
	h.Details = [][]byte{last.append(binary.AppendUvarint(nil, uint64(q+QuartersPerDay)))}
	return h
}

func TestMergedRowsReportAsTheirRegionsDid(t *testing.T) {
	now := time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC)
	clicked := now.Add(-48 * time.Hour)
	reports := func(histories ...History) (all []wire.Stats) {
		r := Reporter{Store: keptHistories{histories: histories}, Now: func() time.Time { return now }}
		for _, q := range []Query{{Zone: time.UTC}, {From: clicked.Add(-time.Hour), To: clicked.Add(time.Hour), Hourly: true, Zone: time.UTC}} {
			report, err := r.Report(t.Context(), OfWorkspace("w"), q)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, report.Stats)
		}
		return all
	}
	regions := []History{regionHistory("us", QuarterOf(clicked), 150), regionHistory("eu", QuarterOf(clicked)+1, 120)}
	want := reports(regions...)

	moved := History{Region: "local", Total: Count{People: 272, Bots: 4}, Rows: Merge(regions)}
	movedAgain := History{Region: "us", Total: moved.Total, Rows: map[Row][]byte{}}
	for row, stored := range moved.Rows {
		movedAgain.Rows[row] = MergeRow(row, stored, moved.Region)
	}
	for _, h := range []History{moved, movedAgain} {
		if got := reports(h); !reflect.DeepEqual(got, want) {
			t.Errorf("in %s:\n got %+v\nwant %+v", h.Region, got, want)
		}
	}
	if got := want[0].Regions; !reflect.DeepEqual(got, []wire.Share{{Name: "us", Clicks: 151}, {Name: "eu", Clicks: 121}}) {
		t.Errorf("the regions are %v", got)
	}
}
