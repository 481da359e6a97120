package clicks

import (
	"context"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// parallelism bounds the subjects that one report reads at once.
const parallelism = 32

// TagFigures are a tag's figures in a list of tags.
type TagFigures struct {
	// Clicks are those of people, of all time.
	Clicks int64
	// ClickedLinks may count a link that has just ended.
	ClickedLinks int64
}

// OfTags returns the figures of some of a workspace's tags. It reads no link.
func (r *Reporter) OfTags(ctx context.Context, workspace string, tags []string) ([]TagFigures, error) {
	figures := make([]TagFigures, len(tags))
	return figures, fanout.Each(len(tags), parallelism, func(i int) error {
		totals, err := r.Store.ClickTotals(ctx, []Subject{OfTag(workspace, tags[i])})
		if err != nil {
			return err
		}
		figures[i].Clicks = totals[0].People
		figures[i].ClickedLinks, err = r.Store.CountPosted(ctx, link.NewTerm(workspace, link.ByClicked, tags[i]))
		return err
	})
}

// TagLinks describes the links that have a tag.
type TagLinks struct {
	// Clicked is how many of them a person has opened.
	Links, Clicked int64
	ImportedClicks int64
}

// TagLinks counts the links that have a tag.
func (r *Reporter) TagLinks(ctx context.Context, workspace, tag string) (t TagLinks, err error) {
	term := link.NewTerm(workspace, link.ByTag, tag)
	if t.Links, err = r.Store.CountTagged(ctx, term); err != nil {
		return t, err
	}
	if t.Clicked, err = r.Store.CountTagged(ctx, link.NewTerm(workspace, link.ByClicked, tag)); err != nil {
		return t, err
	}
	// The two may have been counted at different moments.
	t.Clicked = min(t.Clicked, t.Links)
	t.ImportedClicks, err = r.Store.SumImported(ctx, term)
	return t, err
}
