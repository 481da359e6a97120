package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// ErrCancelled is what [Run.Save] returns once a job has been cancelled.
var ErrCancelled = errors.New("the job was cancelled")

// longestLimit is the longest that a job waits for a limit to end. So it waits for a rate, and not for a quota.
const longestLimit = 2 * time.Minute

// work takes the job to its end, and reports whether it got there before ctx ended.
func (r *Run) work(ctx context.Context) bool {
	worker := r.service.workers[r.job.Load().Kind]
	reverter, reverts := worker.(Reverter)
	failure := r.attempt(ctx, r.Cancelled, func(ctx context.Context) error {
		// Another job that was cancelled first saves the page that it may have begun, so that an undo knows those links.
		if reverts && r.Cancelled() {
			return ErrCancelled
		}
		if err := r.service.lock(ctx, r.job.Load()); err != nil {
			return err
		}
		return worker.Work(ctx, r)
	})
	for ctx.Err() == nil {
		if reverts && r.Cancelled() && !r.reverting {
			r.reverting = true
			failure = r.attempt(ctx, func() bool { return false }, func(ctx context.Context) error { return reverter.Revert(ctx, r) })
			continue
		}
		if r.end(ctx, failure, reverts) {
			return true
		}
		wait.For(ctx, lookEvery/4)
	}
	return false
}

// Cancelled reports whether the job is to stop, as far as this node has heard.
func (r *Run) Cancelled() bool { return r.job.Load().Cancelling }

// attempt repeats a call while its errors may pass, unless it is to give up. It returns the error that fails the job, if any.
func (r *Run) attempt(ctx context.Context, giveUp func() bool, call func(context.Context) error) error {
	pauses := retry.Policy{First: time.Second / 2, Longest: 4 * time.Second}.Backoff()
	for {
		r.repeats = true
		err := r.guard(r.service.cfg.CPU.WithTask(ctx, admission.Flow(r.Caller.Workspace), time.Millisecond/2), call)
		if err == nil || errors.Is(err, ErrCancelled) || ctx.Err() != nil {
			return nil //nolint:nilerr // a run that was stopped has not failed
		}
		if !MayPass(err) {
			return err
		}
		reason := "the store did not answer"
		if known, ok := errors.AsType[*link.Error](err); ok {
			reason = known.Detail
		}
		if reason != r.job.Load().Waiting {
			r.service.cfg.Logger.Warn("a job is waiting", "job", r.id, "err", err)
		}
		// A page may have been saved although that failed. This write finds out, before the next attempt reads the cursor.
		waits := func(j *job) {
			j.Waiting = reason
			j.Unfinished = j.Unfinished || r.planned
		}
		for r.update(ctx, waits) != nil {
			if !wait.For(ctx, pauses.Next()) {
				return nil
			}
		}
		if giveUp() || !wait.For(ctx, pauses.Next()) {
			return nil
		}
	}
}

// guard makes one attempt, and turns a panic into the job's failure. Otherwise the job would end each node that took it over.
func (r *Run) guard(ctx context.Context, call func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.service.cfg.Logger.Error("a job panicked", "job", r.id, "err", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = link.Invalidf("the server hit a bug, which its log describes")
		}
	}()
	if err := r.loadCursor(ctx); err != nil {
		return err
	}
	return call(ctx)
}

// MayPass reports whether work that has met an error is worth repeating.
func MayPass(err error) bool {
	known, ok := errors.AsType[*link.Error](err)
	switch {
	case errors.Is(err, link.ErrUnreadable):
		return false
	case !ok:
		return true
	case errors.Is(err, link.ErrLimited):
		return known.RetryAfter <= longestLimit
	}
	return errors.Is(err, link.ErrUnavailable) || errors.Is(err, link.ErrNoSpace)
}

// end stores the job's last state, and reports whether it has. It has not if the job must first be reverted.
func (r *Run) end(ctx context.Context, failure error, reverts bool) bool {
	if r.service.audit(ctx, r.job.Load()) != nil {
		return false
	}
	err := r.update(ctx, func(j *job) {
		if reverts && j.Cancelling && !r.reverting {
			return
		}
		j.conclude(failure, r.service.cfg.Now())
	})
	return err == nil && !r.job.Load().running()
}

func (j *job) conclude(failure error, now time.Time) {
	if !j.running() {
		return
	}
	switch {
	case failure != nil:
		j.State = wire.JobFailed
		j.Error = failure.Error()
		// A restored job has lost its files, and with them what it was doing when the backup was taken.
		j.Unfinished = j.Unfinished || errors.Is(failure, errFilesGone)
	case j.Cancelling:
		j.State = wire.JobCancelled
	case j.Failed > 0:
		j.State = wire.JobFailed
		j.Error = j.failures()
		j.Total = j.Done
	default:
		j.State = wire.JobDone
		j.Total = j.Done
	}
	j.EndedAt = new(now.UTC().Truncate(time.Millisecond))
	j.Cancelling = false
	j.Waiting = ""
	j.Cursor = nil
	if j.Kind == wire.JobErase {
		j.Spec = nil // it names what was to be forgotten
	}
}

func (j *job) failures() string {
	things := "links"
	if j.InputOf != "" || j.Import != nil {
		things = "rows"
	}
	return fmt.Sprintf("%d of %d %s failed", j.Failed, j.Done, things)
}

// audit records a job as one event, which is dated at its start.
func (s *Service) audit(ctx context.Context, j *job) error {
	action, audited := map[wire.JobKind]wire.Action{
		wire.JobUpload: wire.BatchImported, wire.JobEdit: wire.TagUpdated, wire.JobDelete: wire.TagDeleted,
		wire.JobUndo: wire.JobUndone, wire.JobErase: wire.LinksErased,
	}[j.Kind]
	if !audited || j.DryRun {
		return nil
	}
	event := j.event(j.Starter.Principal(j.id), action)
	event.Count = j.Changed
	if j.Edit != nil {
		event.Fields = j.Edit.Fields()
	}
	return s.cfg.Audit.RecordAs(ctx, j.id, event)
}

func (j *job) event(by *access.Principal, action wire.Action) wire.Event {
	event := by.Event(action, cmp.Or(j.Tag, j.ID))
	event.Job = j.ID
	return event
}
