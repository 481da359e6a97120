package links

import (
	"context"
	"math"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// PlanMend checks an edit by tag, and returns it as a mend that lacks only its job.
func (s *Service) PlanMend(ctx context.Context, caller *access.Principal, e TagEdit) (mend Mend, err error) {
	if err := s.checkTagEdit(caller, &e); err != nil {
		return Mend{}, err
	}
	mend = Mend{Workspace: caller.Workspace, Tag: e.Tag, By: caller.Actor()}
	mend.Change = wire.TagChange{LongURL: e.LongURL, ReplacePrefix: e.Prefix, Disabled: e.Disabled}
	if e.Expiry != nil {
		mend.Change.ExpiresAt = wire.Null[wire.Time]()
		// It was checked above. A time to live becomes one time for all links.
		if at, _ := e.Expiry.Resolve(s.cfg.Now()); !at.IsZero() {
			mend.Change.ExpiresAt = wire.At(at)
		}
	}
	mend.Number, err = s.cfg.Mends.nextNumber(ctx)
	return mend, err
}

// mendedBy returns a link after a mend.
func (s *Service) mendedBy(m *Mend, current *link.Record, now time.Time) (link.Record, error) {
	e := TagEdit{Edit: Edit{LongURL: m.Change.LongURL, Disabled: m.Change.Disabled, mayBePast: true}, Prefix: m.Change.ReplacePrefix}
	if expiry := m.Change.ExpiresAt; expiry.Given {
		at, _ := expiry.Value.Parse() // null gives the zero time, which is never
		e.Expiry = &Expiry{At: at}
	}
	return s.editedByTag(current, &e, now)
}

// mendWrite returns the write by which a mend becomes part of a link that its job has not reached.
func (s *Service) mendWrite(m *Mend, key link.Key) write {
	edit := func(current *link.Record, now time.Time) (link.Record, error) {
		if current == nil || current.Workspace != m.Workspace || !m.covers(current.Tags, current.MendMark()) {
			return link.Record{}, errUnchanged
		}
		return s.mendedBy(m, current, now)
	}
	return write{key: key, read: s.cfg.Links.Get, edit: edit, by: m.By, job: m.Job, action: wire.LinkUpdated, mend: m, early: true}
}

// applyMends returns a link after the mends that cover it and have a number below one, and the first of them that changes it, or nil.
func (s *Service) applyMends(set mendSet, r link.Record, mark, below int64) (_ link.Record, first *Mend) {
	for _, m := range set[r.Workspace] {
		if m.Number >= below || r.Deleted || !m.covers(r.Tags, mark) {
			continue
		}
		next, err := s.mendedBy(m, &r, s.cfg.Now())
		// A link that cannot take a mend stays as it is, and the job reports it.
		if err != nil || link.SameContent(&r, &next) {
			continue
		}
		next.SetChange(r.LastChange())
		next.AfterMend = m.Number
		next.PendingJob = m.Job
		r = next
		if first == nil {
			first = m
		}
	}
	return r, first
}

// Mended returns a link as its visitors meet it: with the mends that have not yet been written to it.
func (s *Service) Mended(r link.Record) link.Record {
	set := s.cfg.Mends.current()
	if len(set) == 0 {
		return r
	}
	r, _ = s.applyMends(set, r, r.MendMark(), math.MaxInt64)
	return r
}

// MayMend is [Mends.Cover].
func (s *Service) MayMend(label *link.Label, mark int64) bool { return s.cfg.Mends.Cover(label, mark) }

// MendedTarget is [Service.Mended] for a cached link. r has only its target, workspace, tags and last prefix replacement.
func (s *Service) MendedTarget(r link.Record, mark int64) (target link.Target, changed bool) {
	r, first := s.applyMends(s.cfg.Mends.current(), r, mark, math.MaxInt64)
	return r.Target(), first != nil
}
