package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/cluster"
	"ringlet/internal/link"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/changes"
	"ringlet/internal/service/links"
	"ringlet/internal/service/passwords"
	"ringlet/internal/service/resolve"
	"ringlet/internal/service/upgrade"
)

// openCluster makes the cache, and the cluster that shares it. A node that does
// not gossip is a cluster of one.
func (n *Node) openCluster() (err error) {
	cfg := cluster.Config{
		Name: n.name(), Label: n.clusterLabel(), Move: n.move.Report,
		Secrets:      slices.DeleteFunc([]string{n.cfg.ClusterSecret, n.cfg.ClusterSecretAlso}, func(s string) bool { return s == "" }),
		GossipListen: n.cfg.GossipListen, Advertise: n.cfg.Advertise, Seeds: n.cfg.Join,
		Calls: n.internalPort.Addr().(*net.TCPAddr), Guesses: passwords.NewLedger(n.cfg.Now), Report: n.report, Logger: n.cfg.Logger,
	}
	if n.shared != nil {
		cfg.Log, cfg.Directory = n.shared, n.shared
	}
	if n.cluster, err = cluster.New(cfg); err != nil {
		return err
	}
	n.internalSides = listener.Split(n.internalPort)
	n.closers = append(n.closers, n.internalSides.Close, n.cluster.Close)

	minted := func(code string) bool {
		_, _, ok := n.store.Minted(code)
		return ok
	}
	cache := resolve.Config{
		Links: n.store, Index: n.store, Minted: minted, Blocklist: n.blocklist, CacheBytes: n.cfg.CacheSize, Now: n.cfg.Now,
	}
	if n.cfg.GossipListen != "" {
		cache.Peers = n.cluster
	}
	n.resolver = resolve.New(cache)
	n.startChanges()
	n.cluster.Serve(n.internalSides.Secure, n.resolver)
	return nil
}

// openGate returns nil on the embedded store, which no other node shares.
func (n *Node) openGate(ctx context.Context) (_ links.Gate, err error) {
	if n.shared == nil {
		return nil, nil
	}
	n.gate, err = upgrade.Open(ctx, upgrade.Config{Registry: n.store, Reports: n.cluster.Reports, Logger: n.cfg.Logger})
	return n.gate, err
}

// env is what the decision about a visit depends on, in this node.
func (n *Node) env() *link.Env {
	return &link.Env{Now: n.cfg.Now, Blocks: n.blocklist.Blocks, CDNTTL: n.cfg.CDNTTL}
}

func (n *Node) name() string { return cmp.Or(n.cfg.NodeName, n.defaultName()) }

// defaultName tells nodes on one machine apart, and stays the same through a restart.
func (n *Node) defaultName() string {
	host, _ := os.Hostname()
	address := n.cfg.GossipListen
	if _, port, _ := net.SplitHostPort(address); port == "" || port == "0" {
		address = n.publicPort.Addr().String()
	}
	return cmp.Or(host, "node") + "@" + address
}

// clusterLabel is the same only for nodes that serve the same links in the same
// region: keyspaces of one name in two Cassandras differ in their shuffle keys.
func (n *Node) clusterLabel() string {
	identity := sha256.Sum256(n.store.Region().ShuffleKey)
	return fmt.Sprintf("ringlet/%s/%x/%.100s", n.cfg.Cassandra.Keyspace, identity[:4], n.cfg.Region)
}

func (n *Node) report() wire.NodeStatus {
	cache := n.resolver.Stats()
	return wire.NodeStatus{
		Region: n.cfg.Region, RegionURL: n.cfg.RegionURL, Version: n.cfg.Version, Worker: n.codes.Worker(), Level: cluster.Level,
		CacheLinks: cache.Links, CacheBytes: int64(cache.Bytes), CacheLimitBytes: n.cfg.CacheSize,
		HitRate: float64(cache.Hits) / float64(max(cache.Hits+cache.Misses, 1)), ReadOnly: n.move.ReadOnly(),
	}
}

// refreshAfter is the age at which a cached link that is still opened is read
// again. The change log makes that needless, except after a writer has crashed.
const refreshAfter = 5 * time.Minute

// startChanges keeps the caches in step with what any node writes.
func (n *Node) startChanges() {
	n.changes = &changes.Publisher{Cache: n.resolver, Peers: n.cluster, CDNTTL: n.cfg.CDNTTL}
	if n.shared == nil {
		// Its changes are not kept through a restart, so each run has a log of its own.
		n.changes.Own = n.ownTail.Open(rand.Text(), 0)
	}
	if n.purger != nil {
		n.changes.CDN = n.purger
	}
	n.background(func(ctx context.Context) { n.changes.PurgeStopped(ctx, n.blocklist, n.domains, n.mends) })
	if n.shared != nil {
		n.background(func(ctx context.Context) { n.resolver.Refresh(ctx, refreshAfter) })
	}
}

func (n *Node) startPurger() {
	if n.cfg.CDNPurge.URL != "" {
		n.purger = cdn.NewPurger(n.cfg.CDNPurge, n.domains.ShortURL, n.cfg.Logger)
		n.background(n.purger.Run)
	}
}
