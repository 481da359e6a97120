package clicks

import (
	"cmp"
	"time"
)

// Total is a subject's clicks over its whole life. A tag's Opened may lack some of them.
type Total struct {
	Count
	Opened Opened
}

// Opened is the quarters of the first and the last click by a person. It is zero if there was none.
type Opened struct{ First, Last Quarter }

// longAgo stands for a quarter that is no longer known. It comes before all others.
const longAgo Quarter = 1

// Add widens the span to cover another.
func (o *Opened) Add(other Opened) {
	if other.First != 0 {
		o.First = min(cmp.Or(o.First, other.First), other.First)
		o.Last = max(o.Last, other.Last)
	}
}

func (o *Opened) note(q Quarter, count Count) {
	if count.People > 0 {
		o.Add(Opened{q, q})
	}
}

// Times returns the starts of the two quarters. One that is not known is zero.
func (o Opened) Times() (first, last time.Time) {
	if o.First > longAgo {
		first = o.First.Time()
	}
	if o.Last > longAgo {
		last = o.Last.Time()
	}
	return first, last
}

// OpenedInDetail returns when the people of an entry's detail clicked. It is zero for a damaged one.
func OpenedInDetail(detail []byte) (o Opened) {
	if !validDetail(detail) {
		return o
	}
	d := decoder{rest: detail}
	for d.more() {
		q := Quarter(d.number())
		o.note(q, d.tally(ignoreShare))
	}
	return o
}

// OpenedInDays works out when people clicked from all the days' rows of a subject, for a total that an earlier release
// stored without that. If the rows have fewer people than the total, the first of them are beyond the retention.
func OpenedInDays(days map[Row][]byte, people int64) (o Opened) {
	for row, stored := range days {
		if validRow(row, stored) {
			d := decoder{rest: stored}
			people -= d.day(ignoreShare, func(place Quarter, count Count) { o.note(row.Start+place, count) }).People
		}
	}
	if people > 0 {
		o.Add(Opened{longAgo, longAgo})
	}
	return o
}

// Opened returns when the people of the details so far clicked.
func (f *Folder) Opened() (o Opened) {
	for i := range f.quarters {
		o.note(f.quarters[i].quarter, f.quarters[i].Count)
	}
	return o
}
