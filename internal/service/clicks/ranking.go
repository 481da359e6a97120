package clicks

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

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
	// floor is the most people that a link has had and still been dropped.
	floor int64
	tags  map[string]int64
}

// contests are those of a window.
type contests map[contestKey]*contest

type contestKey struct {
	workspace int32
	quarter   Quarter
}

func (all contests) of(workspace int32, quarter Quarter) *contest {
	key := contestKey{workspace, quarter}
	c := all[key]
	if c == nil {
		c = &contest{tags: map[string]int64{}}
		all[key] = c
	}
	return c
}

type contestant struct {
	key    link.Key
	people int64
}

func (c *contest) addLink(from *cell) {
	if from.People <= c.floor {
		return
	}
	c.links = append(c.links, contestant{from.key, from.People})
	if len(c.links) == 4*maxContestants {
		c.dropSmallest()
	}
}

// maxContestants is more than can be ranked, since a link that was edited has several cells.
const maxContestants = 2 * maxRanked

func (c *contest) dropSmallest() {
	if len(c.links) > maxContestants {
		slices.SortFunc(c.links, func(a, b contestant) int { return cmp.Compare(b.people, a.people) })
		c.floor = c.links[maxContestants].people
		c.links = c.links[:maxContestants]
	}
}

// append adds the rankings to a detail, as a tally that counts nobody.
func (c *contest) append(detail []byte, quarter Quarter) []byte {
	var t tally
	c.dropSmallest()
	for _, l := range c.links {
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
func (r *Reporter) ReportWorkspace(ctx context.Context, workspace string, q Query) (*Report, Ranking, error) {
	report, s, err := r.report(ctx, OfWorkspace(workspace), q)
	if err != nil {
		return nil, Ranking{}, err
	}
	ranking := Ranking{Tags: s.ranked(byTag), Approximate: s.people[byLink]+s.people[byTag] > 0}
	for _, stored := range s.ranked(byLink) {
		if key, err := link.ParseKey(stored); err == nil {
			ranking.Links = append(ranking.Links, key)
		}
	}
	return report, ranking, r.noteUncounted(ctx, workspace, q, &report.Stats)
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
