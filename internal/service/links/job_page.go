package links

import (
	"context"
	"errors"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// A job reads a page of postings, and then passes them to a method that changes their links.
// Each such method is safe to repeat, and then gives the same outcomes. Its caller has a Job.

// The errors by which an editor leaves a link alone, beside errUnchanged.
var (
	// ErrNotListed is for a posting whose link is gone, or is not one of the job's.
	ErrNotListed = errors.New("not listed")
	// ErrChangedSince is for a link that somebody else has changed.
	ErrChangedSince = errors.New("it has been changed since")
	// errMendedEarlier is for a link that got its mend on the way to another edit.
	errMendedEarlier = errors.New("mended earlier")
)

// everywhere returns the source that sees the writes of all regions.
func (s *Service) everywhere() Source {
	if regional, ok := s.cfg.Index.(Regional); ok {
		return regional.AllRegions()
	}
	return thisRegion{Index: s.cfg.Index, links: s.cfg.Links}
}

// jobWidth is how many links a job changes at once. If a region is cut off, each of
// them holds a thread of the store until it times out, and visitors need those too.
func (s *Service) jobWidth() int {
	if regional, ok := s.cfg.Index.(Regional); ok && regional.HasOtherRegions() {
		return parallelism / 2
	}
	return parallelism
}

// Postings returns up to limit postings of one of the caller's terms below an ID, newest first.
func (s *Service) Postings(
	ctx context.Context, caller *access.Principal, term link.Term, below link.ID, limit int,
) ([]link.Posting, error) {
	if err := caller.Require(access.Read); err != nil {
		return nil, err
	}
	return s.everywhere().Postings(ctx, term, below, limit)
}

// eachPosted makes a write to each of some links. The write's editor gets only a link that is the posting's, and the caller's.
// A posting without an ID stands for whichever link has its key.
func (s *Service) eachPosted(ctx context.Context, caller *access.Principal, postings []link.Posting, w write) ([]Outcome, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	if err := s.cfg.Changes.AwaitRoom(ctx); err != nil {
		return nil, err
	}
	w.read = s.everywhere().Get
	outcomes := make([]Outcome, len(postings))
	return outcomes, fanout.Each(len(postings), s.jobWidth(), func(i int) error {
		admission.Yield(ctx)
		outcomes[i] = s.writePosted(ctx, caller.Workspace, postings[i], w)
		// A store that does not answer is sent no more of the page.
		if err := outcomes[i].Err; errors.Is(err, link.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		return ctx.Err()
	})
}

func (s *Service) writePosted(ctx context.Context, workspace string, p link.Posting, w write) Outcome {
	o := Outcome{Key: p.Key}
	edit := w.edit
	w.key = p.Key
	w.edit = func(current *link.Record, now time.Time) (link.Record, error) {
		if current == nil || p.ID != (link.ID{}) && current.ID != p.ID || current.Workspace != workspace {
			return link.Record{}, ErrNotListed
		}
		o.Ref = current.Ref
		if last := current.LastChange(); last.Job == w.job && w.made(last) {
			// A crash may have kept that write from the other nodes, so it is repeated.
			return *current, nil
		}
		next, err := edit(current, now)
		if err == nil && link.SameContent(current, &next) {
			return next, errUnchanged
		}
		return next, err
	}
	_, _, err := s.commit(ctx, w)
	o.Changed = err == nil || errors.Is(err, errMendedEarlier)
	if !o.Changed && !errors.Is(err, errUnchanged) {
		o.Err = err
	}
	return o
}

// made reports whether a change of the write's job is one that the write makes. A cancelled mend's job both makes and reverts.
func (w *write) made(change link.Change) bool {
	return (change.Action == wire.LinkUpdated) == (w.action == wire.LinkUpdated)
}

// Rewrite writes a mend into those of some links that it covers.
func (s *Service) Rewrite(ctx context.Context, caller *access.Principal, mend *Mend, postings []link.Posting) ([]Outcome, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	w := write{by: mend.By, job: mend.Job, action: wire.LinkUpdated, mend: mend}
	w.edit = func(current *link.Record, now time.Time) (link.Record, error) {
		switch {
		case s.cfg.Mends.cancelled(mend.Job):
			return link.Record{}, ErrNotListed // the job itself hears of that only at the end of the page
		case current.Deleted || !slices.Contains(current.Tags, mend.Tag):
			return link.Record{}, ErrNotListed
		case current.MendMark() >= mend.Number:
			return link.Record{}, s.explainEscape(ctx, mend, current)
		}
		return s.mendedBy(mend, current, now)
	}
	return s.eachPosted(ctx, caller, postings, w)
}

// explainEscape says why a mend does not cover a link of its tag.
func (s *Service) explainEscape(ctx context.Context, mend *Mend, current *link.Record) error {
	if !current.Edited {
		return ErrNotListed // it was made later
	}
	step, err := s.stepOfJob(ctx, current, mend.Job)
	if err != nil {
		return err
	}
	if step != nil {
		return errMendedEarlier
	}
	return ErrChangedSince
}

// DeleteTagged deletes those of some links that have a tag.
func (s *Service) DeleteTagged(ctx context.Context, caller *access.Principal, tag string, postings []link.Posting) ([]Outcome, error) {
	w := write{by: caller.Actor(), job: caller.Job, action: wire.LinkDeleted}
	w.edit = func(current *link.Record, now time.Time) (link.Record, error) {
		if !slices.Contains(current.Tags, tag) {
			return link.Record{}, ErrNotListed
		}
		return s.tombstone(current, now), nil
	}
	return s.eachPosted(ctx, caller, postings, w)
}
