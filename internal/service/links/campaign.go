package links

import (
	"context"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	// A campaign's settings are those of its campaignSample newest links, which are looked for among campaignPostings.
	campaignSample, campaignPostings = 20, 200
	// sameExpiry is how far apart the expiries of links may be that were made with one TTL.
	sameExpiry = time.Hour
	// compactLength is that of a code in the style [idgen.Compact].
	compactLength = 7
)

// CampaignSettings returns what files have made a campaign's links with, or [link.ErrNotFound] if no link has all its tags.
// They are read from the links, so they follow an edit by tag. A caller who may only write sees them in each new link anyway.
func (s *Service) CampaignSettings(ctx context.Context, caller *access.Principal, tags []string) (*wire.CampaignSettings, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	tags, err := link.CleanTags(tags)
	if err != nil {
		return nil, err
	}
	isMember := func(r *link.Record) bool { return inCampaign(r, caller.Workspace, tags, s.cfg.Now()) }
	for _, tag := range tags {
		sample, err := s.newestPosted(ctx, link.NewTerm(caller.Workspace, link.ByTag, tag), campaignSample, campaignPostings, isMember)
		if err != nil {
			return nil, err
		}
		if len(sample) > 0 {
			return s.settingsOf(slices.DeleteFunc(sample, func(r link.Record) bool { return r.ImportKey == "" })), nil
		}
	}
	return nil, link.Errorf(link.ErrNotFound, "no link has these tags")
}

// settingsOf leaves out what the server would do anyway, so that a repeated import sends the same rows as the first.
func (s *Service) settingsOf(sample []link.Record) *wire.CampaignSettings {
	settings := &wire.CampaignSettings{}
	if len(sample) == 0 {
		return settings
	}
	newest := &sample[0]
	if domain := s.cfg.Domains.ByID(newest.Key.Domain); domain.ID != link.DefaultDomain && !domain.Removed {
		settings.Domain = domain.Name
	}
	style := idgen.Snowflake
	if len(newest.Key.Code) == compactLength {
		style = idgen.Compact
	}
	if style != s.cfg.Style {
		settings.Style = string(style)
	}
	if !slices.ContainsFunc(sample, func(r link.Record) bool { return r.MaxClicks != newest.MaxClicks }) {
		settings.MaxClicks = newest.MaxClicks
	}

	var byDefault time.Time
	if s.cfg.DefaultTTL != 0 {
		byDefault = newest.ID.Time().Add(s.cfg.DefaultTTL)
	}
	differs := func(r link.Record) bool { return r.ExpiresAt.Sub(newest.ExpiresAt).Abs() > sameExpiry }
	switch {
	case slices.ContainsFunc(sample, differs), newest.ExpiresAt.Sub(byDefault).Abs() < time.Minute:
	case newest.ExpiresAt.IsZero():
		settings.ExpiresAt = wire.Null[wire.Time]()
	default:
		settings.ExpiresAt = wire.At(newest.ExpiresAt)
	}
	return settings
}
