package links

import (
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// Show returns a record as the API and webhooks show it, without its clicks. It applies no mend.
func (s *Service) Show(r *link.Record) *wire.Link {
	blocks := s.cfg.Env.Blocks
	shown := &wire.Link{
		Code: r.Key.Code, ShortURL: s.cfg.Domains.ShortURL(r.Key), LongURL: r.LongURL, Domain: s.cfg.Domains.ByID(r.Key.Domain).Name,
		State: s.State(r), Title: r.Title, Tags: r.Tags, Ref: r.Ref, CreatedAt: r.ID.Time().Truncate(time.Millisecond),
		Redirect: r.Redirect, Disabled: r.Disabled, Settings: r.Wire(), HasPassword: r.Password != "", ImportedClicks: r.ImportedClicks,
		Workspace: r.Workspace, ETag: r.ETag(), FallbackBlocked: r.FallbackURL != "" && blocks(r.FallbackURL),
	}
	if !r.ExpiresAt.IsZero() {
		shown.ExpiresAt = new(r.ExpiresAt)
	}
	if r.CreatedBy != (wire.Actor{}) {
		shown.CreatedBy = new(r.CreatedBy)
	}
	if r.MaxClicks != 0 {
		shown.ClicksUsed = new(r.UsedClicks())
	}
	for url := range r.RoutedURLs() {
		if blocks(url) && !slices.Contains(shown.BlockedURLs, url) {
			shown.BlockedURLs = append(shown.BlockedURLs, url)
		}
	}
	showLastChange(shown, r)
	return shown
}

func showLastChange(shown *wire.Link, r *link.Record) {
	if last := r.LastChange(); last.By != (wire.Actor{}) {
		shown.UpdatedBy = &last.By
		shown.UpdatedAt = new(last.ID.Time().Truncate(time.Millisecond))
	}
}
