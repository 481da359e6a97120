package node

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ringlet/internal/service/backup"
	"ringlet/internal/service/backup/schedule"
)

// checkBackups refuses a schedule that cannot work, and makes its folder.
func (s *settings) checkBackups() error {
	switch {
	case s.BackupDir == "":
		return nil
	case s.BackupEvery < time.Second:
		return errors.New("--backup-every must be at least 1s, as in 1d")
	case s.BackupKeep < 1:
		return errors.New("--backup-keep must be at least 1")
	}
	if err := schedule.CheckFolder(s.BackupDir); err != nil {
		return fmt.Errorf("--backup-dir %s cannot be used: %w", s.BackupDir, err)
	}
	return nil
}

// openBackups comes after all that flush stores. The schedule runs once the node does.
func (n *Node) openBackups(ctx context.Context) (err error) {
	n.backups = backup.New(backup.Config{
		Source: n.store, Flush: n.flush, Audit: n.audit, CPU: n.cpu, Version: n.cfg.Version, Now: n.cfg.Now, Logger: n.cfg.Logger,
	})
	n.closers = append(n.closers, n.backups.Close)
	n.schedule, err = schedule.Open(ctx, schedule.Config{
		Dir: n.cfg.BackupDir, Every: n.cfg.BackupEvery, Keep: n.cfg.BackupKeep,
		Backups: n.backups, ShuffleKey: n.store.Region().ShuffleKey, Rows: n.store, Registry: n.store, Alone: n.shared == nil,
		CPU: n.cpu, Now: n.cfg.Now, Logger: n.cfg.Logger,
	})
	return err
}

func (n *Node) collectBackups(out scrape) {
	status := n.schedule.Status()
	taken := max(status.Taken.Unix(), 0)
	gauge(out, "ringlet_backup_last_success_timestamp_seconds", "When the last scheduled backup of any node began, or 0.", taken)
	gauge(out, "ringlet_backup_last_size_bytes", "Size of that backup.", status.Bytes)
	gauge(out, "ringlet_backup_failures", "Scheduled backups that have failed since.", status.Failures)
	var interval time.Duration
	if n.cfg.BackupDir != "" {
		interval = n.cfg.BackupEvery
	}
	gauge(out, "ringlet_backup_interval_seconds", "This node's --backup-every, or 0 if it takes no backups.", interval.Seconds())
}
