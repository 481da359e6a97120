package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"ringlet/internal/concurrency/admission"
)

const (
	blockCacheBytes = 24 << 20
	memTableBytes   = 16 << 20
)

func (s *Store) options() *pebble.Options {
	log := &pebbleLog{logger: s.cfg.Logger, dir: s.cfg.Dir, exit: os.Exit}
	opts := &pebble.Options{
		FS:   yieldingFS{reserveFS{s.cfg.fs, s.disk.reserve}, s.cfg.CPU},
		Lock: s.lock,
		// Named, so that a newer Pebble does not upgrade folders unasked.
		FormatMajorVersion: pebble.FormatWALSyncChunks,
		Comparer:           comparer(),
		// Pebble takes its memtables out of the cache's budget.
		CacheSize:    blockCacheBytes + 2*memTableBytes,
		MemTableSize: s.disk.memTableSize(),
		// Codes and terms are random, so each compaction of new tables rewrites all that
		// lies below them. Waiting for six layers of them, not two, does that less often.
		L0CompactionThreshold: 12,
		// Far above that, since compactions cannot run on a full disk, and leases must still be written.
		L0StopWritesThreshold: 96,
		LBaseMaxBytes:         512 << 20,
		Logger:                log,
		EventListener:         &pebble.EventListener{BackgroundError: log.background},
	}
	// Every create looks up a code and a URL that are not there.
	for i := range opts.Levels {
		opts.Levels[i].FilterPolicy = bloom.FilterPolicy(10)
	}
	opts.Experimental.SpanPolicyFunc = oneSpacePerTable
	return opts
}

// oneSpacePerTable ends a table where its key space ends. A table of clicks would otherwise span the
// links, so that each lookup would have to ask it, and its compaction would rewrite them all.
func oneSpacePerTable(first []byte) (policy pebble.SpanPolicy, end []byte, err error) {
	return policy, []byte{first[0] + 1}, nil
}

// pebbleLog passes Pebble's messages to the node's log.
type pebbleLog struct {
	logger *slog.Logger
	dir    string
	exit   func(code int)
}

func (l *pebbleLog) Infof(format string, args ...any) {
	l.logger.Debug("pebble: " + fmt.Sprintf(format, args...))
}

func (l *pebbleLog) Errorf(format string, args ...any) {
	l.logger.Error("pebble: " + fmt.Sprintf(format, args...))
}

// Fatalf must not return, or Pebble would acknowledge a write that failed.
func (l *pebbleLog) Fatalf(format string, args ...any) {
	cause := fmt.Sprintf(format, args...)
	if strings.Contains(cause, syscall.ENOSPC.Error()) {
		l.logger.Error(explain(l.dir, syscall.ENOSPC).Error())
	} else {
		l.logger.Error("cannot write to the data folder, so stopping; no acknowledged link is lost", "dir", l.dir, "err", cause)
	}
	l.exit(1)
}

func (l *pebbleLog) background(err error) {
	l.logger.Error("the store's background work failed and is being retried", "err", err)
}

// yieldingFS makes flushes and compactions take turns on the processor. It does so at the
// one place where they call out of Pebble: the write of each block of a table.
type yieldingFS struct {
	vfs.FS
	cpu *admission.CPU
}

func (fs yieldingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".sst") {
		return file, err
	}
	return yieldingFile{File: file, task: fs.cpu.Background(context.Background())}, nil
}

type yieldingFile struct {
	vfs.File
	task context.Context
}

func (f yieldingFile) Write(b []byte) (int, error) {
	admission.Yield(f.task)
	return f.File.Write(b)
}
