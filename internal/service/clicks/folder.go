package clicks

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Folder rolls one subject's details up into rows. The zero value is ready.
//
// A detail is a list of pairs: a quarter and its tally. A quarter's row is a tally.
// A day's row is a tally, and then pairs of a quarter's place in the day and its
// count. So a series in any time zone can be made from the days' rows alone.
type Folder struct {
	quarters []quarterTally
	day      tally
	row      []byte
	damaged  int
}

type quarterTally struct {
	quarter Quarter
	tally
}

// Add takes in a detail, which must stay unchanged until [Folder.Fold] returns. A damaged one is left out.
func (f *Folder) Add(detail []byte) {
	if !validDetail(detail) {
		f.damaged++
		return
	}
	d := decoder{rest: detail}
	for d.more() {
		t := f.tallyOf(Quarter(d.number()))
		t.Add(d.tally(t.credit))
		t.capRankings()
		t.capDestinations()
	}
}

func (f *Folder) tallyOf(q Quarter) *tally {
	i, found := slices.BinarySearchFunc(f.quarters, q, func(t quarterTally, q Quarter) int { return cmp.Compare(t.quarter, q) })
	if !found {
		// Reuse the memory that an earlier subject left in the element beyond the end.
		f.quarters = slices.Grow(f.quarters, 1)
		spare := f.quarters[:len(f.quarters)+1][len(f.quarters)].shares[:0]
		f.quarters = slices.Insert(f.quarters, i, quarterTally{q, tally{shares: spare}})
	}
	return &f.quarters[i].tally
}

// Quarters returns how many quarters the details so far have.
func (f *Folder) Quarters() int { return len(f.quarters) }

// Rows returns the rows that [Folder.Fold] will change.
func (f *Folder) Rows() (rows []Row) {
	for i, t := range f.quarters {
		if i == 0 || t.quarter.Day() != f.quarters[i-1].quarter.Day() {
			rows = append(rows, Row{Day: true, Start: t.quarter.Day()})
		}
		rows = append(rows, Row{Start: t.quarter})
	}
	return rows
}

// Fold adds the details to their rows, and forgets them. stored returns a row
// or nil, which must stay unchanged until Fold returns. put must copy its value.
//
// A damaged row starts again from nothing. Fold returns how many details and rows were damaged.
func (f *Folder) Fold(stored func(Row) []byte, put func(Row, []byte)) (damaged int) {
	rest := f.quarters
	for len(rest) > 0 {
		day := rest[0].quarter.Day()
		n := 1
		for n < len(rest) && rest[n].quarter.Day() == day {
			n++
		}
		f.foldDay(day, rest[:n], stored, put)
		rest = rest[n:]
	}
	damaged = f.damaged
	f.damaged = 0
	f.quarters = f.quarters[:0]
	return damaged
}

// read returns a stored row, or nil if there is none or it is damaged.
func (f *Folder) read(row Row, stored func(Row) []byte) []byte {
	value := stored(row)
	if value != nil && !validRow(row, value) {
		f.damaged++
		return nil
	}
	return value
}

func (f *Folder) foldDay(start Quarter, quarters []quarterTally, stored func(Row) []byte, put func(Row, []byte)) {
	var counts [QuartersPerDay]Count
	f.day = tally{shares: f.day.shares[:0]}
	if row := f.read(Row{Day: true, Start: start}, stored); row != nil {
		d := decoder{rest: row}
		f.day.Count = d.day(func(label string, people int64) { f.day.shares = append(f.day.shares, share{label, people}) },
			func(place Quarter, count Count) { counts[place] = count })
	}
	for i := range quarters {
		t := &quarters[i]
		f.day.Add(t.Count)
		for _, s := range t.shares {
			f.day.credit(s.label, s.people)
		}
		f.day.capRankings()
		f.day.capDestinations()
		counts[t.quarter-start].Add(t.Count)
		if row := f.read(Row{Start: t.quarter}, stored); row != nil {
			d := decoder{rest: row}
			t.Add(d.tally(t.credit))
		}
		f.row = t.append(f.row[:0])
		put(Row{Start: t.quarter}, f.row)
	}
	f.row = f.day.append(f.row[:0])
	for place, count := range &counts {
		if count != (Count{}) {
			f.row = appendCount(binary.AppendUvarint(f.row, uint64(place)), count)
		}
	}
	put(Row{Day: true, Start: start}, f.row)
}

// day reads a day's row, and returns its count.
func (d *decoder) day(credit func(string, int64), quarter func(place Quarter, count Count)) Count {
	total := d.tally(credit)
	for d.more() {
		quarter(Quarter(d.number()%QuartersPerDay), d.count())
	}
	return total
}
