package clicks

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// A workspace's tallies have two more dimensions, which rank its links and its tags. Each is a Misra-Gries summary: when it has
// more than maxRanked entries, it drops the smallest and lowers the rest by as much. So a link that is clicked steadily
// gets in however late it comes, and one with over a hundredth of the clicks is never lost.
const (
	// The value of a link's label is its key. A label with no value says that entries were dropped.
	byLink = "l"
	byTag  = "t"

	maxRanked = 100
)

// capRankings bounds the tally's links and tags.
func (t *tally) capRankings() {
	if len(t.shares) > maxRanked {
		t.capRanking(byLink)
		t.capRanking(byTag)
	}
}

func (t *tally) capRanking(dimension string) {
	isRanked := func(s share) bool { return s.label[0] == dimension[0] && s.label != dimension }
	var ranked []share
	for _, s := range t.shares {
		if isRanked(s) {
			ranked = append(ranked, s)
		}
	}
	if len(ranked) <= maxRanked {
		return
	}
	slices.SortFunc(ranked, largestFirst)
	t.shares = slices.DeleteFunc(t.shares, isRanked)
	for _, s := range ranked[:maxRanked] {
		t.shares = append(t.shares, share{s.label, s.people - ranked[maxRanked].people})
	}
	t.credit(dimension, 1)
}

// contest gathers the people of a workspace's links and tags in one quarter of a window.
type contest struct {
	links []contestant
	tags  map[string]int64
}

type contestant struct {
	key    link.Key
	people int64
}

func (c *contest) add(from *cell) {
	c.links = append(c.links, contestant{from.key, from.People})
	for _, tag := range from.tags() {
		c.tags[tag] += from.People
	}
}

// append adds the rankings to a detail, as a tally that counts nobody.
func (c *contest) append(detail []byte, quarter Quarter) []byte {
	var t tally
	slices.SortFunc(c.links, func(a, b contestant) int { return cmp.Compare(b.people, a.people) })
	// A link that was edited has several cells, so more are taken than can stay.
	for _, l := range c.links[:min(len(c.links), 2*maxRanked)] {
		t.credit(string(l.key.Append([]byte(byLink))), l.people)
	}
	for _, tag := range slices.Sorted(maps.Keys(c.tags)) {
		t.shares = append(t.shares, share{byTag + tag, c.tags[tag]})
	}
	return t.append(binary.AppendUvarint(detail, uint64(quarter)))
}

// Ranking has the candidates for a workspace's most clicked links and tags, the likeliest first.
type Ranking struct {
	Links []link.Key
	Tags  []string
	// Approximate says that some links or tags that were clicked are not among them.
	Approximate bool
}

// ReportWorkspace is [Reporter.Report] for a workspace.
func (r *Reporter) ReportWorkspace(ctx context.Context, workspace string, q Query) (*wire.Stats, Ranking, error) {
	report, s, err := r.report(ctx, OfWorkspace(workspace), q)
	if err != nil {
		return nil, Ranking{}, err
	}
	ranking := Ranking{Tags: s.ranked(byTag), Approximate: s.people[byLink]+s.people[byTag] > 0}
	for _, stored := range s.ranked(byLink) {
		if key, err := link.ParseKey([]byte(stored)); err == nil {
			ranking.Links = append(ranking.Links, key)
		}
	}
	return report, ranking, r.noteUncounted(ctx, workspace, q, report)
}

// ranked returns a dimension's values, largest first.
func (s *sum) ranked(dimension string) []string {
	var shares []share
	for label, people := range s.people {
		if label[0] == dimension[0] && label != dimension {
			shares = append(shares, share{label, people})
		}
	}
	slices.SortFunc(shares, largestFirst)
	values := make([]string, len(shares))
	for i := range shares {
		values[i] = shares[i].label[1:]
	}
	return values
}
