package clicks

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"ringlet/internal/link"
)

// In every fold the latecomer has fewer clicks than any link that is ranked already.
func TestALinkThatIsClickedSteadilyGetsIntoAFullRanking(t *testing.T) {
	rows := map[Row][]byte{}
	fold := func(people map[string]int64) {
		var c contest
		for code, n := range people {
			c.links = append(c.links, contestant{link.Key{Code: code}, n})
		}
		var f Folder
		f.Add(c.append(nil, 100))
		f.Fold(func(row Row) []byte { return rows[row] }, func(row Row, value []byte) { rows[row] = slices.Clone(value) })
	}
	early := map[string]int64{}
	for i := range maxRanked {
		early[fmt.Sprint("early", i)] = 20
	}
	fold(early)
	for i := range 200 {
		fold(map[string]int64{"steady": 2, fmt.Sprint("once", i): 1})
	}

	s := sum{span: Span{0, endOfTime}, people: map[string]int64{}}
	s.add(t.Context(), &History{Rows: rows})
	ranked := s.ranked(byLink)
	if key, _ := link.ParseKey([]byte(ranked[0])); key.Code != "steady" || len(ranked) != maxRanked || s.people[byLink] == 0 {
		t.Errorf("%q leads %d links, of which some were dropped %d times", key.Code, len(ranked), s.people[byLink])
	}
}

func TestClicksBeyondTheRetentionHaveNoTime(t *testing.T) {
	const quarter = 1000
	var f Folder
	two := tally{Count: Count{People: 2}}
	f.Add(two.append(binary.AppendUvarint(nil, quarter)))
	days := map[Row][]byte{}
	f.Fold(func(Row) []byte { return nil }, func(row Row, value []byte) {
		if row.Day {
			days[row] = slices.Clone(value)
		}
	})
	if first, last := OpenedInDays(days, 3).Times(); !first.IsZero() || last != Quarter(quarter).Time() {
		t.Errorf("with a click that has no row, it was opened from %v to %v", first, last)
	}
	if first, last := OpenedInDays(nil, 3).Times(); !first.IsZero() || !last.IsZero() {
		t.Errorf("with no rows, it was opened from %v to %v", first, last)
	}
}
