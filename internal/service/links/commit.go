package links

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// Every write of a link goes through this file, so that none escapes [Changes].

// maxSwaps bounds the attempts of one change against writers on other nodes.
const maxSwaps = 8

type (
	reader   func(context.Context, link.Key) (link.Record, error)
	inserter func(context.Context, []link.Record) []error
	// An editor returns the record that is to replace current, which is nil for a free key.
	editor func(current *link.Record, now time.Time) (link.Record, error)
)

// commitNew stores records whose keys are free, and returns an error or nil for each.
// Those in storedBefore are written again, and keep their place among the mends.
func (s *Service) commitNew(ctx context.Context, insert inserter, records []link.Record, storedBefore map[link.ID]int64) []error {
	if err := s.noteNewTags(ctx, records); err != nil {
		return slices.Repeat([]error{err}, len(records))
	}
	mends := s.cfg.Mends.current()
	for i := range records {
		afterMend, repeated := storedBefore[records[i].ID]
		if !repeated {
			afterMend = mends.latest(&records[i])
		}
		records[i].AfterMend = afterMend
	}
	errs := insert(ctx, records)
	for i, err := range errs {
		if err != nil {
			continue
		}
		s.created.Add(1)
		s.cfg.Changes.Committed(&records[i])
		if _, repeated := storedBefore[records[i].ID]; !repeated && s.joinedDuringMend(nil, &records[i]) {
			_, _, _ = s.commit(ctx, s.placeAfterMends(&records[i])) // the link is stored either way
		}
	}
	return errs
}

// joinedDuringMend reports whether a mend began while a link was being given its tag. replaced is as [Service.commit] returns it.
func (s *Service) joinedDuringMend(replaced, r *link.Record) bool {
	mends := s.cfg.Mends.current()
	latest := mends.latest(r)
	if replaced == nil {
		return latest > r.AfterMend && !r.Edited
	}
	return latest > max(r.AfterMend, mends.latest(replaced))
}

// placeAfterMends returns the write by which such a link counts as tagged afterwards. The mend's job may have passed its place in the list.
func (s *Service) placeAfterMends(r *link.Record) write {
	same := func(current *link.Record, _ time.Time) (link.Record, error) {
		if current == nil || current.Revision != r.Revision {
			return link.Record{}, errUnchanged
		}
		return *current, nil
	}
	return write{key: r.Key, read: s.cfg.Links.Get, edit: same, ignoresMends: true}
}

// write describes one change of the record under a key.
type write struct {
	key link.Key
	// read makes the first look.
	read reader
	edit editor
	// by, job and action go into the link's history, if edit makes a new version of the same link.
	by     wire.Actor
	job    link.ID
	action wire.Action
	// mend is set if the write is a mend's own, and early if that comes on the way to another write.
	mend         *Mend
	early        bool
	ignoresMends bool
}

// mendsBelow bounds the numbers of the mends that must be in a link before the write.
func (w *write) mendsBelow() int64 {
	switch {
	case w.ignoresMends:
		return 0
	case w.mend != nil:
		return w.mend.Number
	}
	return math.MaxInt64
}

// unmended stops a write to a link that lacks a mend. seen is the link as its visitors meet it.
type unmended struct {
	mend *Mend
	seen link.Record
}

func (*unmended) Error() string { return "the link lacks a mend" }

// commit replaces a record with what the write's editor makes of it, and starts over if
// another writer came first. It also returns the version replaced, if it made a new one of the same link.
func (s *Service) commit(ctx context.Context, w write) (next link.Record, replaced *link.Record, err error) {
	unlock, err := s.writing.Lock(ctx, w.key)
	if err != nil {
		return link.Record{}, nil, err
	}
	defer unlock()
	for {
		next, replaced, err = s.swap(ctx, w)
		if err == nil && s.joinedDuringMend(replaced, &next) {
			_, _, _ = s.swap(ctx, s.placeAfterMends(&next)) // the link is stored either way
		}
		lacking, ok := errors.AsType[*unmended](err)
		if !ok {
			return next, replaced, err
		}
		// The write builds on what visitors meet, so the mend is written first. That is needless if the write changes nothing.
		wanted, err := w.edit(&lacking.seen, s.cfg.Now())
		if err != nil || wanted.ID == lacking.seen.ID && link.SameContent(&lacking.seen, &wanted) {
			return wanted, nil, err
		}
		_, _, err = s.swap(ctx, s.mendWrite(lacking.mend, w.key))
		if err != nil && !errors.Is(err, errUnchanged) && !errors.As(err, &lacking) {
			return link.Record{}, nil, err
		}
	}
}

// swap is [Service.commit] under the key's lock, for a link that lacks no mend.
func (s *Service) swap(ctx context.Context, w write) (next link.Record, replaced *link.Record, err error) {
	for range maxSwaps {
		stored, err := w.read(ctx, w.key)
		old := &stored
		if errors.Is(err, link.ErrNotFound) {
			old = nil
		} else if err != nil {
			return link.Record{}, nil, err
		}
		// An edit that knew nothing of an earlier mend would count as made before it, and be overruled.
		if len(stored.Tags) > 0 && w.job == (link.ID{}) {
			if err := s.cfg.Mends.table.CatchUp(ctx); err != nil {
				return link.Record{}, nil, err
			}
		}
		if next.Token != 0 && stored.Token == next.Token {
			// The last attempt was applied after all. Writing it again tells the other nodes.
			again := write{edit: func(*link.Record, time.Time) (link.Record, error) { return stored, nil }, ignoresMends: true}
			next, _, err = s.follow(old, &again)
			next.AfterMend = stored.AfterMend
		} else {
			next, replaced, err = s.follow(old, &w)
		}
		if err != nil {
			return link.Record{}, nil, err
		}
		if err := s.gateSwap(ctx, old, &next); err != nil {
			return link.Record{}, nil, err
		}
		if err := s.noteGainedTags(ctx, old, &next); err != nil {
			return link.Record{}, nil, err
		}
		err = s.tellSwap(ctx, replaced, &next, func() error { return s.cfg.Links.Swap(ctx, old, &next) })
		if err == nil {
			s.cfg.Changes.Committed(&next)
			return next, replaced, nil
		}
		if !errors.Is(err, link.ErrConflict) {
			s.cfg.Changes.Uncertain(w.key)
			return link.Record{}, nil, err
		}
		w.read = s.cfg.Links.Get
	}
	return link.Record{}, nil, link.Errorf(link.ErrUnavailable, "%q is being changed by several callers at once; try again", w.key.Code)
}

// follow returns the record that is to follow a stored one, or nil, and also the stored one if that is an earlier version of it.
func (s *Service) follow(stored *link.Record, w *write) (next link.Record, replaced *link.Record, err error) {
	now := s.cfg.Now()
	current := stored
	var revision int64
	if stored != nil {
		revision = stored.Revision
		if stored.Purged(now) {
			current = nil
		}
	}
	mends := s.cfg.Mends.current()
	if current != nil && len(mends) > 0 {
		if seen, first := s.applyMends(mends, *current, current.MendMark(), w.mendsBelow()); first != nil {
			return next, nil, &unmended{mend: first, seen: seen}
		}
	}
	if next, err = w.edit(current, now); err != nil {
		return next, nil, err
	}
	next.AfterMend = mends.latest(&next)
	if w.mend != nil {
		next.AfterMend = w.mend.Number
	}
	next.Revision = link.NextRevision(revision, now)
	next.Token = rand.Uint64()
	if current == nil {
		return next, nil, nil
	}
	next.FormerCDNUse = current.CDNUseSoFar()
	if current.ID != next.ID {
		return next, nil, nil
	}
	next.AfterMend = max(next.AfterMend, current.AfterMend)
	next.ClicksUsed = max(next.ClicksUsed, current.ClicksUsed) // an earlier version may have fewer
	if !next.Erased {
		next.Former = current.FormerAfter(&next)
	}
	if link.SameContent(current, &next) {
		next.SetChange(current.LastChange())
		return next, nil, nil
	}
	change := link.Change{Number: next.Revision, ID: s.newID(time.Time{}), Action: w.action, By: w.by, Job: w.job}
	switch {
	case current.Deleted && !next.Deleted:
		change.Action = wire.LinkRestored
	case next.Deleted && !next.Erased:
		change.Action = wire.LinkDeleted
	}
	next.SetChange(change)
	if w.early {
		next.NoteMendedEarly(w.job)
	}
	return next, current, nil
}
