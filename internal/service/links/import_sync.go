package links

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// A row with [Imported.Update] brings the link that an earlier import made up to date with its source, unless that was edited here.

// errFree is for a row whose code has no link. It is then imported as any other.
var errFree = errors.New("the code is free")

func isUpdatable(field string) bool {
	own := []string{"longUrl", "title", "tags", "ref", "expiresAt", "redirect", "disabled", "importedClicks", "clicksUsed"}
	isSetting := func(s link.Setting) bool { return s.Name == field && !s.Secret }
	return slices.Contains(own, field) || slices.ContainsFunc(link.AllSettings(), isSetting)
}

func (im *Imported) checkUpdate() error {
	if len(im.Update) > 0 && im.Existing != "" {
		return link.Invalidf("update and existing are both given; keep one")
	}
	for _, field := range im.Update {
		if !isUpdatable(field) {
			return link.Invalidf("update: %.40q is not a field that an import can update", field)
		}
	}
	return nil
}

func (im *Imported) updates(field string) bool { return slices.Contains(im.Update, field) }

// syncRow leaves a row without a result if its code is free.
func (s *Service) syncRow(ctx context.Context, b *batch, i int, dryRun bool) error {
	d := &b.drafts[i]
	job := d.record.CreatedIn
	result := Result{Reused: true}
	w := write{key: link.Key{Domain: d.record.Key.Domain, Code: d.alias}, read: s.cfg.Links.Get}
	w.by, w.job, w.action = b.caller.Actor(), job, wire.LinkUpdated
	w.edit = func(current *link.Record, now time.Time) (_ link.Record, err error) {
		if isFree(current, d.record.Workspace) || current.Purged(now) {
			return link.Record{}, errFree
		}
		if result.Link, err = s.synced(ctx, current, d, now); err != nil {
			return link.Record{}, err
		}
		result.fields = link.ChangedFields(current, &result.Link)
		result.Updated = result.fields != nil
		if result.Updated {
			return result.Link, nil
		}
		result.Link = *current
		if job != (link.ID{}) && current.LastChange().Job == job {
			return *current, nil // written again, in case a crash kept it from the other nodes
		}
		return link.Record{}, errUnchanged
	}
	var err error
	if dryRun {
		err = s.tryWrite(ctx, w, b.at)
	} else {
		var stored link.Record
		if stored, _, err = s.commit(ctx, w); err == nil {
			result.Link = stored
		}
	}
	switch {
	case errors.Is(err, errFree):
	case err == nil, errors.Is(err, errUnchanged):
		b.results[i] = result
	default:
		return err
	}
	return nil
}

// tryWrite calls a write's editor, and stores nothing.
func (s *Service) tryWrite(ctx context.Context, w write, now time.Time) error {
	stored, err := w.read(ctx, w.key)
	switch {
	case errors.Is(err, link.ErrNotFound):
		_, err = w.edit(nil, now)
	case err == nil:
		_, err = w.edit(new(s.Mended(stored)), now)
	}
	return err
}

// left is the error of a row whose link stays as it is.
func left(why string) error {
	return &link.Error{Kind: link.ErrConflict, Reason: wire.ReasonLeft, Detail: why}
}

// synced returns a link as its row has it.
func (s *Service) synced(ctx context.Context, current *link.Record, d *draft, now time.Time) (link.Record, error) {
	if err := s.checkUntouched(ctx, current, d); err != nil {
		return link.Record{}, err
	}
	next, err := s.edited(*current, d.editOf(current), now)
	if err != nil {
		return next, err
	}
	if !knownImported(current, d) && losesAny(current, &next) {
		return next, left("an earlier release did not record whether it was imported or made here; edit it yourself")
	}
	d.takeTotals(&next)
	if next.ImportedClicks != current.ImportedClicks || next.LaterClicksUsed != current.LaterClicksUsed {
		own, err := s.hadETag(ctx, current, d.imported.ETag)
		if err != nil {
			return next, err
		}
		if own {
			copyImportState(&next, current)
		}
	}
	next.Origin = link.Imported
	next.SourceHash = next.ContentHash()
	return next, nil
}

// checkUntouched refuses a link unless it is as an import has left it.
func (s *Service) checkUntouched(ctx context.Context, current *link.Record, d *draft) error {
	row := d.record
	row.Key = current.Key
	madeHere := current.Origin == link.Chosen || current.Origin == link.Generated || current.Revision == link.FirstRevision
	switch {
	case current.Workspace != row.Workspace:
		return checkSame(current, &row)
	case current.Deleted:
		return left("it was deleted here")
	case madeHere && current.LongURL != row.LongURL:
		return checkSame(current, &row)
	case madeHere:
		return left("it was made here")
	case current.LongURL != row.LongURL && isOtherLink(current, d):
		return left("it was imported from another link, which was made on " + current.ID.Time().Format(time.DateOnly))
	}
	imported, err := s.importedHash(ctx, current)
	if err == nil && imported != current.ContentHash() {
		return left("it was edited here")
	}
	return err
}

// isOtherLink tells two sources' links with one code apart by when they were made. Two readings of one time may differ in their zones.
func isOtherLink(current *link.Record, d *draft) bool {
	made := d.imported.CreatedAt
	return !current.ImportedAt.IsZero() && !made.IsZero() && made.Sub(current.ID.Time()).Abs() > 48*time.Hour
}

// importedHash returns the [link.Record.ContentHash] that an import last gave a link, or zero if that is not known.
func (s *Service) importedHash(ctx context.Context, r *link.Record) (uint64, error) {
	switch {
	case r.SourceHash != 0:
		return r.SourceHash, nil
	case !r.Edited:
		return r.ContentHash(), nil
	}
	first, err := s.cfg.Versions.Versions(ctx, r.Key, r.ID, link.FirstRevision+1, 1)
	if len(first) == 0 {
		return 0, err
	}
	return first[0].ContentHash(), nil
}

// knownImported is false for a link that may as well be an alias, since release 5178fff recorded neither origin nor author.
func knownImported(r *link.Record, d *draft) bool {
	if r.Origin == link.Imported && r.CreatedBy != (wire.Actor{}) {
		return true
	}
	unmarked := *r
	unmarked.Origin = 0 // an import marks any link that has its row's code and destination
	mayBeAlias := link.PossibleAlias(r.Key.Code) && unmarked.IsAlias(func(string) bool { return false })
	return !mayBeAlias || r.SourceHash != 0 || r.ID.Time().Equal(d.imported.CreatedAt)
}

// losesAny reports whether an update does more than fill in what a link lacks.
func losesAny(current, next *link.Record) bool {
	isSet := link.ChangedFields(&link.Record{Workspace: current.Workspace, Redirect: http.StatusFound}, current)
	return slices.ContainsFunc(link.ChangedFields(current, next), func(field string) bool { return slices.Contains(isSet, field) })
}

// editOf returns the edit that gives a link those fields of the row that it is to take. Tags that are not among them are added.
func (d *draft) editOf(current *link.Record) *Edit {
	row, im := &d.record, d.imported
	settings := link.DiffSettings(current.Settings, row.Settings)
	edit := &Edit{Settings: settings.Only(im.Update), Tags: &row.Tags, mayBePast: true}
	if !im.updates("tags") {
		added := slices.DeleteFunc(slices.Clone(row.Tags), func(tag string) bool { return slices.Contains(current.Tags, tag) })
		edit.Tags = new(slices.Concat(current.Tags, added))
	}
	if im.updates("longUrl") {
		edit.LongURL = &row.LongURL
	}
	if im.updates("title") {
		edit.Title = &row.Title
	}
	if im.updates("ref") {
		edit.Ref = &row.Ref
	}
	if im.updates("redirect") {
		edit.Redirect = &row.Redirect
	}
	if im.updates("disabled") {
		edit.Disabled = &row.Disabled
	}
	if im.updates("expiresAt") && !row.ExpiresAt.Equal(current.ExpiresAt) {
		edit.Expiry = &Expiry{At: row.ExpiresAt}
	}
	return edit
}

// takeTotals sets the source's totals, which are kept apart from what is counted here. Clicks that were used stay used.
func (d *draft) takeTotals(r *link.Record) {
	row, im := &d.record, d.imported
	used := r.UsedClicks()
	switch {
	case r.MaxClicks == 0:
	case im.updates("clicksUsed"):
		used = max(used, row.ClicksUsed)
	case im.updates("importedClicks") && !im.updates("maxClicks") && used == r.ImportedClicks:
		// The row says nothing of the limit, which a fuller file has tied to the total.
		used = max(used, min(row.ImportedClicks, link.HighestMaxClicks))
	}
	r.LaterClicksUsed = used - r.ClicksUsed
	if im.updates("importedClicks") {
		r.ImportedClicks = row.ImportedClicks
	}
}

// hadETag reports whether a link has or had an ETag, which shows that a row is from this server's own export.
func (s *Service) hadETag(ctx context.Context, r *link.Record, etag string) (bool, error) {
	if etag == "" {
		return false, nil
	}
	for step, err := range s.allSteps(ctx, r) {
		if err != nil || step.After != nil && step.After.ETag() == etag {
			return err == nil, err
		}
	}
	return false, nil
}

// copyImportState copies the fields that only an import's update changes.
func copyImportState(to, from *link.Record) {
	to.ImportedClicks = from.ImportedClicks
	to.LaterClicksUsed = from.LaterClicksUsed
	to.SourceHash = from.SourceHash
}
