package clicks

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
)

// Merge returns a subject's rows as one region can keep them, given its histories in all. Their details are
// folded in, and their people keep the names of their regions. What is damaged is left out.
// The histories may have only some of the days, but of each day that a detail falls in they must have every row.
func Merge(histories []History) map[Row][]byte {
	sums := map[Row]*rowSum{}
	for _, h := range histories {
		for row, stored := range h.folded() {
			if validRow(row, stored) {
				sums[row] = cmp.Or(sums[row], &rowSum{})
				sums[row].add(row, stored, h.Region)
			}
		}
	}
	rows := make(map[Row][]byte, len(sums))
	for row, sum := range sums {
		rows[row] = sum.encode()
	}
	return rows
}

// MergeRow is [Merge] for a single row of a single region. It returns nil if the row is damaged.
func MergeRow(row Row, stored []byte, region string) []byte {
	if !validRow(row, stored) {
		return nil
	}
	var sum rowSum
	sum.add(row, stored, region)
	return sum.encode()
}

// folded returns the rows with the details added.
func (h *History) folded() map[Row][]byte {
	rows := map[Row][]byte{}
	maps.Copy(rows, h.Rows)
	var folder Folder
	for _, detail := range h.Details {
		folder.Add(detail)
	}
	folder.Fold(func(row Row) []byte { return h.Rows[row] }, func(row Row, value []byte) { rows[row] = bytes.Clone(value) })
	return rows
}

// rowSum adds up rows with no cap on their labels, so that a report of the sum equals one of the parts.
type rowSum struct {
	tally
	quarters []quarterCount
}

func (s *rowSum) add(row Row, stored []byte, region string) {
	var named int64
	credit := func(label string, people int64) {
		s.credit(label, people)
		if label[0] == byRegion[0] {
			named += people
		}
	}
	d := decoder{rest: stored}
	var count Count
	if row.Day {
		count = d.day(credit, s.addQuarter)
	} else {
		count = d.tally(credit)
	}
	s.Add(count)
	if count.People > named {
		s.credit(byRegion+region, count.People-named)
	}
}

func (s *rowSum) addQuarter(place Quarter, count Count) {
	for i := range s.quarters {
		if s.quarters[i].quarter == place {
			s.quarters[i].Add(count)
			return
		}
	}
	s.quarters = append(s.quarters, quarterCount{place, count})
}

func (s *rowSum) encode() []byte {
	b := s.appendUncapped(nil)
	for _, q := range s.quarters {
		b = appendCount(binary.AppendUvarint(b, uint64(q.quarter)), q.Count)
	}
	return b
}
