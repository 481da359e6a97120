// Package outbox keeps an edge's clicks on disk until an origin has them, and delivers them so that they count once.
//
// Only the region that was offered a batch can recognise it again. So before its first offer, a batch's files are pinned to
// that region by their names. A region gets no further batch until it has taken that one.
package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/edge/origins"
	"ringlet/internal/service/clicks"
)

// MinBytes is the least bound that leaves room for the largest files.
const MinBytes = 1 << 20

// Config describes an [Outbox]. All fields are required.
type Config struct {
	// DataDir is made if it is missing.
	DataDir string
	// MaxBytes bounds the room that the files take on disk.
	MaxBytes int64
	Origins  *origins.Set
	Logger   *slog.Logger
}

// Outbox is a [clicks.Writer] and a [clicks.Stream].
type Outbox struct {
	cfg  Config
	dir  string
	lock *os.File
	// saving is held while a file is added, so that two cannot take the same room.
	saving sync.Mutex
	// pinning is held while files are chosen for a region, so that two cannot take the same.
	pinning sync.Mutex
	// unsaved has the events that are not yet in a file.
	unsaved eventBuffer

	mu sync.Mutex
	// deployment is that of the origins, once one has answered.
	deployment string
	// counts are the files of counts that no region was offered, and events those of events. Both have the oldest first.
	counts, events []file
	// regions are by their IDs.
	regions map[string]*region
	// usedBytes includes the files that are damaged, or for another deployment.
	usedBytes  int64
	lastNumber int64
	// changed is closed and replaced when there may be something new to send.
	changed chan struct{}

	stored, damaged, failures, eventsSent, eventsDropped atomic.Uint64
}

// Open locks the folder, and lists what an earlier run has left. The caller must call [Outbox.Close].
func Open(cfg Config) (o *Outbox, err error) {
	o = &Outbox{cfg: cfg, dir: filepath.Join(cfg.DataDir, "outbox"), regions: map[string]*region{}, changed: make(chan struct{})}
	if o.lock, err = lockFolder(o.dir); err != nil {
		return nil, err
	}
	if err := o.list(); err != nil {
		return nil, errors.Join(err, o.Close())
	}
	return o, nil
}

// Close releases the folder.
func (o *Outbox) Close() error { return o.lock.Close() }

// AddClicks implements [clicks.Writer]. If it fails, the batch is left with the entries that are not on disk.
func (o *Outbox) AddClicks(ctx context.Context, batch *clicks.Batch) error {
	defer o.wake()
	for len(batch.Entries) > 0 {
		admission.Yield(ctx)
		packed, rest := clicks.Pack(batch.Entries)
		taken := clicks.Batch{Entries: batch.Entries[:len(batch.Entries)-len(rest)]}
		if err := o.save(kindCounts, taken.Visits(), packed); err != nil {
			return fmt.Errorf("keep clicks on disk: %w", err)
		}
		batch.Entries = rest
	}
	return nil
}

func (o *Outbox) wake() {
	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.changed)
	o.changed = make(chan struct{})
}

// identify reports whether the deployment is known. It cannot change during a run, since no other would take the edge's key.
// When it is first known, the files of other deployments are put out of reach. The caller holds the lock.
func (o *Outbox) identify() bool {
	if o.deployment != "" {
		return true
	}
	for _, origin := range o.cfg.Origins.All() {
		o.deployment = cmp.Or(o.deployment, origin.State().DeploymentID)
	}
	if !hexID.MatchString(o.deployment) {
		o.deployment = ""
		return false
	}
	others := 0
	isOther := func(f file) bool {
		if f.deployment != o.deployment {
			others++
		}
		return f.deployment != o.deployment
	}
	o.counts = slices.DeleteFunc(o.counts, isOther)
	o.events = slices.DeleteFunc(o.events, isOther)
	for _, r := range o.regions {
		r.pinned = slices.DeleteFunc(r.pinned, isOther)
	}
	if others > 0 {
		o.cfg.Logger.Warn("clicks on disk were counted for another Ringlet, and are not sent to this one; point the edge back, or delete them",
			"files", others, "folder", o.dir, "keep", o.deployment+"-*")
	}
	return true
}

// Stats describes an outbox.
type Stats struct {
	// Bytes is the room taken on disk.
	Bytes int64
	// Waiting visits are on disk, the first of them for Oldest. Stored ones were taken by an origin.
	Waiting int64
	Oldest  time.Duration
	Stored  uint64
	// Failures are of deliveries, which are retried.
	Failures, DamagedFiles uint64

	EventsWaiting             int64
	EventsSent, EventsDropped uint64
}

// Stats returns the current figures.
func (o *Outbox) Stats() Stats {
	o.mu.Lock()
	defer o.mu.Unlock()
	stats := Stats{
		Bytes: o.usedBytes, Stored: o.stored.Load(), Failures: o.failures.Load(), DamagedFiles: o.damaged.Load(),
		EventsWaiting: visitsIn(o.events), EventsSent: o.eventsSent.Load(), EventsDropped: o.eventsDropped.Load(),
	}
	add := func(files []file) {
		if len(files) > 0 {
			stats.Waiting += visitsIn(files)
			stats.Oldest = max(stats.Oldest, time.Since(time.UnixMicro(files[0].number)))
		}
	}
	add(o.counts)
	for _, r := range o.regions {
		add(r.pinned)
	}
	return stats
}
