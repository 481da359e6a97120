// Package cluster joins the nodes of a region: it finds them by gossip, keeps
// the ring of cache owners, and makes and answers the calls between them.
// Nothing here is needed for a correct answer: any call may fail.
package cluster

import (
	"context"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"sync/atomic"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/passwords"
	"ringlet/ring"
)

// Cache is this node's cache, as its peers use it.
type Cache interface {
	// Cached returns a link's stored form without loading it.
	Cached(key link.Key) (stored string, ok bool)
	// Load returns a link's stored form or [link.ErrNotFound], and never asks the link's owner.
	Load(key link.Key) (stored string, err error)
	Changed(record *link.Record)
}

// ChangeLog says how far this node has read the changes made by others.
type ChangeLog interface {
	Progress() []byte
	// Behind reports whether this node is far behind another's Progress.
	Behind(progress []byte) bool
}

// Config describes this node. Without GossipListen it stays alone, and the
// fields about other nodes go unused.
type Config struct {
	// Name is the node's place on the ring, which it keeps through restarts.
	Name string
	// Label names the cluster and region. Nodes with different labels ignore each other.
	Label string
	// Secrets has the secret to use first, then others that are accepted too.
	Secrets []string

	GossipListen string
	// Advertise is the IP address at which others reach this node. Empty finds one.
	Advertise string
	Seeds     []string
	// Calls is where the listener given to [Cluster.Serve] is bound.
	Calls *net.TCPAddr

	// Log and Directory are nil on a store that serves one node.
	Log       ChangeLog
	Directory Directory
	// Guesses counts those at the passwords of the links that this node owns.
	Guesses *passwords.Ledger
	// Report describes the rest of the node, for [Cluster.Overview].
	Report func() wire.NodeStatus
	// Move describes its part in a move, for [Cluster.Census].
	Move   func() wire.MoveNode
	Logger *slog.Logger
}

// Cluster is one node's membership of its region.
type Cluster struct {
	cfg   Config
	cache Cache
	// loads are those that run for peers.
	loads sync.WaitGroup
	// gossip and trust are nil on a node that stays alone.
	gossip *gossip
	trust  *trust

	view  atomic.Pointer[view]
	locks locks
	// changed brings the renewal of this node's entry forward.
	changed chan struct{}

	hops, warmed, failures, dropped atomic.Uint64

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// New binds the gossip port. The node is alone on its ring until [Cluster.Join].
func New(cfg Config) (*Cluster, error) {
	c := &Cluster{cfg: cfg, locks: locks{grants: map[string]func(){}}, changed: make(chan struct{}, 1)}
	c.view.Store(&view{ring: ring.New([]string{cfg.Name})})
	if cfg.GossipListen != "" {
		var err error
		if c.trust, err = newTrust(cfg.Label, cfg.Secrets); err != nil {
			return nil, err
		}
		if c.gossip, err = newGossip(&c.cfg, c.trust); err != nil {
			return nil, err
		}
	}
	c.ctx, c.stop = context.WithCancel(context.Background())
	return c, nil
}

// Join tries the seeds once, and goes on looking for other nodes in the
// background.
func (c *Cluster) Join() {
	if c.gossip != nil {
		_ = c.gossip.join(c.ctx) // keepJoining reports a failure that lasts
		c.rebuild()
		c.running.Go(func() { c.gossip.keepJoining(c.ctx) })
		c.running.Go(c.followMembers)
	}
	if c.cfg.Directory != nil {
		c.running.Go(func() { c.publish(c.ctx) })
	}
}

// Leave takes this node off the others' rings. It still answers them, and its visitors.
func (c *Cluster) Leave() {
	if c.gossip != nil {
		c.gossip.leave()
	}
}

// Close ends gossip and waits for the calls in flight.
func (c *Cluster) Close() error {
	c.stop()
	c.running.Wait()
	if c.gossip == nil {
		return nil
	}
	return c.gossip.list.Shutdown()
}

// ringKey is the code itself for the default domain, so that the ring package
// alone tells where a code lives.
func ringKey(key link.Key) string {
	if key.Domain == link.DefaultDomain {
		return key.Code
	}
	return strconv.FormatUint(uint64(key.Domain), 10) + "/" + key.Code
}

// Stats counts this node's calls to its peers.
type Stats struct {
	Members int
	// Hops counts lookups answered by an owner, and Warmed those by a former one.
	Hops, Warmed uint64
	// Failures counts calls that got no answer.
	Failures uint64
	// Dropped counts changes that a peer was left to find in the change log.
	Dropped uint64
}

// Stats returns the current figures.
func (c *Cluster) Stats() Stats {
	return Stats{len(c.view.Load().peers) + 1, c.hops.Load(), c.warmed.Load(), c.failures.Load(), c.dropped.Load()}
}
