package links

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	maxImportKeyBytes = 200
	maxFormerKeys     = 4
)

// Imported is what a row of an import has beyond a create.
type Imported struct {
	// Key names a row without a code: the same key always gives the same link.
	Key       string
	CreatedAt time.Time
	Disabled  bool
	Clicks    int64
	// ClicksUsed is left out of the hash of a row without it, which must stay as earlier releases made it.
	ClicksUsed int64 `json:",omitzero"`

	// These are as in [wire.ImportRow]. They make no difference to a new link, and so none to a row's hash.
	Campaign   []string      `json:"-"`
	Existing   wire.Existing `json:"-"`
	FormerKeys []string      `json:"-"`
	FormerRef  string        `json:"-"`
	Update     []string      `json:"-"`
	ETag       string        `json:"-"`

	// journal is nil unless the row belongs to an import job.
	journal Journal
}

func (im *Imported) apply(d *draft, on basis) error {
	d.record.Disabled = im.Disabled
	d.record.ImportedClicks = im.Clicks
	d.record.ClicksUsed = im.ClicksUsed
	if !im.CreatedAt.IsZero() {
		d.record.ImportedAt = on.at.UTC()
	}
	if im.journal != nil {
		d.record.CreatedIn = im.journal.Job()
	}
	if err := im.checkUpdate(); err != nil {
		return err
	}
	switch {
	case im.Clicks < 0:
		return link.Invalidf("importedClicks: must not be negative")
	case im.ClicksUsed < 0 || im.ClicksUsed > link.HighestMaxClicks:
		return link.Invalidf("clicksUsed: must be from 0 to 1,000,000,000")
	case !im.CreatedAt.IsZero() && (im.CreatedAt.Unix() < 0 || im.CreatedAt.After(on.at.Add(48*time.Hour))):
		return link.Invalidf("createdAt: %s is before 1970 or in the future; correct it or leave it out", im.CreatedAt.Format(time.RFC3339))
	case im.Existing != "" && im.Existing != wire.ExistingUpdate && im.Existing != wire.ExistingKeep:
		return link.Invalidf("existing: %.40q is neither update nor keep", im.Existing)
	case len(im.FormerKeys) > maxFormerKeys:
		return link.Invalidf("formerKeys: there are more than the limit of %d", maxFormerKeys)
	case d.alias != "":
		return link.CheckImportedCode(d.alias)
	case im.Key == "" || len(im.Key) > maxImportKeyBytes:
		return link.Invalidf("key: a row without a code needs a key of up to %d bytes, by which a second run knows it", maxImportKeyBytes)
	}
	d.record.ImportKey = storedKey(im.Key)
	d.record.RowURL = rowHash(d.record.LongURL)
	return nil
}

// storedKey returns a row's key as [link.Record.ImportKey] has it.
func storedKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return string(sum[:16])
}

// Import makes a link for each row, unless it is there already, which the
// result's Reused says. It changes a link only if its row asks for that. A dry run only looks.
func (s *Service) Import(ctx context.Context, caller *access.Principal, rows []Request, dryRun bool) ([]Result, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	b, err := s.newImportBatch(ctx, caller, rows)
	if err != nil {
		return nil, err
	}
	if err := s.updateExisting(ctx, b, dryRun); err != nil {
		return nil, err
	}
	if dryRun {
		err := s.dryRun(ctx, b)
		if err == nil {
			err = s.matchNewRows(ctx, b)
		}
		b.refuseOpenLinks()
		b.markOutsiders()
		return s.shownResults(ctx, b), err
	}
	// Rows with a key are made under an idempotency key of their own, so that a crash
	// between a link and its index entry cannot make a second link. Bad rows stay out
	// of it, since a later run may find them good.
	var coded, keyed []int
	for i := range rows {
		switch {
		case b.results[i].Err != nil, b.results[i].Reused:
		case rows[i].Alias != "":
			coded = append(coded, i)
		default:
			keyed = append(keyed, i)
		}
	}
	if len(coded) > 0 && len(keyed) > 0 {
		if err := s.checkQuota(ctx, b, len(coded)+len(keyed)); err != nil {
			return nil, err
		}
	}
	retry, err := importIdempotency(rows, keyed)
	if err != nil {
		return nil, err
	}
	if caller.Job != (link.ID{}) {
		// A job has plans of its own, since an earlier one's links may have been undone.
		retry.Key += " " + caller.Job.String()
	}
	err = s.importRows(ctx, b, coded, nil)
	if err == nil {
		err = s.importRows(ctx, b, keyed, retry)
	}
	if err == nil {
		err = s.importUndone(ctx, b, keyed, retry)
	}
	s.auditBatch(ctx, caller, wire.BatchImported, b.results)
	if err != nil {
		return nil, err
	}
	b.creditJob()
	b.refuseOpenLinks()
	b.markOutsiders()
	return s.shownResults(ctx, b), nil
}

// creditJob gives a job that repeats a batch the results that it had the first time.
func (b *batch) creditJob() {
	job := b.caller.Job
	if job == (link.ID{}) {
		return
	}
	for i := range b.results {
		switch result := &b.results[i]; {
		case result.Err != nil:
		case result.Link.Creation().Job == job:
			result.Reused = false
		case result.Link.LastChange().Job == job:
			result.Updated = true
		}
	}
}

// importRows creates some of an import's rows, and fills in their results.
func (s *Service) importRows(ctx context.Context, b *batch, rows []int, retry *Idempotency) error {
	if len(rows) == 0 {
		return nil
	}
	reqs := make([]Request, len(rows))
	for n, i := range rows {
		reqs[n] = b.requests[i]
	}
	made, err := s.create(ctx, b.caller, reqs, retry)
	if err != nil {
		return err
	}
	for n, result := range made.results {
		b.results[rows[n]] = result
	}
	return nil
}

// undoneError is for a row whose plan is an earlier import's, which a job has undone.
type undoneError struct{ by link.ID }

func (undoneError) Error() string { return "the row's link was undone" }

// importUndone makes the links of such rows again. Their new plan is named after the undo, so that every attempt finds it.
func (s *Service) importUndone(ctx context.Context, b *batch, rows []int, retry *Idempotency) error {
	var again []int
	next := *retry
	for _, i := range rows {
		if undone, ok := errors.AsType[undoneError](b.results[i].Err); ok {
			again = append(again, i)
			next.Key = fmt.Sprintf("%x", claimName(next.Key, strconv.Itoa(i), undone.by.String()))
		}
	}
	if len(again) == 0 {
		return nil
	}
	if err := s.importRows(ctx, b, again, &next); err != nil {
		return err
	}
	return s.importUndone(ctx, b, again, &next)
}

// insertImported stores the imported rows whose codes are free, all in one write,
// and returns the other requests. A failure is left for each of those to meet again.
func (s *Service) insertImported(ctx context.Context, b *batch, requests []int) (rest []int) {
	if len(requests) == 0 || b.drafts[requests[0]].imported == nil {
		return requests
	}
	records := make([]link.Record, len(requests))
	for n, i := range requests {
		records[n] = b.record(i)
		records[n].Revision = link.NextRevision(0, s.cfg.Now())
		records[n].Token = rand.Uint64()
	}
	for n, err := range s.commitNew(ctx, s.cfg.Bulk.Insert, records, b.storedBefore) {
		if err != nil {
			rest = append(rest, requests[n])
			continue
		}
		b.results[requests[n]].Link = records[n]
	}
	return rest
}

// claimImported stores a row that has a code, and reports whether it was there.
func (s *Service) claimImported(ctx context.Context, want *link.Record) (stored link.Record, there bool, err error) {
	take := func(current *link.Record, _ time.Time) (link.Record, error) {
		if isFree(current, want.Workspace) {
			there = false
			return *want, nil
		}
		there = current.ID != want.ID
		// Writing the record again finishes whatever an interrupted run left undone.
		next := *current
		next.Origin = cmp.Or(next.Origin, link.Imported)
		return next, checkSame(current, want)
	}
	stored, _, err = s.commit(ctx, write{key: want.Key, read: s.cfg.Links.Probe, edit: take})
	return stored, there, err
}

// isFree reports whether an import may take the code of a record, which is nil if there is none.
func isFree(r *link.Record, workspace string) bool {
	return r == nil || r.Undone && r.Workspace == workspace
}

// keepImported lets the links that an import has found overrule an earlier attempt's
// plan. Only a link of that plan which is still as it was made is written again, to
// finish what the attempt may have left undone.
func (b *batch) keepImported() {
	for i, found := range b.found {
		if found == nil || found.ImportKey == "" {
			continue
		}
		asPlanned := b.steps[i].action == generate && b.steps[i].id == found.ID && found.Revision == link.FirstRevision
		if !asPlanned {
			b.steps[i] = step{reuse, found.Key.Code, found.ID}
			b.results[i] = Result{Link: *found, Err: checkKept(found, b.caller.Workspace)}
		}
	}
}

// checkKept refuses a row whose link the importing workspace no longer has.
func checkKept(found *link.Record, workspace string) error {
	if found.Workspace != workspace {
		return link.Errorf(link.ErrConflict,
			"this row's link, %s, was moved to another workspace; import the file there, or change the row or its tag for a new link",
			found.Key.Code)
	}
	if found.Undone {
		return undoneError{by: found.LastChange().Job}
	}
	if found.Deleted {
		return link.Errorf(link.ErrConflict,
			"this row's link, %s, was deleted here, and an import does not bring that back; change the row or its tag for a new link",
			found.Key.Code)
	}
	return nil
}

func checkSame(current, want *link.Record) error {
	switch {
	case current.Workspace != want.Workspace:
		return link.Errorf(link.ErrConflict, "code: %q is taken; import it to another domain, or give it another code", want.Key.Code)
	case current.Deleted:
		return link.Errorf(link.ErrConflict,
			"code: %q belongs to a link that was deleted here, and an import does not bring that back", want.Key.Code)
	case current.LongURL != want.LongURL:
		taken := fmt.Sprintf("code: %q is taken by a different link", want.Key.Code)
		const advice = "; edit that link, or give this row another code"
		detail := fmt.Sprintf("%s, to %.200s%s", taken, current.LongURL, advice)
		return &link.Error{Kind: link.ErrConflict, Detail: detail, Redacted: taken + advice}
	}
	return nil
}

// dryRun gives each good row the result that an import would.
func (s *Service) dryRun(ctx context.Context, b *batch) error {
	err := fanout.Each(len(b.drafts), parallelism, func(i int) error {
		if b.results[i].Err != nil || b.results[i].Reused {
			return nil //nolint:nilerr // the error is the row's, not the run's
		}
		return s.dryRunRow(ctx, &b.drafts[i], &b.results[i], b.at)
	})
	earlier := map[link.Key]*link.Record{}
	for i := range b.results {
		result := &b.results[i]
		key := result.Link.Key
		switch {
		case result.Err != nil || result.Reused || key.Code == "":
		case earlier[key] != nil:
			result.Reused = true
			result.Err = checkSame(earlier[key], &result.Link)
		default:
			earlier[key] = &result.Link
		}
	}
	return err
}

func (s *Service) dryRunRow(ctx context.Context, d *draft, result *Result, now time.Time) error {
	result.Link = d.record
	result.Link.Key.Code = d.alias
	result.Link.ID = s.newID(d.imported.CreatedAt)
	if term, keyed := sharedTerm(&d.record); keyed {
		found, err := s.findShared(ctx, term, &d.record)
		if found != nil {
			*result = Result{Link: *found, Reused: true, Err: checkKept(found, d.record.Workspace)}
		}
		return err
	}
	stored, err := s.cfg.Links.Get(ctx, result.Link.Key)
	if errors.Is(err, link.ErrNotFound) || err == nil && (stored.Purged(now) || isFree(&stored, d.record.Workspace)) {
		return nil
	}
	if err != nil {
		return err
	}
	result.Err = checkSame(&stored, &result.Link)
	if result.Err == nil {
		*result = Result{Link: stored, Reused: true}
	}
	return nil
}
