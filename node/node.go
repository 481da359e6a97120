// Package node is one running Ringlet server, or one edge. It only wires the parts together,
// and stops them in order.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/idgen"
	"ringlet/internal/cluster"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/outbound/kafka"
	"ringlet/internal/server/api"
	"ringlet/internal/server/listener"
	"ringlet/internal/server/redirect"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/backup/schedule"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/bulk"
	"ringlet/internal/service/certificates"
	"ringlet/internal/service/changes"
	"ringlet/internal/service/changes/tail"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/limits"
	"ringlet/internal/service/links"
	"ringlet/internal/service/move"
	"ringlet/internal/service/passwords"
	"ringlet/internal/service/reindex"
	"ringlet/internal/service/tags"
	"ringlet/internal/service/upgrade"
	"ringlet/internal/service/webhooks"
	"ringlet/internal/store/cassandra"
	"ringlet/internal/transfer/upload"
)

// Node is a server whose store is open and whose ports are bound.
type Node struct {
	frame
	cfg *settings

	// These two are nil unless certificates come by ACME.
	certificates *certificates.Service
	challenge    fasthttp.RequestHandler
	acmeForEdges *edges.ACME
	// internalSides separates the peers' TLS from the plain HTTP of metrics.
	internalSides *listener.Splitter

	store backend
	// shared is the store if it is Cassandra, and else nil.
	shared  *cassandra.Store
	codes   *idgen.Generator
	cluster *cluster.Cluster
	// gate is nil on the embedded store.
	gate    *upgrade.Gate
	changes *changes.Publisher
	// ownTail has the changes to the embedded store.
	ownTail  tail.Tail
	edges    *edges.Service
	links    *links.Service
	limits   *limits.Service
	mends    *links.Mends
	hasher   *passwords.Hasher
	guesses  *passwords.Checker
	jobs     *jobs.Service
	move     *move.Service
	reindex  *reindex.Service
	bulk     *bulk.Service
	tags     *tags.Service
	uploads  *upload.Service
	webhooks *webhooks.Service
	backups  *backup.Service
	schedule *schedule.Schedule
	api      *api.API
	// purger is nil if there is no CDN to purge.
	purger *cdn.Purger
	// stream is nil if clicks go to no Kafka.
	stream    *kafka.Producer
	audit     *audit.Log
	guard     *access.Guard
	sessions  *access.Sessions
	meter     *access.Meter
	domains   *domains.Set
	blocklist *blocklist.List

	edgeDirectory *edges.Directory
}

// New checks cfg, binds the ports and opens the store. The caller must go on to
// [Node.Run], which releases them.
func New(ctx context.Context, cfg Config) (*Node, error) {
	checked, err := newSettings(cfg)
	if err != nil {
		return nil, err
	}
	n := &Node{frame: frame{front: checked.front}, cfg: checked}
	if err := n.open(ctx); err != nil {
		_ = n.close()
		return nil, err
	}
	return n, nil
}

func (n *Node) open(ctx context.Context) (err error) {
	// Ports come first, so that a start that fails on one makes no admin key.
	if err := n.bindPorts(); err != nil {
		return err
	}
	base, policy, err := n.site()
	if err != nil {
		return err
	}
	if err := n.cfg.checkBackups(); err != nil {
		return err
	}
	if err := n.shareCPU(); err != nil {
		return err
	}
	if err := n.openStore(ctx); err != nil {
		return err
	}
	n.closers = append(n.closers, n.store.Close)
	if err := n.startCodes(ctx); err != nil {
		return err
	}
	if err := n.openRegistries(ctx, base, policy); err != nil {
		return err
	}
	if err := n.openWebhooks(ctx); err != nil {
		return err
	}
	if err := n.openJobs(ctx); err != nil {
		return err
	}
	if err := n.openMove(ctx); err != nil {
		return err
	}
	if err := n.openACME(ctx, base); err != nil {
		return err
	}
	n.startPurger()
	if err := n.openCluster(); err != nil {
		return err
	}
	n.tags = tags.New(tags.Config{Store: n.store, Clicks: n.newReporter(), Now: n.cfg.Now, Logger: n.cfg.Logger})
	n.background(n.tags.Run)
	n.hasher = passwords.NewHasher(runtime.GOMAXPROCS(0))
	gate, err := n.openGate(ctx)
	if err != nil {
		return err
	}
	n.limits = limits.New(n.move.GuardLimits(n.store))
	inBulk, _ := n.store.(links.Bulk)
	n.links = links.New(links.Config{
		Links: n.store, Index: n.store, Versions: n.store, Claims: n.store, Bulk: inBulk, Gate: gate, Codes: n.codes, Mends: n.mends,
		Changes: n.changes, Quotas: n.meter, Sharing: n.cluster, Domains: n.domains, Workspaces: n.guard, Audit: n.audit, Tags: n.tags,
		Passwords: n.hasher, Limits: n.limits, Webhooks: n.webhooks,
		Style: n.cfg.style, DefaultTTL: n.cfg.DefaultTTL, DeletedFor: n.cfg.GoneFor, ExpiredFor: n.cfg.expiredFor, Now: n.cfg.Now,
		Env: n.env(), Places: n.front.places,
	})
	// The counter stops first, so that webhooks get its last clicks.
	n.background(n.webhooks.Run)
	if err := n.startCounting(); err != nil {
		return err
	}
	n.registerWorkers()
	if err := n.openReindex(ctx); err != nil {
		return err
	}
	if err := n.openBackups(ctx); err != nil {
		return err
	}
	if err := n.openEdges(ctx); err != nil {
		return err
	}
	if n.shared != nil {
		// This comes after the last registry is opened, since it starts watching them.
		n.shared.Follow(n.changes.Logged)
	}
	n.guesses = passwords.NewChecker(n.hasher, n.cluster, n.cfg.Now)
	n.visits = redirect.New(redirect.Config{
		Resolver: n.resolver, CPU: n.cpu, Domains: n.domains, Clicks: n.counter, Mends: n.links, Limits: n.limits, Passwords: n.guesses,
		Sources: n.front.sources(), UnknownPerMinute: n.cfg.UnknownCodeRate, Env: *n.env(), HTTPS: n.secureBase(base), Logger: n.cfg.Logger,
	})
	return n.buildServers(base)
}

func (n *Node) startCodes(ctx context.Context) error {
	region := n.store.Region()
	codec, err := idgen.NewCodec(region.ShuffleKey)
	if err != nil {
		return err
	}
	n.codes, err = idgen.Start(ctx, idgen.Config{
		Codec: codec, Leases: n.store, Datacenter: region.Number, Scatter: n.shared == nil, Now: n.cfg.Now, Logger: n.cfg.Logger,
		Label: cluster.HolderLabel(),
	})
	if err == nil {
		n.closeWithin(3*time.Second, n.codes.Close, slog.LevelWarn, "the worker number stays taken until its lease lapses")
	}
	if n.shared != nil {
		// A restore holds every worker number, so its message is the clearer one.
		return cmp.Or(n.shared.ConfirmOpen(ctx), err)
	}
	return err
}

// GossipAddress returns what other nodes give as [Config.Join] to join this one,
// or "" if it does not gossip.
func (n *Node) GossipAddress() string { return n.cluster.GossipAddress() }

// Run joins the cluster and serves until ctx ends. It then fails readiness,
// leaves the ring, waits DrainDelay, finishes the requests in flight, flushes
// its clicks, and closes.
func (n *Node) Run(ctx context.Context) error {
	n.cluster.Join()
	if n.gate != nil {
		n.background(n.gate.Run)
	}
	n.background(n.jobs.Run)
	n.background(n.reindex.Run)
	n.background(n.move.Run)
	n.background(n.schedule.Run)
	var servers sync.WaitGroup
	ended := make(chan error, 1)
	n.public.Start()
	stopOrders := n.startOrders()
	servers.Go(func() { ended <- n.internal.Serve(n.internalSides.Plain) })
	n.logServing("gossip", n.GossipAddress())

	var failure error
	select {
	case <-ctx.Done():
	case err := <-ended:
		failure = fmt.Errorf("a listener failed: %w", err)
	}
	n.beginStop()
	n.cluster.Leave()
	stopOrders()
	time.Sleep(n.cfg.DrainDelay)
	n.backups.Stop()
	n.stopServers()
	servers.Wait()
	return errors.Join(failure, n.close())
}
