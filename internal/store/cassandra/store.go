package cassandra

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
	"github.com/maypok86/otter/v2"

	"ringlet/idgen"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/changes/tail"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/registry"
	"ringlet/internal/store"
)

// Config describes one node's use of Cassandra.
type Config struct {
	Access
	// Region is the datacenter that this node belongs to.
	Region string
	// WriteConsistency is who must have a link before it is acknowledged.
	// Empty means LOCAL_QUORUM.
	WriteConsistency string
	// StatsRetention is how long the detail of clicks is kept. Zero is for ever.
	StatsRetention time.Duration
	// AuditRetention is how long audit events are kept. Zero is for ever.
	AuditRetention time.Duration
	Waits          Waits
	Logger         *slog.Logger
}

// Store implements every interface that the services need of a store.
type Store struct {
	access     Access
	logger     *slog.Logger
	writeLevel gocql.Consistency
	retention  time.Duration
	waits      Waits
	shuffleKey []byte
	codec      *idgen.Codec

	local *region
	// others has the keyspace's other regions. The slice never changes.
	others atomic.Pointer[[]*region]
	// numbered is the catalog's list of regions, which has the removed ones too.
	numbered atomic.Pointer[[]regionEntry]
	index    *indexCache
	cuts     *cutCache
	gaps     *gapCache
	// tail has what the followers have read last.
	tail tail.Tail
	// watchers has the merge function of each registry table. It is complete when Follow is called.
	watchers map[string]func([]registry.Entry)
	// slot is the stamp that this node changes.
	slot int

	auditRetention time.Duration
	// auditHeads has the lists and slots for which this node has written an event to the head. A lost entry costs one more there.
	auditHeads *otter.Cache[partition, struct{}]

	// lastDelta is the latest time given to a delta of clicks.
	lastDelta atomic.Int64
	folds     taskQueue[clicks.Subject]
	recounts  taskQueue[link.Term]
	tagChecks taskQueue[link.Term]
	reindexes taskQueue[edit]
	// listed has the links that this node has lately posted as clicked.
	listed        *store.Recent[listedLink]
	clickedMoves  delayedQueue[*clickedMove]
	clickedCounts delayedQueue[link.Term]
	importedSums  taskQueue[link.Term]
	// sweeper is set while this node is the one that removes totals.
	sweeper atomic.Bool
	damage  clicks.Damage
	clocks  clockWatch
	drained drainFlag

	homeReads, replays atomic.Uint64

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open connects to the node's region, and to the others if they answer. It
// refuses a keyspace that has not been migrated for this version and region.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	s, err := connect(ctx, cfg, (*catalog).checkServable)
	if err != nil {
		return nil, err
	}
	s.startBackground()
	return s, nil
}

// connect returns a store that does no background work, if the keyspace passes a check.
func connect(ctx context.Context, cfg Config, check func(c *catalog, keyspace, region string) error) (*Store, error) {
	if cfg.Region == "" {
		return nil, errors.New("--cassandra needs --region: the name of this node's Cassandra datacenter")
	}
	level, err := parseConsistency(cfg.WriteConsistency)
	if err != nil {
		return nil, err
	}
	first, c, err := bootstrap(ctx, &cfg.Access, cfg.Logger, gocql.LocalQuorum, gocql.Quorum)
	if err != nil {
		return nil, err
	}
	first.close()
	if err := check(c, cfg.Keyspace, cfg.Region); err != nil {
		return nil, err
	}
	s := &Store{
		access: cfg.Access, logger: cfg.Logger, writeLevel: level, retention: cfg.StatsRetention, waits: cfg.Waits.withDefaults(),
		shuffleKey: c.shuffleKey, index: newIndexCache(), watchers: map[string]func([]registry.Entry){}, slot: rand.IntN(stampSlots),
		listed: store.NewRecent[listedLink](),
		cuts:   newCutCache(), gaps: newGapCache(),
		auditRetention: cfg.AuditRetention, auditHeads: otter.Must(&otter.Options[partition, struct{}]{MaximumSize: 1 << 13}),
	}
	if s.codec, err = idgen.NewCodec(c.shuffleKey); err != nil {
		return nil, err
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.local = s.newRegion(c, cfg.Region)
	s.local.seeds = cfg.Hosts
	s.others.Store(&[]*region{})
	if err := retryConnect(ctx, func() error { return s.local.connect(ctx) }); err != nil {
		s.stop()
		return nil, fmt.Errorf("cannot reach a quorum of Cassandra's nodes in the region %s: %w", cfg.Region, err)
	}
	s.running.Go(s.local.watch)
	s.refreshRegions(ctx, c)
	return s, nil
}

// ConfirmOpen fails if a restore has begun since the store was opened. A node calls it after it has asked for its worker
// lease. A restore marks the keyspace before it looks for leases, so one of the two sees the other.
func (s *Store) ConfirmOpen(ctx context.Context) error {
	var c catalog
	if err := c.readMeta(ctx, s.session().admin(), s.access.Keyspace, gocql.LocalQuorum); err != nil {
		return fmt.Errorf("read the state of the keyspace: %w", err)
	}
	if err := c.checkNotRestoring(s.access.Keyspace); err != nil {
		return err
	}
	// A region that has just been added may not have these rows yet.
	rekeyed := c.shuffleKey != nil && !bytes.Equal(c.shuffleKey, s.shuffleKey)
	if rekeyed || c.number(s.local.Name) > s.local.number {
		return fmt.Errorf("a backup was restored into the keyspace %s while this node started: start it again", s.access.Keyspace)
	}
	return nil
}

// startBackground starts the background work, which ends when the store is closed.
func (s *Store) startBackground() {
	reindex := func(ctx context.Context, e edit) error { return s.reindex(ctx, e.old, e.next) }
	s.running.Go(func() { s.folds.run(s.ctx, s.logger, "roll clicks up", s.fold) })
	s.running.Go(func() { s.recounts.run(s.ctx, s.logger, "count a tag's links", s.recount) })
	s.running.Go(func() { s.tagChecks.run(s.ctx, s.logger, "check a tag's links", s.checkTag) })
	s.running.Go(func() { s.reindexes.run(s.ctx, s.logger, "index an edited link", reindex) })
	s.running.Go(func() {
		s.clickedMoves.run(s.ctx, s.logger, "list an edited link as clicked", s.waits.PurgeGrace, s.moveClickedAgain)
	})
	s.running.Go(func() {
		s.clickedCounts.run(s.ctx, s.logger, "count a tag's clicked links", recountAfter, s.recountClicked)
	})
	s.running.Go(func() { s.importedSums.run(s.ctx, s.logger, "add up a tag's imported clicks", s.resumImported) })
	s.running.Go(func() { s.electSweeper(asControl(s.ctx)) })
	s.running.Go(func() {
		s.asSweeper(s.ctx, "remove the totals and history of purged links", s.waits.Sweep, s.sweepPurges)
	})
	s.running.Go(func() { s.asSweeper(s.ctx, "look for totals that have no link", scanRetry, s.scanTotals) })
	s.running.Go(func() { s.asSweeper(s.ctx, "look for history that has no link", scanRetry, s.scanVersions) })
	s.running.Go(func() {
		s.asSweeper(s.ctx, "look for counts of clicks used that have no link", scanRetry, s.scanLimits)
	})
	s.running.Go(func() { s.watchClocks(asControl(s.ctx)) })
}

// Follow calls tell with every record that any node of any region claims, edits
// or deletes from now on, at least once and in any order. It returns at once,
// and must be called once, before anything read from the store is cached.
// It also starts the watchers of [Store.WatchEntries].
//
// While a region is out of reach, its last records are passed again and again.
// These reminders have Edited unset, since no CDN needs another purge.
func (s *Store) Follow(tell func(*link.Record)) {
	changed := func(r *link.Record) {
		s.gaps.follow(r)
		tell(r)
	}
	s.startFollowers(changed)
	s.running.Go(func() {
		ctx := asControl(s.ctx)
		for wait.For(ctx, refreshEvery) {
			if c, err := readCatalog(ctx, s.session(), s.access.Keyspace, gocql.LocalQuorum); err == nil {
				s.refreshRegions(ctx, c)
				s.startFollowers(changed)
			}
		}
	})
}

// Close stops the background work and disconnects. It logs the links whose edits failed, and are still not indexed.
func (s *Store) Close() error {
	s.finishClickedCounts()
	s.stop()
	s.running.Wait()
	var codes []string
	for e := range s.reindexes.take() {
		codes = append(codes, e.next.Key.Code)
	}
	if len(codes) > 0 {
		s.logger.Error("stopping with edits that failed half way; send them again, or lists may miss these links",
			"links", len(codes), "codes", codes[:min(len(codes), 100)])
	}
	return nil
}

// Region returns the number and key of this node's codes.
func (s *Store) Region() store.Region {
	return store.Region{Number: s.local.number, ShuffleKey: s.shuffleKey}
}

// Stats describes the store's traffic with the regions.
type Stats struct {
	// Connected says of each region whether its Cassandra answers.
	Connected map[string]bool
	// Waiting is how many statements wait for their turn, in all regions.
	Waiting int
	// HomeReads counts local misses that were looked up in another region.
	HomeReads uint64
	// Replays counts changes that this node brought in from another region's log.
	Replays uint64
}

// Stats returns the current figures.
func (s *Store) Stats() Stats {
	stats := Stats{Connected: map[string]bool{}, HomeReads: s.homeReads.Load(), Replays: s.replays.Load()}
	for _, r := range s.regions() {
		stats.Connected[r.Name] = r.connected()
		stats.Waiting += r.traffic.queue.Waiting() + r.traffic.crossing.queue.Waiting()
	}
	return stats
}
