package clicks

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// forSeeds checks a property with the same random inputs on every run.
func forSeeds(t *testing.T, property func(*rand.Rand) error) {
	t.Helper()
	for seed := range uint64(200) {
		if err := property(rand.New(rand.NewPCG(seed, 0))); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// randomTally has up to that many referrers, and each of its people has one referrer and one device.
func randomTally(r *rand.Rand, referrers int) *tally {
	t := &tally{Count: Count{Bots: 1 + r.Int64N(1000)}}
	for range r.IntN(2 * referrers) {
		people := 1 + r.Int64N(1<<r.IntN(40))
		t.People += people
		t.credit(fmt.Sprint(byReferrer, r.IntN(referrers)), people)
		t.credit(fmt.Sprint(byDevice, r.IntN(3)), people)
	}
	return t
}

// numbers is a row in a form that does not depend on the order of its shares.
type numbers map[string]int64

func (n numbers) credit(label string, people int64) { n[label] += people }

func (n numbers) note(name any, c Count) {
	n[fmt.Sprint(name, " people")] += c.People
	n[fmt.Sprint(name, " bots")] += c.Bots
}

// randomDetail has quarters within three days, in any order, and may repeat one. It adds them to sums.
func randomDetail(r *rand.Rand, sums map[Row]numbers) (detail []byte) {
	for range 1 + r.IntN(4) {
		q := Quarter(24 * r.IntN(12))
		t := randomTally(r, 5)
		detail = t.append(binary.AppendUvarint(detail, uint64(q)))
		day := Row{Day: true, Start: q.Day()}
		for _, row := range []Row{{Start: q}, day} {
			if sums[row] == nil {
				sums[row] = numbers{}
			}
			sums[row].note("all", t.Count)
			for _, s := range t.shares {
				sums[row].credit(s.label, s.people)
			}
		}
		sums[day].note(q, t.Count)
	}
	return detail
}

// fold folds each group of details into the rows in turn, with one Folder, and returns how much was damaged.
func fold(rows map[Row][]byte, groups ...[][]byte) (damaged int) {
	var f Folder
	for _, details := range groups {
		for _, detail := range details {
			f.Add(detail)
		}
		damaged += f.Fold(func(row Row) []byte { return rows[row] }, func(row Row, value []byte) { rows[row] = bytes.Clone(value) })
	}
	return damaged
}

func TestATallyDecodesToWhatWasEncoded(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) error {
		want := randomTally(r, maxReferrers-3)
		var got tally
		d := decoder{rest: want.append(nil)}
		got.Count = d.tally(got.credit)
		if d.err != nil || d.more() || !reflect.DeepEqual(&got, want) {
			return fmt.Errorf("got %v, want %v; read to the end: %t", got, want, d.err == nil)
		}
		return nil
	})
}

func TestCappingReferrersLosesNoPeople(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) error {
		capped := randomTally(r, 3*maxReferrers)
		largest := slices.SortedFunc(slices.Values(capped.shares), largestFirst)
		capped.capReferrers()
		people := map[byte]int64{}
		for _, s := range capped.shares {
			people[s.label[0]] += s.people
		}
		if people[byReferrer[0]] != capped.People || people[byDevice[0]] != capped.People || len(capped.shares) > maxReferrers+1+3 {
			return fmt.Errorf("%d shares add up to %v, want %d", len(capped.shares), people, capped.People)
		}
		for _, s := range largest[:min(len(largest), maxReferrers)] {
			if !slices.Contains(capped.shares, s) {
				return fmt.Errorf("the share %v is lost", s)
			}
		}
		return nil
	})
}

// Below the cap on referrers, folding is commutative and associative. It is not idempotent: stores drop repeated batches.
func TestFoldsInAnyOrderAndGroupingGiveTheSums(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) error {
		details := make([][]byte, 1+r.IntN(8))
		want := map[Row]numbers{}
		for i := range details {
			details[i] = randomDetail(r, want)
		}
		for size := 1; size <= len(details); size++ {
			r.Shuffle(len(details), reflect.Swapper(details))
			rows := map[Row][]byte{}
			damaged := fold(rows, slices.Collect(slices.Chunk(details, size))...)
			got := map[Row]numbers{}
			for row, value := range rows {
				n := numbers{}
				d := decoder{rest: value}
				n.note("all", d.day(n.credit, func(place Quarter, c Count) { n.note(row.Start+place, c) }))
				got[row] = n
			}
			if damaged != 0 || !reflect.DeepEqual(got, want) {
				return fmt.Errorf("in groups of %d, with %d damaged:\n got %v\nwant %v", size, damaged, got, want)
			}
		}
		return nil
	})
}

func TestASpanIsItsWholeDaysAndItsEdges(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) error {
		from := Quarter(12 * r.IntN(24))
		span := Span{from, from + Quarter(12*r.IntN(24))}
		for q := range Quarter(7 * QuartersPerDay) {
			inEdge := slices.ContainsFunc(span.Edges(), func(edge Span) bool { return edge.holds(q) })
			if inEdge != (span.holds(q) && !span.holdsDay(q)) {
				return fmt.Errorf("quarter %d of %v; its edges are %v", q, span, span.Edges())
			}
		}
		return nil
	})
}

// FuzzFold checks that no stored bytes make a fold or a report panic, and that they agree on what is damaged.
func FuzzFold(f *testing.F) {
	const q = 100
	day, quarter := Row{Day: true, Start: Quarter(q).Day()}, Row{Start: q}
	valid := randomTally(rand.New(rand.NewPCG(1, 0)), 5).append([]byte{q})
	rows := map[Row][]byte{}
	fold(rows, [][]byte{valid})
	f.Add(valid, rows[day], rows[quarter])
	f.Add([]byte{q, 1, 0, 1, 9, 'c'}, []byte{0x80}, []byte{})
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0x0f, 1, 0, 0}, []byte{0, 0, 0, 0xff, 1, 1, 1}, []byte{1, 0, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, detail, dayValue, quarterValue []byte) {
		rows := map[Row][]byte{day: append([]byte{}, dayValue...), quarter: append([]byte{}, quarterValue...)}
		history := History{Rows: maps.Clone(rows), Details: [][]byte{detail, valid}}
		dropped := history.DropDamaged()
		s := sum{span: Span{0, endOfTime}, people: map[string]int64{}}
		s.breakdown(byReferrer, s.add(t.Context(), &history).People)

		if damaged := fold(rows, [][]byte{detail, valid}); damaged != dropped {
			t.Errorf("a fold finds %d damaged, and a read %d", damaged, dropped)
		}
	})
}
