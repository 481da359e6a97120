package bulk

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
)

const (
	// lookForOutdatedEvery is how often a mend's job asks which nodes are running.
	lookForOutdatedEvery = 5 * time.Second
	// longestLook keeps a region that does not answer from holding a mend up.
	longestLook = 300 * time.Millisecond
)

// Edit starts a job that edits a tag's links. The edit holds for visitors when it returns.
func (s *Service) Edit(ctx context.Context, caller *access.Principal, e links.TagEdit) (*wire.Job, error) {
	mend, err := s.Links.PlanMend(ctx, caller, e)
	if err != nil {
		return nil, err
	}
	req, err := s.requestFor(ctx, caller, wire.JobEdit, mend.Tag)
	if err != nil {
		return nil, err
	}
	req.Spec = mend
	req.Edit = &mend.Change
	req.Warnings = s.warnOfOutdated(ctx)
	job, err := s.Jobs.Start(ctx, caller, req)
	if err != nil {
		return nil, err
	}
	mend.Job, _ = link.ParseID(job.ID) // it has just been made
	return job, s.Mends.Begin(context.WithoutCancel(ctx), mend)
}

// Cancel asks a job to stop. If it is an edit, the links that it has not yet rewritten are as they were when this returns.
func (s *Service) Cancel(ctx context.Context, caller *access.Principal, id string) (*wire.Job, error) {
	job, err := s.Jobs.Cancel(ctx, caller, id)
	if err != nil || job.Kind != wire.JobEdit {
		return job, err
	}
	jobID, _ := link.ParseID(job.ID) // it was found
	return job, s.Mends.Cancel(context.WithoutCancel(ctx), jobID)
}

// warnOfOutdated returns nil unless some node will not follow a mend.
func (s *Service) warnOfOutdated(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, longestLook)
	defer cancel()
	names := s.Nodes.Outdated(ctx)
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("an older version of Ringlet runs on %.200s, so there the change holds only as each link is rewritten",
		strings.Join(names, ", "))}
}

type editor struct{ *Service }

// Work implements [jobs.Worker].
func (e editor) Work(ctx context.Context, run *jobs.Run) error {
	var mend links.Mend
	if err := run.Spec(&mend); err != nil {
		return err
	}
	mend.Job = run.Caller.Job
	// The starter may have died before it did this. A write that has not seen the mend must also come before the first page.
	if err := e.Mends.Begin(ctx, mend); err != nil {
		return err
	}
	looked := time.Now()
	err := e.walkTag(ctx, run, func(postings []link.Posting) (jobs.Page, error) {
		page, err := e.tally(e.Links.Rewrite(ctx, run.Caller, &mend, postings))
		if time.Since(looked) > lookForOutdatedEvery {
			looked = time.Now()
			page.Warnings = e.warnOfOutdated(ctx)
		}
		return page, err
	})
	if err != nil {
		return err
	}
	return e.Mends.Finish(ctx, mend)
}

// Revert implements [jobs.Reverter].
func (e editor) Revert(ctx context.Context, run *jobs.Run) error {
	job := run.Caller.Job
	if err := e.Mends.Cancel(ctx, job); err != nil {
		return err
	}
	err := walkJournal(ctx, run, job, func(postings []link.Posting) (jobs.Page, error) {
		page, err := e.tally(e.Links.Revert(ctx, run.Caller, false, postings))
		// These links have been counted already, and those that are put back no longer count as changed.
		page.Counts.Changed = page.Counts.Left + page.Counts.Failed - page.Counts.Done
		page.Counts.Done = 0
		return page, err
	})
	if err != nil {
		return err
	}
	return e.revertEarly(ctx, run)
}

// revertEarly deals with the links that got the mend on the way to another edit, whether or not the job has reached them.
func (e editor) revertEarly(ctx context.Context, run *jobs.Run) error {
	term := link.MendedEarlyTerm(run.Caller.Workspace, run.Caller.Job)
	next := func(at *cursor) ([]link.Posting, error) {
		postings, err := e.Links.Postings(ctx, run.Caller, term, at.Early, pageLinks)
		at.Early = lastID(postings)
		return postings, err
	}
	return walk(ctx, run, next, func(postings []link.Posting) (jobs.Page, error) {
		page, err := e.tally(e.Links.Revert(ctx, run.Caller, true, postings))
		page.Counts.Changed = page.Counts.Left + page.Counts.Failed
		page.Counts.Done = 0
		return page, err
	})
}
