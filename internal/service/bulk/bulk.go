// Package bulk offers the jobs that edit, delete and erase many links, and that undo other jobs.
package bulk

import (
	"context"
	"errors"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
)

// pageLinks is how many links a job deals with between two saves.
const pageLinks = 500

// Counter counts a tag's links.
type Counter interface {
	CountTagged(ctx context.Context, term link.Term) (int64, error)
}

// Nodes knows which nodes are running.
type Nodes interface {
	// Outdated names those that know no mends.
	Outdated(ctx context.Context) []string
}

// Service is safe for concurrent use. All its fields are required.
type Service struct {
	Jobs    *jobs.Service
	Links   *links.Service
	Mends   *links.Mends
	Domains *domains.Set
	Counter Counter
	Nodes   Nodes
}

// Register gives the service's kinds of job their workers.
func (s *Service) Register() {
	s.Jobs.Register(wire.JobEdit, editor{s})
	s.Jobs.Register(wire.JobDelete, deleter{s})
	s.Jobs.Register(wire.JobUndo, undoer{s})
	s.Jobs.Register(wire.JobErase, eraser{s})
}

// requestFor returns the request of a job for all of a tag's links. It fails if there are none, since the tag is then probably mistyped.
func (s *Service) requestFor(ctx context.Context, caller *access.Principal, kind wire.JobKind, tag string) (jobs.Request, error) {
	tag = strings.TrimSpace(tag)
	if tag == "" {
		return jobs.Request{}, link.Invalidf("tag: is blank")
	}
	if err := caller.Require(access.Read); err != nil {
		return jobs.Request{}, err
	}
	count, _ := s.Counter.CountTagged(ctx, link.NewTerm(caller.Workspace, link.ByTag, tag)) // the total is only for show
	req := jobs.Request{Kind: kind, Tag: tag, Lock: tag, Total: int(count)}
	if count > 0 {
		return req, nil
	}
	// The count may lag, and knows only this region.
	first, err := s.Links.List(ctx, caller, links.Query{Tag: tag, Limit: 1})
	if err == nil && len(first.Links) == 0 && first.Next == (link.ID{}) {
		err = link.Errorf(link.ErrNotFound, "no link has the tag %.100q; tags are case-sensitive", tag)
	}
	return req, err
}

// cursor is where a job is in a tag's links, in a journal, and in the links that were mended early.
type cursor struct {
	Below link.ID `json:"below,omitzero"`
	Part  int     `json:"part,omitzero"`
	Early link.ID `json:"early,omitzero"`
}

// A changer changes the links of one page.
type changer func(postings []link.Posting) (jobs.Page, error)

// walk passes pages of links to change, and saves each with its cursor. next returns the page at a cursor, and moves that past it.
func walk(ctx context.Context, run *jobs.Run, next func(at *cursor) ([]link.Posting, error), change changer) error {
	var at cursor
	if err := run.Cursor(&at); err != nil {
		return err
	}
	for {
		postings, err := next(&at)
		if len(postings) == 0 || err != nil {
			return err
		}
		page, err := change(postings)
		if err != nil {
			return err
		}
		page.Cursor = at
		if err := run.Save(ctx, page); err != nil {
			return err
		}
	}
}

// lastID returns the ID of a page's last link, or zero.
func lastID(postings []link.Posting) link.ID {
	if len(postings) == 0 {
		return link.ID{}
	}
	return postings[len(postings)-1].ID
}

// walkTag passes the links of the run's tag to change, newest first.
func (s *Service) walkTag(ctx context.Context, run *jobs.Run, change changer) error {
	term := link.NewTerm(run.Caller.Workspace, link.ByTag, run.Tag)
	return walkPlanned(ctx, run, func(below link.ID) ([]link.Posting, error) {
		return s.Links.Postings(ctx, run.Caller, term, below, pageLinks)
	}, change)
}

// walkPlanned passes the pages that choose returns to change, and notes each in the journal first.
func walkPlanned(ctx context.Context, run *jobs.Run, choose func(below link.ID) ([]link.Posting, error), change changer) error {
	return walk(ctx, run, func(at *cursor) ([]link.Posting, error) {
		postings, err := run.Plan(ctx, func() ([]link.Posting, error) { return choose(at.Below) })
		at.Below = lastID(postings)
		return postings, err
	}, change)
}

// walkJournal passes the links that a job may have changed to change.
func walkJournal(ctx context.Context, run *jobs.Run, job link.ID, change changer) error {
	return walk(ctx, run, func(at *cursor) (postings []link.Posting, err error) {
		postings, at.Part, err = run.Journal(ctx, job, at.Part)
		return postings, err
	}, change)
}

// tally turns the result of a change into a page. It fails if any link's error may pass, so that the page is repeated.
func (s *Service) tally(outcomes []links.Outcome, err error) (page jobs.Page, _ error) {
	if err != nil {
		return page, err
	}
	for _, o := range outcomes {
		problem := wire.JobProblem{ShortURL: s.Domains.ShortURL(o.Key), Ref: o.Ref}
		switch {
		case errors.Is(o.Err, links.ErrNotListed):
			continue
		case o.Changed:
			page.Counts.Changed++
		case o.Err == nil:
		case errors.Is(o.Err, links.ErrChangedSince):
			page.Counts.Left++
			problem.Left = true
		case jobs.MayPass(o.Err):
			return page, o.Err
		default:
			page.Counts.Failed++
		}
		page.Counts.Done++
		if o.Err != nil {
			problem.Detail = o.Err.Error()
			page.Problems = append(page.Problems, problem)
		}
	}
	return page, nil
}
