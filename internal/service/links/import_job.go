package links

import (
	"context"
	"errors"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Journal lists the links that one batch of an import job may change, for [Service.Undo].
type Journal interface {
	Job() link.ID
	// Note adds links to the list. It is called before they are written, so that no crash leaves one out.
	Note(ctx context.Context, links []link.Posting) error
	// Drop takes off those that have turned out to be unchanged.
	Drop(ctx context.Context, unchanged []link.Key)
}

// ImportInJob is [Service.Import] for rows that belong to an import job.
func (s *Service) ImportInJob(ctx context.Context, caller *access.Principal, rows []Request, journal Journal) ([]Result, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	keys := make([]link.Key, len(rows))
	var named []link.Posting
	for i := range rows {
		rows[i].Imported.journal = journal
		if key, err := s.key(caller, access.Write, Name{Domain: rows[i].Domain, Code: rows[i].Alias}); err == nil {
			keys[i] = key
			named = append(named, link.Posting{Key: key})
		}
	}
	if err := journal.Note(ctx, named); err != nil {
		return nil, err
	}
	results, err := s.Import(ctx, caller, rows, false)
	if err != nil {
		return nil, err
	}
	journal.Drop(ctx, unchangedKeys(keys, results))
	return results, nil
}

// unchangedKeys returns those of the rows' keys under which no row has changed anything.
func unchangedKeys(keys []link.Key, results []Result) (unchanged []link.Key) {
	changed := map[link.Key]bool{}
	for i, key := range keys {
		changed[key] = changed[key] || results[i].Changed() || results[i].Uncertain()
	}
	for key, isChanged := range changed {
		if !isChanged {
			unchanged = append(unchanged, key)
		}
	}
	return unchanged
}

// Changed reports whether a row has made or updated its link.
func (r *Result) Changed() bool { return r.Err == nil && (!r.Reused || r.Updated) }

// Uncertain reports whether a row has failed in a way that may have left its link written.
func (r *Result) Uncertain() bool {
	_, refused := errors.AsType[*link.Error](r.Err)
	return r.Err != nil && !refused || errors.Is(r.Err, link.ErrUnavailable)
}

// noteGenerated lists links in the journal of their import job, if they have one.
func (b *batch) noteGenerated(ctx context.Context, records []link.Record) error {
	imported := b.requests[0].Imported
	if imported == nil || imported.journal == nil {
		return nil
	}
	postings := make([]link.Posting, len(records))
	for i := range records {
		postings[i] = link.Posting{ID: records[i].ID, Key: records[i].Key}
	}
	return imported.journal.Note(ctx, postings)
}
