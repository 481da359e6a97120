package clicks

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"ringlet/internal/link"
)

// No URL is stored with its clicks: it may be long, and must go when its link is erased. A destination's label has a hash, for which
// a report looks among the URLs that a link has and has had. In a link's tallies that is the hash of the whole URL. In those of a tag
// or a workspace it is that of the URL's [Page], and is followed by the key of an example: a link that sent someone there.

const (
	// maxDestinations is more than one link can have at a time.
	maxDestinations = 100
	// maxExamples are kept of a destination in each tally, so that it keeps its name when one of them is erased.
	maxExamples = 3
	// hashEnd is where the hash ends in a destination's label.
	hashEnd = len(byDestination) + 4
)

// Hash stands for a URL.
type Hash uint32

// HashOf returns a URL's hash. It is stored, so it can never change.
func HashOf(url string) Hash { return Hash(xxhash.Sum64String(url)) }

func (h Hash) appendLabel(b []byte) []byte {
	return binary.BigEndian.AppendUint32(append(b, byDestination...), uint32(h))
}

func (s share) isDestination() bool { return s.label[0] == byDestination[0] && len(s.label) >= hashEnd }

// destinationShares are the shares of one hash.
type destinationShares struct {
	people int64
	shares []share
}

// largestDestinations groups shares by their hash, and returns the largest groups, in order.
func largestDestinations(shares []share) []destinationShares {
	slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.label, b.label) })
	var groups []destinationShares
	for len(shares) > 0 {
		var people int64
		n := 0
		for n < len(shares) && shares[n].label[:hashEnd] == shares[0].label[:hashEnd] {
			people += shares[n].people
			n++
		}
		groups = append(groups, destinationShares{people, shares[:n]})
		shares = shares[n:]
	}
	slices.SortStableFunc(groups, func(a, b destinationShares) int { return cmp.Compare(b.people, a.people) })
	return groups[:min(len(groups), maxDestinations)]
}

// capDestinations keeps the largest destinations, each with a few examples. The first example has all its people.
func (t *tally) capDestinations() {
	var labels, examples int
	for _, s := range t.shares {
		if s.isDestination() {
			labels++
			examples += min(len(s.label)-hashEnd, 1)
		}
	}
	if labels <= maxDestinations && examples <= maxExamples {
		return
	}
	all := slices.DeleteFunc(slices.Clone(t.shares), func(s share) bool { return !s.isDestination() })
	t.shares = slices.DeleteFunc(t.shares, share.isDestination)
	for _, group := range largestDestinations(all) {
		people := group.people
		for _, example := range group.shares[:min(len(group.shares), maxExamples)] {
			t.shares = append(t.shares, share{example.label, people})
			people = 0
		}
	}
}

// Destination is a place that people were sent to.
type Destination struct {
	Hash   Hash
	People int64
	// Examples are links that sent people there, the latest first. A link's own report has none.
	Examples []link.Key
	// URL is for the caller to find.
	URL string
}

// destinations returns the largest destinations in a sum.
func (s *sum) destinations() []Destination {
	var shares []share
	for label := range s.latest {
		shares = append(shares, share{label, s.people[label]})
	}
	var found []Destination
	for _, group := range largestDestinations(shares) {
		hash := binary.BigEndian.Uint32([]byte(group.shares[0].label[len(byDestination):hashEnd]))
		d := Destination{Hash: Hash(hash), People: group.people}
		slices.SortStableFunc(group.shares, func(a, b share) int { return cmp.Compare(s.latest[b.label], s.latest[a.label]) })
		for _, example := range group.shares {
			if key, err := link.ParseKey(example.label[hashEnd:]); err == nil {
				d.Examples = append(d.Examples, key)
			}
		}
		found = append(found, d)
	}
	return found
}

// ListDestinations makes the breakdown by destination, once the caller has set the URLs that it can find.
func (r *Report) ListDestinations() {
	people := map[string]int64{unknown: r.unlabelled}
	for _, d := range r.Sent {
		people[cmp.Or(d.URL, unknown)] += d.People
	}
	r.Destinations = withRest(sharesOf(people), r.Clicks)
}
