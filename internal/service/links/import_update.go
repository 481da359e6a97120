package links

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// A row may update the link that it names. Its destination is compared with the one that the row gave last time, and not
// only with the link's: so a file from before a retarget does not put the old destination back.

// Match is how a row of an import compares with the links that are there. Its fields are as in [wire.RowMatch].
type Match struct {
	Updated, Replaces, Stale, Outside, FormerKey bool
	Before                                       *wire.RowValues
	SameRef                                      []link.Record
	SameRefCount                                 int
	// fields are those that an update has changed.
	fields []string
}

// Wire returns the match as the API has it, given how that shows a link.
func (m *Match) Wire(show func(*link.Record) *wire.Link) wire.RowMatch {
	shown := wire.RowMatch{
		Updated: m.Updated, Replaces: m.Replaces, Before: m.Before, Stale: m.Stale, Outside: m.Outside, FormerKey: m.FormerKey,
		SameRefCount: m.SameRefCount,
	}
	for i := range m.SameRef {
		shown.SameRef = append(shown.SameRef, show(&m.SameRef[i]))
	}
	return shown
}

// rowHash is for [link.Record.RowURL] and [link.Record.RowKey]. It is never zero.
func rowHash(text string) uint64 { return xxhash.Sum64String(text) | 1 }

// updateExisting gives a result to each row that names a link, and says what to do with it.
func (s *Service) updateExisting(ctx context.Context, b *batch, dryRun bool) error {
	var rows []int
	for i := range b.drafts {
		if d := &b.drafts[i]; b.results[i].Err == nil && d.alias != "" && (d.imported.Existing != "" || len(d.imported.Update) > 0) {
			rows = append(rows, i)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if !dryRun {
		if err := s.cfg.Changes.AwaitRoom(ctx); err != nil {
			return err
		}
	}
	b.each(rows, func(i int) error {
		if len(b.drafts[i].imported.Update) > 0 {
			return s.syncRow(ctx, b, i, dryRun)
		}
		return s.updateRow(ctx, b, i, dryRun)
	})
	if !dryRun && b.caller.Job == (link.ID{}) {
		s.auditUpdates(ctx, b, rows)
	}
	return nil
}

// updateRow leaves a row without a result if it has no link here to update. It is then imported as any other.
func (s *Service) updateRow(ctx context.Context, b *batch, i int, dryRun bool) error {
	d, result := &b.drafts[i], &b.results[i]
	key := link.Key{Domain: d.record.Key.Domain, Code: d.alias}
	stored, err := s.cfg.Links.Get(ctx, key)
	if errors.Is(err, link.ErrNotFound) || err == nil && !d.mayUpdate(&stored, b.at) {
		return nil
	}
	if err != nil {
		return err
	}
	stored = s.Mended(stored)
	if d.imported.Existing == wire.ExistingKeep {
		*result = Result{Link: stored, Reused: true}
		return nil
	}
	edit := func(current *link.Record, now time.Time) (link.Record, error) {
		if current == nil || !d.mayUpdate(current, now) {
			return link.Record{}, link.Errorf(link.ErrConflict, "code: the link %q has just been deleted, or has left the campaign", key.Code)
		}
		return s.updatedByRow(ctx, current, d, result, now)
	}
	next, err := edit(&stored, b.at)
	if err != nil {
		return err
	}
	// The caller's own recent change is written again, in case a crash kept it from the other nodes.
	last := stored.LastChange()
	recent := stored.Edited && last.By.ID == b.caller.ID && last.Job == d.record.CreatedIn && b.at.Sub(last.ID.Time()) < rewriteWithin
	unchanged := !result.Updated && next.RowKey == stored.RowKey && next.ClicksUsed == stored.ClicksUsed
	if dryRun || unchanged && !recent {
		// An import of a link with a code of its own finishes what an interrupted one left undone.
		result.Reused = stored.Origin != link.Imported || result.Updated || stored.LongURL != d.record.LongURL
		return nil
	}
	w := write{key: key, read: s.cfg.Links.Get, edit: edit, by: b.caller.Actor(), job: d.record.CreatedIn, action: wire.LinkUpdated}
	result.Link, _, err = s.commit(ctx, w)
	result.Reused = true
	return err
}

// markOutsiders marks the rows whose codes are there already, but not in their campaign.
func (b *batch) markOutsiders() {
	for i := range b.results {
		d, result := &b.drafts[i], &b.results[i]
		if result.Err == nil && result.Reused && d.alias != "" && len(d.imported.Campaign) > 0 {
			result.Outside = !inCampaign(&result.Link, d.record.Workspace, d.imported.Campaign, b.at)
		}
	}
}

// mayUpdate reports whether a link belongs to the row's campaign. If the row names none, any link that a file has made does.
func (d *draft) mayUpdate(r *link.Record, now time.Time) bool {
	campaign := d.imported.Campaign
	return inCampaign(r, d.record.Workspace, campaign, now) && (len(campaign) > 0 || r.ImportKey != "")
}

func inCampaign(r *link.Record, workspace string, tags []string, now time.Time) bool {
	lacks := func(tag string) bool { return !slices.Contains(r.Tags, tag) }
	return r.Workspace == workspace && !r.Deleted && !r.Purged(now) && !slices.ContainsFunc(tags, lacks)
}

// updatedByRow returns a link with its row's destination and ref, and fills in the row's result.
func (s *Service) updatedByRow(ctx context.Context, current *link.Record, d *draft, result *Result, now time.Time) (link.Record, error) {
	row := &d.record
	if err := checkGuards(current, row); err != nil {
		return link.Record{}, err
	}
	known := d.imported.made(current)
	var edit Edit
	if row.Ref != "" && (current.Ref == "" || !known) {
		edit.Ref = &row.Ref
	}
	*result = Result{Match: Match{FormerKey: result.FormerKey}}
	if row.LongURL != current.LongURL {
		given, err := s.rowURL(ctx, current)
		if err != nil {
			return link.Record{}, err
		}
		result.Stale = given == rowHash(row.LongURL) || given == 0 && known
		if !result.Stale {
			edit.LongURL = &row.LongURL
		}
	}
	next, err := s.edited(*current, &edit, now)
	if err != nil {
		return next, err
	}
	if link.SameContent(current, &next) {
		next = *current
	} else {
		result.Updated = true
		result.Replaces = next.LongURL != current.LongURL || current.Ref != ""
		result.Before = &wire.RowValues{LongURL: current.LongURL, Ref: current.Ref}
		result.fields = link.ChangedFields(current, &next)
	}
	next.ClicksUsed = max(next.ClicksUsed, row.ClicksUsed-next.LaterClicksUsed)
	next.RowURL = rowHash(row.LongURL)
	if d.imported.Key != "" && storedKey(d.imported.Key) != current.ImportKey {
		next.RowKey = rowHash(d.imported.Key)
	}
	result.Link = next
	return next, nil
}

// made reports whether a row with this key has made a link, or was the last to update it.
func (im *Imported) made(r *link.Record) bool {
	if im.Key == "" {
		return false
	}
	isOwn := func(key string) bool { return storedKey(key) == r.ImportKey }
	return isOwn(im.Key) || slices.ContainsFunc(im.FormerKeys, isOwn) || rowHash(im.Key) == r.RowKey
}

// rowURL returns a link's RowURL. If that was not recorded, it is of the destination that the link was made with, or else zero.
func (s *Service) rowURL(ctx context.Context, r *link.Record) (uint64, error) {
	switch {
	case r.RowURL != 0:
		return r.RowURL, nil
	case !r.Edited:
		return rowHash(r.LongURL), nil
	}
	first, err := s.cfg.Versions.Versions(ctx, r.Key, r.ID, link.FirstRevision+1, 1)
	if len(first) == 0 {
		return 0, err
	}
	return rowHash(first[0].LongURL), nil
}

// auditUpdates records the links that rows have updated, as one event. It ignores a failure: the log tries again by itself.
func (s *Service) auditUpdates(ctx context.Context, b *batch, rows []int) {
	var page EditedPage
	target := "imported links"
	for _, i := range rows {
		result := &b.results[i]
		if !result.Updated {
			continue
		}
		page.Outcomes = append(page.Outcomes, Outcome{Changed: true, Err: result.Err, Fields: result.fields})
		if campaign := b.drafts[i].imported.Campaign; len(campaign) > 0 {
			target = campaign[0]
		}
	}
	_ = s.auditPage(ctx, b.caller.Event(wire.TagUpdated, target), page)
}
