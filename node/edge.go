package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"ringlet/internal/edge"
	"ringlet/internal/edge/origins"
	"ringlet/internal/edge/outbox"
	"ringlet/internal/edge/relay"
	"ringlet/internal/edge/warm"
	"ringlet/internal/link"
	"ringlet/internal/server/redirect"
	"ringlet/internal/service/edges/protocol"
)

const leaveTimeout = 2 * time.Second

// Edge is a node whose store is far away: it serves from its own cache, and asks an origin for the rest. Its ports are bound.
type Edge struct {
	frame
	cfg     EdgeConfig
	origins *origins.Set
	store   *edge.Store
	warm    *warm.Loader
	outbox  *outbox.Outbox
	relay   *relay.Relay
	// These are nil without HTTPListen, and without ACME.
	plain        *edge.PlainPort
	certificates *edge.Certificates
	// process tells this run from the edge's earlier ones.
	process string
	started time.Time
}

// NewEdge checks cfg and binds the ports. The caller must go on to [Edge.Run], which releases them.
func NewEdge(cfg EdgeConfig) (*Edge, error) {
	e := &Edge{cfg: cfg, process: rand.Text(), started: time.Now()}
	if err := e.open(); err != nil {
		_ = e.close()
		return nil, err
	}
	return e, nil
}

func (e *Edge) open() (err error) {
	if e.front, err = newFront(&e.cfg.Serving, e.cfg.ACME); err != nil {
		return err
	}
	if e.origins, err = e.cfg.origins(); err != nil {
		return err
	}
	if err := e.cfg.check(); err != nil {
		return err
	}
	if err := e.bindPorts(); err != nil {
		return err
	}
	if err := e.shareCPU(); err != nil {
		return err
	}
	e.closers = append(e.closers, e.origins.Close)
	e.background(e.origins.Run)
	e.store = edge.New(edge.Config{
		Origins: e.origins, CacheBytes: e.cfg.CacheSize, Report: e.report, Now: e.cfg.Now, Logger: e.cfg.Logger,
	})
	e.resolver = e.store.Cache
	e.background(func(ctx context.Context) { e.resolver.Refresh(ctx, refreshAfter) })
	e.startWarming()
	if err := e.startCounting(); err != nil {
		return err
	}
	e.followCertificates()
	e.openRelay()
	e.buildServers()
	return nil
}

func (e *Edge) buildServers() {
	sources := e.front.sources()
	sources.Edge = e.cfg.Name
	e.visits = redirect.New(redirect.Config{
		Resolver: e.resolver, CPU: e.cpu, Domains: e.store, Clicks: e.counter, Origin: originRole{e.store, e.relay}, Sources: sources,
		UnknownPerMinute: e.cfg.UnknownCodeRate, Env: link.Env{Now: e.cfg.Now, Blocks: e.store.Blocks}, Logger: e.cfg.Logger,
	})
	mux := &edge.Mux{Store: e.store, Visits: e.visits, Pass: e.relay.Pass, Plain: e.plain, Ready: e.edgeReady, Health: e.health}
	metrics := newRegistry()
	e.listen(mux.Serve, internalRoutes(metrics, func(context.Context) error { return e.edgeReady() }, e.store.Serves))
	metrics.MustRegister(prometheus.CollectorFunc(e.collect)) // this collects once, so every part must be there
}

// originRole implements [redirect.Origin].
type originRole struct {
	*edge.Store
	*relay.Relay
}

// edgeReady passes while no origin answers, since cached links still redirect then.
func (e *Edge) edgeReady() error {
	if !e.store.Serving() {
		return edge.ErrNotServing
	}
	return e.ready(context.Background())
}

func (e *Edge) health() error {
	return cmp.Or(e.edgeReady(), e.origins.Health(), e.certificateHealth())
}

func (e *Edge) report() protocol.Report {
	cache := e.resolver.Stats()
	box := e.outbox.Stats()
	host, _ := os.Hostname()
	return protocol.Report{
		Host: fmt.Sprintf("%s:%d", host, e.publicPort.Addr().(*net.TCPAddr).Port), Version: e.cfg.Version,
		Process: e.process, UptimeSeconds: time.Since(e.started).Seconds(), LagSeconds: e.store.Lag().Seconds(),
		CacheLinks: cache.Links, CacheBytes: int64(cache.Bytes), CacheLimitBytes: e.cfg.CacheSize, Hits: cache.Hits, Misses: cache.Misses,
		Warm:          e.reportWarming(),
		WaitingClicks: box.Waiting, OutboxBytes: box.Bytes, OutboxLimitBytes: e.cfg.ClicksDisk,
	}
}

// leave takes the edge off its origins' list.
func (e *Edge) leave(ctx context.Context) error {
	if !e.store.Serving() {
		return nil
	}
	return e.origins.Call(ctx, protocol.PathLeave, e.report(), &struct{}{}, leaveTimeout/2)
}

// Run serves until ctx ends, and then stops as a node does. It fails if the origins refuse its key from the start.
func (e *Edge) Run(ctx context.Context) error {
	ended := make(chan error, 2)
	e.closeWithin(leaveTimeout, e.leave, slog.LevelInfo, "the origins will list this edge as silent, since they did not hear that it stops")
	e.background(func(ctx context.Context) { ended <- e.store.Run(ctx) })
	var servers sync.WaitGroup
	e.public.Start()
	servers.Go(func() { ended <- fmt.Errorf("a listener failed: %w", e.internal.Serve(e.internalPort)) })
	e.logServing("name", e.cfg.Name)

	var failure error
	select {
	case <-ctx.Done():
	case failure = <-ended:
	}
	e.beginStop()
	if failure == nil {
		time.Sleep(e.cfg.DrainDelay)
	}
	e.stopServers()
	servers.Wait()
	return errors.Join(failure, e.close())
}
