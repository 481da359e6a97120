package links

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Result is the outcome of one request.
type Result struct {
	Link   link.Record
	Reused bool
	// Only, unless nil, names the fields that the caller may be shown. The others have been removed from Link.
	Only []string
	Err  error
	Match
}

// CreateOne makes a link. retry may be nil. A generated link is not in the audit
// log, which would cost every create a write, unless an operator makes it for another workspace.
func (s *Service) CreateOne(ctx context.Context, caller *access.Principal, req Request, retry *Idempotency) Result {
	b, err := s.create(ctx, caller, []Request{req}, retry)
	if err != nil {
		return Result{Err: err}
	}
	made := &b.results[0]
	isOwn := made.Err == nil && !made.Reused && made.Link.CreatedBy == caller.Actor()
	if isOwn && (req.Alias != "" || caller.Guest) {
		made.Err = s.auditChange(ctx, nil, &made.Link)
	}
	return s.shownResults(ctx, b)[0]
}

// Create makes a link for each request, and returns the results in order. One
// request's failure does not affect the others. If Create itself fails, it
// stored no link. retry may be nil.
func (s *Service) Create(ctx context.Context, caller *access.Principal, reqs []Request, retry *Idempotency) ([]Result, error) {
	b, err := s.create(ctx, caller, reqs, retry)
	if err != nil {
		return nil, err
	}
	s.auditBatch(ctx, caller, wire.BatchCreated, b.results)
	return s.shownResults(ctx, b), nil
}

func (s *Service) create(ctx context.Context, caller *access.Principal, reqs []Request, retry *Idempotency) (*batch, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	reqs, retry, err := s.hashRequests(ctx, caller.Workspace, reqs, retry)
	if err != nil {
		return nil, err
	}
	if retry != nil {
		unlock, err := s.retrying.Lock(ctx, claimName(caller.Workspace, retry.Key))
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	b := s.newBatch(ctx, caller, reqs, retry)
	terms, shared := b.sharedTerms()
	unlock, err := s.cfg.Sharing.Lock(ctx, terms...)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := s.choose(ctx, b, terms, shared); err != nil {
		return nil, err
	}
	refundUnused, err := s.charge(ctx, b)
	if err != nil {
		return nil, err
	}
	defer refundUnused()
	if retry != nil {
		if err := s.claimPlan(ctx, b); err != nil {
			return nil, err
		}
	}
	s.execute(ctx, b)
	return b, nil
}

// execute carries out the batch's plan.
func (s *Service) execute(ctx context.Context, b *batch) {
	b.keepImported()
	for i, st := range b.steps {
		if st.action == skip && b.results[i].Err == nil {
			b.results[i].Err = link.Invalidf("this link was refused when its Idempotency-Key was first used; send it with a new key")
		}
	}
	followers := b.followers()
	if b.replay && s.cfg.Now().Sub(b.at) >= min(b.expiredFor, s.cfg.DeletedFor) {
		s.confirm(ctx, b)
	} else {
		// Aliases go first: a generated code can give way to one, but not the reverse.
		s.claimAliases(ctx, b)
		s.insertGenerated(ctx, b)
	}
	s.answerReused(ctx, b, followers)
}

// followers maps each request that repeats a URL to the request that makes its link.
func (b *batch) followers() map[int]int {
	makers := map[link.ID]int{}
	followers := map[int]int{}
	for _, i := range b.pending(generate) {
		makers[b.steps[i].id] = i
	}
	for _, i := range b.pending(reuse) {
		if maker, ok := makers[b.steps[i].id]; ok {
			followers[i] = maker
		}
	}
	return followers
}

func (s *Service) insertGenerated(ctx context.Context, b *batch) {
	for todo := b.pending(generate); len(todo) > 0; {
		var again []int
		s.tellCreates(ctx, b, todo, func() { again = s.tryCodes(ctx, b, todo) })
		todo = again
	}
}

// tryCodes stores the generated links of some requests, and returns those that have had to take another code.
func (s *Service) tryCodes(ctx context.Context, b *batch, todo []int) (again []int) {
	records := make([]link.Record, len(todo))
	for n, i := range todo {
		records[n] = b.record(i)
		records[n].Revision = link.FirstRevision
	}
	if err := b.noteGenerated(ctx, records); err != nil {
		b.each(todo, func(int) error { return err })
		return nil
	}
	for n, err := range s.commitNew(ctx, s.cfg.Links.Insert, records, b.storedBefore) {
		i := todo[n]
		switch {
		case err == nil:
			b.results[i].Link = records[n]
			// An import tells its caller which rows an earlier run had made.
			b.results[i].Reused = b.found[i] != nil && b.drafts[i].imported != nil
		case errors.Is(err, link.ErrConflict):
			s.collisions.Add(1)
			b.steps[i], b.results[i].Err = s.replacement(ctx, b, i)
			if b.results[i].Err == nil {
				again = append(again, i)
			}
		default:
			b.results[i].Err = err
		}
	}
	return again
}

func (s *Service) answerReused(ctx context.Context, b *batch, followers map[int]int) {
	b.each(b.pending(reuse), func(i int) error {
		result := &b.results[i]
		if maker, ok := followers[i]; ok {
			*result = b.results[maker]
		} else if result.Link.ID != b.steps[i].id {
			// The plan is an earlier attempt's, and names a link that was there then.
			result.Link = b.record(i)
			r, err := s.cfg.Links.Get(ctx, result.Link.Key)
			if err == nil && r.ID == result.Link.ID && r.Workspace == result.Link.Workspace && !r.Deleted {
				result.Link = r
			}
		}
		result.Reused = true
		return result.Err
	})
}

// claimAliases stores the batch's links that bring their own codes.
func (s *Service) claimAliases(ctx context.Context, b *batch) {
	var todo, repeats []int
	seen := map[link.Key]bool{}
	for _, i := range b.pending(claim) {
		key := b.record(i).Key
		if seen[key] {
			if b.drafts[i].imported != nil {
				repeats = append(repeats, i)
			} else {
				b.results[i].Err = link.Errorf(link.ErrConflict, "alias: %q comes earlier in this batch; choose another", key.Code)
			}
			continue
		}
		seen[key] = true
		todo = append(todo, i)
	}
	do := func(i int) (err error) {
		result := &b.results[i]
		result.Link = b.record(i)
		if b.drafts[i].imported != nil {
			result.Link, result.Reused, err = s.claimImported(ctx, &result.Link)
		} else {
			err = s.claimAlias(ctx, &result.Link, b.drafts[i].replace, b.replay)
		}
		if err == nil && !result.Reused {
			s.created.Add(1)
		}
		return err
	}
	s.tellCreates(ctx, b, slices.Concat(todo, repeats), func() {
		if s.cfg.Bulk != nil && !b.replay {
			todo = s.insertImported(ctx, b, todo)
		}
		b.each(todo, do)
		b.each(repeats, do)
	})
}

func (s *Service) claimAlias(ctx context.Context, want *link.Record, replace, replay bool) error {
	take := func(current *link.Record, now time.Time) (link.Record, error) {
		switch {
		case current == nil:
			return *want, nil
		case current.ID == want.ID:
			// A retry. Writing the record again finishes whatever the first attempt left undone.
			return *current, nil
		case current.Workspace != want.Workspace:
		case replay && current.ID.Compare(want.ID) > 0:
			// A retry does not replace a link that was made after its own.
		case current.Deleted || replace && current.Expired(now):
			return *want, nil
		case current.Expired(now):
			return link.Record{}, aliasExpired(want.Key.Code)
		case replace:
			if usedUp, err := s.usedUp(ctx, *current); usedUp || err != nil {
				return *want, err
			}
		}
		return link.Record{}, link.Errorf(link.ErrConflict, "alias: %q is taken; choose another", want.Key.Code)
	}
	_, _, err := s.commit(ctx, write{key: want.Key, read: s.cfg.Links.Probe, edit: take})
	return err
}

func aliasExpired(alias string) error {
	const advice = `revive it with a later expiry, or send "replace": true to give up that link and its clicks`
	detail := fmt.Sprintf("alias: %q belongs to an expired link of this workspace; %s", alias, advice)
	return &link.Error{Kind: link.ErrConflict, Reason: wire.ReasonAliasExpired, Detail: detail}
}
