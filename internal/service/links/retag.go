package links

import (
	"context"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Retag gives one page of a tag's links another tag in its place, or none if that is empty.
func (s *Service) Retag(ctx context.Context, caller *access.Principal, p TagPage, to string) (EditedPage, error) {
	if err := caller.Require(access.Write); err != nil {
		return EditedPage{}, err
	}
	if err := caller.Require(access.Read); err != nil {
		return EditedPage{}, err
	}
	var replacement []string
	event := caller.Event(wire.TagUpdated, p.Tag)
	event.Detail = "removed from its links"
	if to != "" {
		replacement = []string{to}
		event.Detail = "renamed to " + to
	}
	done, err := s.editPage(ctx, caller, p, wire.LinkUpdated, func(current *link.Record, now time.Time) (link.Record, error) {
		at := slices.Index(current.Tags, p.Tag)
		if at < 0 {
			return link.Record{}, errUnchanged
		}
		return s.edited(*current, &Edit{Tags: new(slices.Concat(current.Tags[:at], replacement, current.Tags[at+1:]))}, now)
	})
	if err != nil {
		return done, err
	}
	return done, s.auditPage(ctx, event, done)
}
