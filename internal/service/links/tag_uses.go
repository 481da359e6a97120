package links

import (
	"context"
	"slices"

	"ringlet/internal/link"
)

// Tags is told of tags before links get them, so that no acknowledged link's tag is missing from the list of tags.
type Tags interface {
	Note(ctx context.Context, workspace string, tags []string) error
}

// noteNewTags notes the tags of new links, which are of one workspace.
func (s *Service) noteNewTags(ctx context.Context, records []link.Record) error {
	var tags []string
	for i := range records {
		tags = append(tags, records[i].Tags...)
	}
	if len(tags) == 0 {
		return nil
	}
	return s.cfg.Tags.Note(ctx, records[0].Workspace, tags)
}

// noteGainedTags notes the tags under which next will be listed and old, which may be nil, is not.
func (s *Service) noteGainedTags(ctx context.Context, old, next *link.Record) error {
	gained := next.Tags
	if old != nil && old.ID == next.ID && old.Workspace == next.Workspace {
		gained = slices.DeleteFunc(slices.Clone(gained), func(tag string) bool { return slices.Contains(old.Tags, tag) })
	}
	if len(gained) == 0 {
		return nil
	}
	return s.cfg.Tags.Note(ctx, next.Workspace, gained)
}
