package links

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// action is what a plan does for one request. The numbers are stored in claims.
type action byte

const (
	skip     action = iota // the request is refused
	generate               // store a new link under a generated code
	claim                  // store a new link under an alias
	reuse                  // answer with a link that exists, or that an earlier step makes
)

type step struct {
	action action
	code   string
	id     link.ID
}

// basis is what a record depends on beside its request. A plan keeps it,
// since a retry may reach a node with another clock and other settings.
type basis struct {
	at                     time.Time
	defaultTTL, expiredFor time.Duration
}

func (s *Service) basisAt(now time.Time) basis {
	return basis{now.Truncate(time.Millisecond), s.cfg.DefaultTTL, s.cfg.ExpiredFor}
}

// plan fixes every choice that a create makes before it writes a link, so that
// carrying it out again, on any node, finishes the same writes.
type plan struct {
	bodyHash [32]byte
	basis
	steps []step
}

// sharedTerms returns the term of each request whose link may exist already.
func (b *batch) sharedTerms() (terms []link.Term, requests []int) {
	for i := range b.drafts {
		if term, shared := sharedTerm(&b.drafts[i].record); shared && b.results[i].Err == nil {
			terms = append(terms, term)
			requests = append(requests, i)
		}
	}
	return terms, requests
}

// choose fills in the steps, given the batch's sharedTerms.
func (s *Service) choose(ctx context.Context, b *batch, terms []link.Term, shared []int) error {
	b.steps = make([]step, len(b.drafts))
	b.found = make([]*link.Record, len(b.drafts))
	if err := s.findAllShared(ctx, b, terms, shared); err != nil {
		return err
	}
	earlier := map[link.Term]step{}
	termOf := map[int]link.Term{}
	for n, i := range shared {
		termOf[i] = terms[n]
	}
	for i := range b.drafts {
		d := &b.drafts[i]
		if b.results[i].Err != nil || b.steps[i].action == reuse {
			continue
		}
		term, isShared := termOf[i]
		if first, ok := earlier[term]; ok && isShared {
			b.steps[i] = step{reuse, first.code, first.id}
			continue
		}
		var err error
		if b.steps[i], err = s.newStep(ctx, d); err != nil {
			return err
		}
		if isShared {
			earlier[term] = b.steps[i]
		}
	}
	return nil
}

func (s *Service) newStep(ctx context.Context, d *draft) (step, error) {
	var created time.Time
	if d.imported != nil {
		created = d.imported.CreatedAt
	}
	if d.alias != "" {
		return step{claim, d.alias, s.newID(created)}, nil
	}
	code, err := s.cfg.Codes.Next(ctx, d.style)
	return step{generate, code, s.newID(created)}, err
}

const planFormat = 1

func (p *plan) encode() []byte {
	b := append([]byte{planFormat}, p.bodyHash[:]...)
	for _, n := range []int64{p.at.UnixMilli(), int64(p.defaultTTL), int64(p.expiredFor)} {
		b = binary.BigEndian.AppendUint64(b, uint64(n))
	}
	for _, st := range p.steps {
		b = append(b, byte(st.action), byte(len(st.code)))
		b = append(append(b, st.id[:]...), st.code...)
	}
	return b
}

func decodePlan(b []byte) (plan, error) {
	const head, stepHead = 1 + 32 + 3*8, 2 + 16
	unreadable := errors.New("a stored idempotency claim is damaged or from a newer version")
	if len(b) < head || b[0] != planFormat {
		return plan{}, unreadable
	}
	number := func(i int) int64 { return int64(binary.BigEndian.Uint64(b[33+8*i:])) }
	p := plan{bodyHash: [32]byte(b[1:]), basis: basis{time.UnixMilli(number(0)), time.Duration(number(1)), time.Duration(number(2))}}
	b = b[head:]
	for len(b) > 0 {
		if len(b) < stepHead || len(b) < stepHead+int(b[1]) {
			return plan{}, unreadable
		}
		end := stepHead + int(b[1])
		p.steps = append(p.steps, step{action(b[0]), string(b[stepHead:end]), link.ID(b[2:])})
		b = b[end:]
	}
	return p, nil
}

// batch is the state of one call of Create. Its slices have an item for each request.
type batch struct {
	plan
	caller *access.Principal
	retry  *Idempotency
	// replay says that the plan is an earlier attempt's.
	replay   bool
	requests []Request
	drafts   []draft
	results  []Result
	// found has the links that were there before this attempt, or nil.
	found []*link.Record
	// storedBefore has the links that an earlier attempt has stored, each with its [link.Record.AfterMend].
	storedBefore map[link.ID]int64
}

func (s *Service) newBatch(ctx context.Context, caller *access.Principal, reqs []Request, retry *Idempotency) *batch {
	b := &batch{plan: plan{basis: s.basisAt(s.cfg.Now())}, caller: caller, retry: retry, requests: reqs}
	s.check(ctx, b)
	return b
}

// check gives each request a draft, or an error as its result.
func (s *Service) check(ctx context.Context, b *batch) {
	b.drafts = make([]draft, len(b.requests))
	b.results = make([]Result, len(b.requests))
	for i := range b.requests {
		admission.Yield(ctx)
		b.drafts[i], b.results[i].Err = s.draft(b.caller, &b.requests[i], b.basis)
	}
	s.gateDrafts(ctx, b)
}

// shownResults returns a batch's results as its caller may see them.
func (s *Service) shownResults(ctx context.Context, b *batch) []Result {
	if b.caller.Has(access.Read) {
		s.countResults(ctx, b)
		return b.results
	}
	for i := range b.results {
		b.results[i].redactCreate(&b.requests[i], b.drafts[i].record.LongURL)
	}
	return b.results
}

// pending returns the requests that still call for an action.
func (b *batch) pending(a action) []int {
	var requests []int
	for i, st := range b.steps {
		if st.action == a && b.results[i].Err == nil {
			requests = append(requests, i)
		}
	}
	return requests
}

// record returns the link that a request's step describes.
func (b *batch) record(i int) link.Record {
	r := b.drafts[i].record
	r.Key.Code, r.ID = b.steps[i].code, b.steps[i].id
	return r
}

// each makes do's error the result of each request. Once the store itself has
// failed, the requests not yet begun fail with it.
func (b *batch) each(requests []int, do func(i int) error) {
	done := make([]bool, len(requests))
	failure := fanout.Each(len(requests), parallelism, func(n int) error {
		err := do(requests[n])
		b.results[requests[n]].Err = err
		done[n] = true
		if errors.Is(err, link.ErrConflict) || errors.Is(err, link.ErrGone) || errors.Is(err, link.ErrInvalid) {
			return nil
		}
		return err
	})
	for n, i := range requests {
		if !done[n] {
			b.results[i].Err = failure
		}
	}
}
