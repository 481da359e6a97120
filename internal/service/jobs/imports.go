package jobs

import (
	"context"
	"errors"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// An import is a job without a worker or a lease. A client sends its rows in batches, and the job keeps the journal of their links.

const (
	// silentAfter is longer than any request. An import that has sent nothing for so long counts as interrupted, until it goes on.
	silentAfter = 30 * time.Second
	// An import goes on with an unfinished one of the last resumeWithin, if that is among so many of the workspace's newest jobs.
	resumeWithin = 24 * time.Hour
	resumeAmong  = 20

	maxFingerprintBytes = 100
)

var errInterrupted = errors.New("the import was interrupted; run it again, or undo it")

type importState struct {
	Fingerprint string `json:"fingerprint,omitzero"`
	// SeenAt is when the client last called, and Sending counts its batches that have begun and not ended.
	SeenAt  time.Time `json:"seenAt"`
	Sending int       `json:"sending,omitzero"`
	// Complete says that all rows were sent, and Closed that the job was cancelled or undone, and takes no more.
	Complete bool `json:"complete,omitzero"`
	Closed   bool `json:"closed,omitzero"`
}

func (im *importState) isSilent(now time.Time) bool { return now.Sub(im.SeenAt) > silentAfter }

func (j *job) isSending() bool { return j.Import != nil && j.Import.Sending > 0 }

// StartImport begins an import, or goes on with the caller's unfinished one that has the same fingerprint.
func (s *Service) StartImport(ctx context.Context, caller *access.Principal, req wire.NewImportJob) (*wire.Job, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	if err := checkNewImport(req); err != nil {
		return nil, err
	}
	j, err := s.findUnfinished(ctx, caller, req.Fingerprint)
	if err != nil {
		return nil, err
	}
	if j != nil {
		j, err = s.updateImport(ctx, j, func(j *job) error {
			j.JobCounts = wire.JobCounts{Total: req.Total, Changed: j.Changed}
			return j.reopen(s.cfg.Now())
		})
	} else {
		j, err = s.newImport(ctx, caller, req)
	}
	if err != nil {
		return nil, err
	}
	return s.show(caller, j), nil
}

func checkNewImport(req wire.NewImportJob) error {
	switch {
	case len(req.Fingerprint) > maxFingerprintBytes:
		return link.Invalidf("fingerprint: is longer than the limit of %d bytes", maxFingerprintBytes)
	case req.Total < 0:
		return link.Invalidf("total: must not be negative")
	case req.Tag == "":
		return nil
	}
	_, err := link.CleanTags([]string{req.Tag})
	return err
}

func (s *Service) newImport(ctx context.Context, caller *access.Principal, req wire.NewImportJob) (*job, error) {
	j, err := s.newJob(caller, &Request{Kind: wire.JobImport, Tag: strings.TrimSpace(req.Tag), Total: req.Total})
	if err != nil {
		return nil, err
	}
	j.Import = &importState{Fingerprint: req.Fingerprint, SeenAt: s.cfg.Now()}
	if err := s.checkRoom(ctx, j); err != nil {
		return nil, err
	}
	return j, s.enter(ctx, j)
}

// findUnfinished returns nil if there is no import to go on with.
func (s *Service) findUnfinished(ctx context.Context, caller *access.Principal, fingerprint string) (*job, error) {
	examined := 0
	for j, err := range s.all(ctx, caller.Workspace, "", link.ID{}) {
		if err != nil {
			return nil, err
		}
		examined++
		if fingerprint == "" || examined > resumeAmong || s.cfg.Now().Sub(j.CreatedAt) > resumeWithin {
			break
		}
		if im := j.Import; im != nil && im.Fingerprint == fingerprint && !im.Complete && !im.Closed && j.startedBy(caller) {
			return j, nil
		}
	}
	return nil, nil
}

// EndImport records how an import has ended.
func (s *Service) EndImport(ctx context.Context, caller *access.Principal, id string, end wire.ImportEnd) (*wire.Job, error) {
	j, err := s.findImport(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if min(end.Done, end.Failed, end.Left) < 0 {
		return nil, link.Invalidf("done, failed and left must not be negative")
	}
	var failure error
	if end.Interrupted {
		failure = errInterrupted
	}
	j, err = s.updateImport(ctx, j, func(j *job) error {
		if j.reopen(s.cfg.Now()) == nil {
			j.Done, j.Failed, j.Left = end.Done, end.Failed, end.Left
			j.Import.Complete = !end.Interrupted
			j.conclude(failure, s.cfg.Now())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.finish(ctx, j)
	return s.show(caller, j), nil
}

// findImport returns an import that the caller has started.
func (s *Service) findImport(ctx context.Context, caller *access.Principal, id string) (*job, error) {
	j, err := s.findToChange(ctx, caller, id)
	if err == nil && (j.Import == nil || !j.startedBy(caller)) {
		return nil, link.Errorf(link.ErrConflict, "the job %s is not an import that you have started", j.ID)
	}
	return j, err
}

// updateImport is [Service.update] for an import, whose batches come side by side.
func (s *Service) updateImport(ctx context.Context, known *job, change func(*job) error) (*job, error) {
	unlock, err := s.importing.Lock(ctx, known.ID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	j, err := s.load(ctx, known.ID)
	if err != nil {
		return nil, err
	}
	return s.update(ctx, j, change)
}

// reopen has an import run, since its client has called.
func (j *job) reopen(now time.Time) error {
	if j.Import.Closed {
		return link.Errorf(link.ErrConflict, "the job %s has been cancelled or undone", j.ID)
	}
	j.State = wire.JobRunning
	j.Error = ""
	j.EndedAt = nil
	j.Import.SeenAt = now
	return nil
}

// closeImport ends a job for good, if it is an import.
func (j *job) closeImport(now time.Time) {
	if j.Import == nil {
		return
	}
	j.Import.Closed = true
	j.Cancelling = j.running()
	j.conclude(nil, now)
}

// AwaitBatches returns once a job has no batch of an import that may still write links.
func (r *Run) AwaitBatches(ctx context.Context, id link.ID) error {
	for {
		j, err := r.service.load(ctx, id.String())
		if err != nil || !j.isSending() || j.Import.isSilent(r.service.cfg.Now()) {
			return err
		}
		if !wait.For(ctx, lookEvery/10) {
			return ctx.Err()
		}
	}
}
