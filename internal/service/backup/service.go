package backup

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"golang.org/x/sync/semaphore"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
)

const (
	// maxDownloads run at once on a node, beside a scheduled backup. Each reads the whole store.
	maxDownloads = 2
	// longestDownload ends the download of a reader that never quite stalls, since the store keeps old data for it meanwhile.
	longestDownload = 24 * time.Hour
	flushTimeout    = 10 * time.Second
)

// ErrStopping ends the backups of a node that stops.
var ErrStopping = errors.New("the node is stopping")

// Config holds the service's collaborators.
type Config struct {
	Source Source
	// Flush stores what the node holds only in memory, such as its latest clicks.
	Flush   func(ctx context.Context) error
	Audit   *audit.Log
	CPU     *admission.CPU
	Version string
	Now     func() time.Time
	Logger  *slog.Logger
}

// Service takes the backups of a running node, as background work.
type Service struct {
	cfg       Config
	downloads *semaphore.Weighted
	running   context.Context
	stop      context.CancelFunc
}

// New returns a service, which must be closed before its store.
func New(cfg Config) *Service {
	s := &Service{cfg: cfg, downloads: semaphore.NewWeighted(maxDownloads)}
	s.running, s.stop = context.WithCancel(context.Background())
	return s
}

// Download writes a backup for an operator. It has every workspace's data, and the server's secrets.
func (s *Service) Download(ctx context.Context, caller *access.Principal, out io.Writer) error {
	if err := caller.Require(access.Operator); err != nil {
		return err
	}
	if !s.downloads.TryAcquire(1) {
		return link.Limited(5*time.Second, "this node is sending %d backups already; try again when one has ended", maxDownloads)
	}
	defer s.downloads.Release(1)
	// A server whose disk is full cannot store the event, and needs its backup all the more.
	s.cfg.Audit.Note(ctx, caller.ServerEvent(wire.BackupStarted, "server"))
	ctx, cancel := context.WithTimeoutCause(ctx, longestDownload, errors.New("the download has taken a whole day"))
	defer cancel()
	if _, err := s.Take(ctx, out, s.cfg.Now()); err != nil {
		return link.Errorf(link.ErrUnavailable, "the backup failed: %v", err)
	}
	return nil
}

// Take writes a backup that begins now, for the node itself.
func (s *Service) Take(ctx context.Context, out io.Writer, now time.Time) (Summary, error) {
	if s.running.Err() != nil {
		return Summary{}, ErrStopping
	}
	ctx, cancel := context.WithCancelCause(s.cfg.CPU.Background(ctx))
	defer cancel(nil)
	defer context.AfterFunc(s.running, func() { cancel(ErrStopping) })()
	s.flush(ctx)
	summary, err := Write(ctx, out, s.cfg.Source, s.cfg.Version, now)
	if err != nil {
		return Summary{}, cmp.Or(context.Cause(ctx), err)
	}
	return summary, nil
}

// flush only logs a failure, since a store that takes no writes may still be read.
func (s *Service) flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	if err := s.cfg.Flush(ctx); err != nil {
		s.cfg.Logger.Warn("a backup lacks the clicks and counts that the store has not taken yet", "err", err)
	}
}

// Stop ends the backups in progress with [ErrStopping], and refuses new ones.
func (s *Service) Stop() { s.stop() }

// Close stops the service, and waits until no download reads the store.
func (s *Service) Close() error {
	s.Stop()
	return s.downloads.Acquire(context.Background(), maxDownloads)
}
