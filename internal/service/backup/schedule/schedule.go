// Package schedule keeps a store's backups in a folder: it takes one when it is due, on one node, and removes the oldest.
package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/registry"
)

const (
	// The pauses after failures grow from firstRetry to longestRetry, but never beyond the schedule's interval.
	firstRetry, longestRetry = 10 * time.Second, time.Hour
	// clockSkew is how far ahead a backup may be dated and still count. One beyond that would hold all backups up.
	clockSkew = time.Minute
)

// Config describes a schedule.
type Config struct {
	// Dir is empty on a node that takes no backups, and only reports those of others.
	Dir   string
	Every time.Duration
	Keep  int

	Backups    *backup.Service
	ShuffleKey []byte
	Rows       jobs.Rows
	Registry   registry.Store
	// Alone says that no other node has the store.
	Alone  bool
	CPU    *admission.CPU
	Now    func() time.Time
	Logger *slog.Logger
}

// Schedule is one node's part in the schedule.
type Schedule struct {
	cfg    Config
	folder folder
	status *registry.Table[Status]
	// holder names this run of the node in the lease.
	holder string
}

// Open loads the status. Backups are taken by [Schedule.Run].
func Open(ctx context.Context, cfg Config) (*Schedule, error) {
	status, err := registry.Open(ctx, cfg.Registry, "backups", registry.Options[Status]{})
	return &Schedule{cfg: cfg, folder: newFolder(cfg.Dir, cfg.ShuffleKey), status: status, holder: rand.Text()}, err
}

// Run takes backups until ctx ends.
func (s *Schedule) Run(ctx context.Context) {
	if s.cfg.Dir == "" {
		return
	}
	pauses := retry.Policy{First: min(firstRetry, s.cfg.Every), Longest: min(longestRetry, s.cfg.Every)}.Backoff()
	for {
		pause, err := s.takeIfDue(ctx)
		if ctx.Err() != nil || errors.Is(err, backup.ErrStopping) {
			return
		}
		if err == nil {
			pauses.Reset()
		} else {
			pause = pauses.Next()
			s.cfg.Logger.Error("a scheduled backup failed; trying again", "dir", s.cfg.Dir, "in", pause.Round(time.Second), "err", err)
			s.reportFailure(ctx)
		}
		s.sleep(ctx, pause)
	}
}

// sleep ends once either clock has moved by d. The wall clock may be set back, and the other stands still while a machine is suspended.
func (s *Schedule) sleep(ctx context.Context, d time.Duration) {
	end := s.cfg.Now().Round(0).Add(d)
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	for s.cfg.Now().Before(end) {
		if !wait.For(ctx, time.Second) {
			return
		}
	}
}

// takeIfDue takes a backup if one is due and no other node is at it, and returns when to look again.
func (s *Schedule) takeIfDue(ctx context.Context) (pause time.Duration, err error) {
	// The folder is read before the lease, so a free lease proves that these drafts are dead.
	files, drafts, err := s.folder.list()
	if err != nil {
		return 0, err
	}
	current, err := s.readLease(ctx)
	if err != nil {
		return 0, err
	}
	busyPause := min(renewEvery, s.cfg.Every)
	if current.Holder != s.holder && s.cfg.Now().Before(current.Until) {
		return busyPause, nil
	}
	if err := s.folder.remove(drafts); err != nil {
		s.cfg.Logger.Warn("cannot remove the draft of an interrupted backup", "err", err)
	}
	if left := s.untilDue(ctx, files, current); left > 0 {
		return left, nil
	}
	err = s.hold(ctx, current)
	if errors.Is(err, link.ErrConflict) {
		return busyPause, nil
	}
	if err != nil {
		return 0, err
	}
	added, err := s.take(ctx)
	s.release(ctx, added.taken)
	return 0, err
}

// untilDue returns the time left until the next backup.
func (s *Schedule) untilDue(ctx context.Context, files []file, current lease) time.Duration {
	now := s.cfg.Now()
	believed := func(t time.Time) time.Time {
		if t.After(now.Add(clockSkew)) {
			return time.Time{}
		}
		return t
	}
	last := believed(s.Status().Taken)
	// The status lacks a backup if the store was restored, or the node died just after taking it.
	for _, file := range slices.Backward(files) {
		if believed(file.taken).After(last) {
			last = file.taken
			s.reportSuccess(ctx, file)
		}
	}
	if believed(current.Taken).After(last) {
		last = current.Taken
	}
	return last.Add(s.cfg.Every).Sub(now)
}

// take adds a backup to the folder while it renews the lease, and then removes the oldest.
func (s *Schedule) take(ctx context.Context) (file, error) {
	ctx, cancel := context.WithCancelCause(s.cfg.CPU.Background(ctx))
	var renewing sync.WaitGroup
	renewing.Go(func() { cancel(s.renew(ctx)) })
	defer renewing.Wait()
	defer cancel(nil)

	began := s.cfg.Now()
	var summary backup.Summary
	added, err := s.folder.add(ctx, began.Truncate(time.Second), func(out io.Writer) (err error) {
		summary, err = s.cfg.Backups.Take(ctx, out, began)
		return err
	})
	if err != nil {
		return file{}, err
	}
	s.reportSuccess(ctx, added)
	s.cfg.Logger.Info("took a scheduled backup", "file", filepath.Join(s.cfg.Dir, added.name),
		"links", summary.Links, "bytes", added.bytes, "took", s.cfg.Now().Sub(began).Round(time.Millisecond))
	if err := s.folder.prune(added, s.cfg.Keep); err != nil {
		s.cfg.Logger.Warn("cannot remove an old backup", "err", err)
	}
	return added, nil
}
