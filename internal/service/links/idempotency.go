package links

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

const idempotencyLife = 24 * time.Hour

// Idempotency makes a create safe to retry: the same key and body give the
// same links for a day.
type Idempotency struct {
	Key string
	// BodyHash must not depend on a password.
	BodyHash [32]byte
}

func claimName(parts ...string) ClaimName {
	return sha256.Sum256(fmt.Appendf(nil, "%q", parts))
}

// claimPlan offers the batch's plan under its idempotency key. If an earlier attempt
// got there first, the batch takes over that attempt's plan.
func (s *Service) claimPlan(ctx context.Context, b *batch) error {
	name := claimName(b.caller.Workspace, b.retry.Key)
	b.bodyHash = b.retry.BodyHash
	var stored []byte
	var err error
	if slices.ContainsFunc(b.steps, func(st step) bool { return st.action != skip }) {
		stored, err = s.cfg.Claims.Claim(ctx, name, b.encode(), idempotencyLife)
	} else {
		// Bad input must not use up the key. Yet it may have been good the
		// first time, with an expiry that has passed since.
		stored, err = s.cfg.Claims.Claimed(ctx, name)
	}
	if err != nil || stored == nil {
		return err
	}
	first, err := decodePlan(stored)
	if err != nil {
		return err
	}
	if first.bodyHash != b.bodyHash || len(first.steps) != len(b.requests) {
		return link.Invalidf("Idempotency-Key: was used with a different body in the last 24 hours; send the same body or a new key")
	}
	if !slices.Equal(first.steps, b.steps) {
		b.plan = first
		b.replay = true
		s.check(ctx, b)
		return s.keepStored(ctx, b)
	}
	return nil
}

// keepStored leaves each link that an earlier attempt has stored as it was made, since a retry may come later and from somebody else.
func (s *Service) keepStored(ctx context.Context, b *batch) error {
	requests := append(b.pending(claim), b.pending(generate)...)
	records := make([]link.Record, len(requests))
	err := fanout.Each(len(requests), parallelism, func(n int) (err error) {
		records[n], err = s.cfg.Links.Get(ctx, b.record(requests[n]).Key)
		if notHere(err) {
			return nil
		}
		return err
	})
	b.storedBefore = map[link.ID]int64{}
	for n, i := range requests {
		stored := &records[n]
		if stored.ID != b.steps[i].id {
			continue
		}
		b.drafts[i].record.CreatedBy = stored.CreatedBy
		b.drafts[i].record.CreatedIn = stored.CreatedIn
		b.storedBefore[stored.ID] = stored.AfterMend
		switch {
		case b.drafts[i].imported != nil:
			// An erased link has lost its import key, so only here does its row find that it is gone.
			b.results[i].Err = checkKept(stored, b.caller.Workspace)
		case stored.Erased:
			b.results[i].Err = link.Errorf(link.ErrGone, "Idempotency-Key: its link was erased; send a new key to make another")
		}
	}
	return err
}

// confirm answers a retry without writing. It is for a plan so old that a link
// may have been made, deleted and purged since, and must not come back.
func (s *Service) confirm(ctx context.Context, b *batch) {
	b.each(append(b.pending(claim), b.pending(generate)...), func(i int) error {
		b.results[i].Link = b.record(i)
		stored, err := s.cfg.Links.Get(ctx, b.results[i].Link.Key)
		if errors.Is(err, link.ErrNotFound) || err == nil && (stored.ID != b.steps[i].id || stored.Purged(s.cfg.Now())) {
			return link.Errorf(link.ErrGone, "Idempotency-Key: its link has ended, or was never stored; send a new key to make another")
		}
		return err
	})
}

// replacement returns the step to take because an alias holds a step's code.
// Under an idempotency key it is claimed in turn, so that every attempt moves
// on to the same code.
func (s *Service) replacement(ctx context.Context, b *batch, i int) (step, error) {
	next, err := s.newStep(ctx, &b.drafts[i])
	if err != nil || b.retry == nil {
		return next, err
	}
	offer := plan{steps: []step{next}}
	name := claimName(b.drafts[i].record.Workspace, b.retry.Key, b.steps[i].code)
	stored, err := s.cfg.Claims.Claim(ctx, name, offer.encode(), idempotencyLife)
	if err != nil {
		return step{}, err
	}
	if offer, err = decodePlan(stored); err != nil {
		return step{}, err
	}
	return offer.steps[0], nil
}

// hashedRow is the form in which a row of an import is hashed. Nodes of every version must agree
// on the hash, so this type never changes: a setting that it lacks is written after it, and only if it is set.
type hashedRow struct {
	LongURL, Alias, Style, Domain, Title string
	Tags                                 []string
	Ref                                  string
	Expiry                               *Expiry
	Redirect                             *int
	CDNTTL                               time.Duration
	StartsAt                             time.Time
	FallbackURL                          string
	ForwardQuery, Fresh                  bool
	Imported                             *Imported
}

// importIdempotency returns the key under which some rows are made. It covers all of each row, since a replay must make
// the same record. Passwords are added once they are hashed.
func importIdempotency(rows []Request, chosen []int) (*Idempotency, error) {
	hash := sha256.New()
	out := json.NewEncoder(hash)
	for _, i := range chosen {
		r := &rows[i]
		s := r.Settings.Values
		err := out.Encode(hashedRow{
			r.LongURL, r.Alias, r.Style, r.Domain, r.Title, r.Tags, r.Ref, r.Expiry, r.Redirect,
			s.CDNTTL, s.StartsAt, s.FallbackURL, s.ForwardQuery, r.Fresh, r.Imported,
		})
		s.CDNTTL, s.StartsAt, s.FallbackURL, s.ForwardQuery = 0, time.Time{}, "", false
		if err == nil && !s.IsDefault() {
			err = out.Encode(s.Wire())
		}
		if err != nil {
			return nil, err
		}
	}
	sum := [32]byte(hash.Sum(nil))
	return &Idempotency{Key: "\x00import " + hex.EncodeToString(sum[:]), BodyHash: sum}, nil
}
