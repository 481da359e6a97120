// Package stats shows a workspace the clicks of its links and tags, and who clicked.
package stats

import (
	"context"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/links"
)

// Service is safe for concurrent use.
type Service struct {
	Links   *links.Service
	Clicks  *clicks.Reporter
	Index   Index
	Domains *domains.Set
}

// Total returns the clicks of all time for a link that the caller has been given.
func (s *Service) Total(ctx context.Context, caller *access.Principal, r *link.Record) (clicks.Total, error) {
	if err := caller.Require(access.Read); err != nil {
		return clicks.Total{}, err
	}
	totals, err := s.Clicks.Totals(ctx, []link.Record{*r})
	if err != nil {
		return clicks.Total{}, err
	}
	return totals[0], nil
}

// OfLink returns the clicks of one link.
func (s *Service) OfLink(ctx context.Context, caller *access.Principal, name links.Name, period Period) (*wire.Stats, error) {
	record, err := s.Links.Get(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	stats, err := s.report(ctx, clicks.OfLink(record.ID), period)
	if err != nil {
		return nil, err
	}
	stats.ImportedClicks = &record.ImportedClicks
	return &stats.Stats, s.nameURLs(ctx, caller, stats, &record)
}

// OfTag returns the clicks of all links with a tag.
func (s *Service) OfTag(ctx context.Context, caller *access.Principal, tag string, period Period) (*wire.Stats, error) {
	if err := caller.Require(access.Read); err != nil {
		return nil, err
	}
	tag = strings.TrimSpace(tag)
	stats, err := s.report(ctx, clicks.OfTag(caller.Workspace, tag), period)
	if err != nil {
		return nil, err
	}
	tagged, err := s.Clicks.TagLinks(ctx, caller.Workspace, tag)
	if err != nil {
		return nil, err
	}
	stats.Links = &tagged.Links
	stats.ClickedLinks = &tagged.Clicked
	stats.ImportedClicks = &tagged.ImportedClicks
	return &stats.Stats, s.namePages(ctx, caller, stats)
}

func (s *Service) report(ctx context.Context, subject clicks.Subject, period Period) (*clicks.Report, error) {
	query, err := period.query()
	if err != nil {
		return nil, err
	}
	stats, err := s.Clicks.Report(ctx, subject, query)
	if err != nil {
		return nil, err
	}
	stats.Unit, stats.TZ = period.Unit, period.TZ
	return stats, nil
}

// Period picks clicks as a caller writes it. From and To are RFC 3339 times, or dates in the zone TZ. Unit is hour or day.
type Period struct {
	From, To, Unit, TZ string
}

func (p Period) query() (q clicks.Query, err error) {
	q.Hourly = p.Unit == "hour"
	q.From, q.To, q.Zone, err = link.ParsePeriod(p.From, p.To, p.TZ)
	return q, err
}
