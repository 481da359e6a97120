package clicks

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"
)

// A label is the letter of a dimension and then a value. The letters are stored.
const (
	byCountry     = "c"
	byReferrer    = "r"
	byDevice      = "d"
	byBrowser     = "b"
	bySystem      = "s"
	byDestination = "u"
	// byRegion is for people who were counted by an edge, or in another region or store than the one that keeps their row.
	byRegion = "g"

	other   = "other"
	unknown = "unknown"
	direct  = "direct"

	// maxReferrers caps the one dimension whose values visitors make up.
	maxReferrers  = 100
	otherReferrer = byReferrer + other
)

var errDamaged = errors.New("stored clicks are damaged")

// tally is a count, with its people divided up in each dimension. Its stored
// form is the people, the bots and the number of shares, and for each share its
// label, after its length, and its people. All numbers are uvarints.
type tally struct {
	Count
	shares []share
}

type share struct {
	label  string
	people int64
}

func appendCount(b []byte, c Count) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(b, uint64(c.People)), uint64(c.Bots))
}

func appendShare(b []byte, label string, people int64) []byte {
	return binary.AppendUvarint(append(binary.AppendUvarint(b, uint64(len(label))), label...), uint64(people))
}

func (t *tally) append(b []byte) []byte {
	t.capRankings()
	t.capDestinations()
	t.capReferrers()
	return t.appendUncapped(b)
}

func (t *tally) appendUncapped(b []byte) []byte {
	b = binary.AppendUvarint(appendCount(b, t.Count), uint64(len(t.shares)))
	for _, s := range t.shares {
		b = appendShare(b, s.label, s.people)
	}
	return b
}

func (t *tally) credit(label string, people int64) {
	for i := range t.shares {
		if t.shares[i].label == label {
			t.shares[i].people += people
			return
		}
	}
	t.shares = append(t.shares, share{label, people})
}

// capReferrers keeps the largest referrers, and counts the rest as other.
func (t *tally) capReferrers() {
	if len(t.shares) <= maxReferrers {
		return
	}
	slices.SortFunc(t.shares, largestFirst)
	var kept, rest int64
	t.shares = slices.DeleteFunc(t.shares, func(s share) bool {
		if s.label[0] != byReferrer[0] {
			return false
		}
		kept++
		if kept <= maxReferrers {
			return false
		}
		rest += s.people
		return true
	})
	if rest > 0 {
		t.credit(otherReferrer, rest)
	}
}

func largestFirst(a, b share) int {
	return cmp.Or(cmp.Compare(b.people, a.people), cmp.Compare(a.label, b.label))
}

// decoder reads stored forms. Labels refer to its bytes, which must not change.
type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) more() bool { return len(d.rest) > 0 }

func (d *decoder) number() int64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || int64(n) < 0 {
		d.rest, d.err = nil, errDamaged
		return 0
	}
	d.rest = d.rest[size:]
	return int64(n)
}

func (d *decoder) count() Count { return Count{d.number(), d.number()} }

// tally returns a tally's count, and passes its shares to credit.
func (d *decoder) tally(credit func(label string, people int64)) Count {
	count := d.count()
	for range d.number() {
		size := d.number()
		if size == 0 || size > int64(len(d.rest)) {
			d.rest, d.err = nil, errDamaged
			break
		}
		label := unsafe.String(&d.rest[0], size)
		d.rest = d.rest[size:]
		credit(label, d.number())
	}
	return count
}
