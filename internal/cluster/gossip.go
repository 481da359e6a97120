package cluster

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/memberlist"

	"ringlet/internal/concurrency/wait"
)

// leaveTimeout bounds the wait for a goodbye to be gossiped.
const leaveTimeout = 2 * time.Second

// meta is what a node gossips about itself. Its gossip name is new for each
// boot, because memberlist ignores a known name at a new address for half a minute.
type meta struct {
	Name string `json:"name"`
	// Boot, in Unix nanoseconds, tells which of two boots of a name is alive.
	Boot int64 `json:"boot"`
	// CallHost is empty if calls go to the gossip address.
	CallHost string `json:"callHost,omitzero"`
	CallPort int    `json:"callPort"`
	Level    int    `json:"level"`
}

// member is one boot of a node.
type member struct {
	name  string
	boot  int64
	level int
	// gossipAt and callAt are addresses.
	gossipAt, callAt string
}

// gossip keeps a list of members from memberlist's events. The nodes that
// memberlist hands out change under the reader, and asking for them inside an
// event deadlocks.
type gossip struct {
	cfg   *Config
	list  *memberlist.Memberlist
	meta  []byte
	seeds []seed
	// changed is signalled when members has changed.
	changed chan struct{}
	left    atomic.Bool

	mu      sync.Mutex
	members map[string]member // by gossip name
	// lost has the gossip addresses of former members, and when they went.
	lost map[string]time.Time
}

func newGossip(cfg *Config, trust *trust) (*gossip, error) {
	bind, err := net.ResolveTCPAddr("tcp", cfg.GossipListen)
	if err != nil {
		return nil, fmt.Errorf("--gossip-listen %q is not HOST:PORT, as in 127.0.0.1:7946", cfg.GossipListen)
	}
	if net.ParseIP(cfg.Advertise).IsUnspecified() {
		return nil, fmt.Errorf("--advertise %s is no address to reach a node at: "+
			"give one of this machine's, or leave the flag out", cfg.Advertise)
	}
	seeds, err := parseSeeds(cfg.Seeds)
	if err != nil {
		return nil, err
	}
	g := &gossip{cfg: cfg, seeds: seeds, changed: make(chan struct{}, 1), members: map[string]member{}, lost: map[string]time.Time{}}
	own := meta{Name: cfg.Name, Boot: time.Now().UnixNano(), CallPort: cfg.Calls.Port, Level: Level}
	// Calls go to the gossip address, which --advertise may name, unless their port is bound to another.
	if !cfg.Calls.IP.IsUnspecified() && !cfg.Calls.IP.Equal(bind.IP) {
		own.CallHost = cfg.Calls.IP.String()
	}
	if g.meta, err = json.Marshal(own); err != nil {
		return nil, err
	}

	settings := memberlist.DefaultLANConfig()
	settings.Name = cfg.Name + "/" + rand.Text()[:8]
	settings.Label = cfg.Label
	if bind.IP != nil && !bind.IP.IsUnspecified() {
		settings.BindAddr = bind.IP.String()
	}
	settings.BindPort = bind.Port
	settings.AdvertiseAddr, settings.AdvertisePort = cfg.Advertise, bind.Port
	if settings.Keyring, err = memberlist.NewKeyring(trust.gossipKeys[1:], trust.gossipKeys[0]); err != nil {
		return nil, err
	}
	// A dead node is off the ring in about five seconds.
	settings.ProbeInterval, settings.ProbeTimeout = 500*time.Millisecond, 300*time.Millisecond
	settings.SuspicionMult, settings.SuspicionMaxTimeoutMult = 6, 2
	settings.AwarenessMaxMultiplier = 3
	settings.GossipInterval = 100 * time.Millisecond
	settings.PushPullInterval = 5 * time.Second
	settings.TCPTimeout = 2 * time.Second
	settings.EnableCompression = false
	settings.Delegate, settings.Events = g, g
	settings.Logger = slog.NewLogLogger(cfg.Logger.Handler(), slog.LevelDebug)
	if g.list, err = memberlist.Create(settings); err != nil {
		return nil, explainGossip(cfg, err)
	}
	if own.CallHost != "" && cfg.Calls.IP.IsLoopback() && !g.list.LocalNode().Addr.IsLoopback() {
		cfg.Logger.Warn("nodes on other machines cannot call this one: give --internal-listen an address that they can reach")
	}
	return g, nil
}

// explainGossip goes by an error's text, because memberlist does not wrap its errors.
func explainGossip(cfg *Config, err error) error {
	cause := strings.ToLower(err.Error())
	switch {
	case strings.Contains(cause, "address already in use"):
		return fmt.Errorf("the address %s is already in use: "+
			"stop what listens on that port, or choose another with --gossip-listen", cfg.GossipListen)
	case strings.Contains(cause, "advertise"):
		return fmt.Errorf("cannot tell which IP address other nodes reach this one at: give it with --advertise (%w)", err)
	}
	return fmt.Errorf("cannot use --gossip-listen %s: %w", cfg.GossipListen, err)
}

// GossipAddress returns where other nodes join this one, or "" if it stays alone.
func (c *Cluster) GossipAddress() string {
	if c.gossip == nil {
		return ""
	}
	return c.gossip.list.LocalNode().Address()
}

func (g *gossip) leave() {
	g.left.Store(true)
	if err := g.list.Leave(leaveTimeout); err != nil {
		g.cfg.Logger.Warn("the other nodes may take a few seconds to notice that this one has left", "err", err)
	}
}

func (g *gossip) current() []member {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.members))
}

// NotifyJoin implements [memberlist.EventDelegate], as do the next two.
func (g *gossip) NotifyJoin(node *memberlist.Node) {
	var c meta
	if json.Unmarshal(node.Meta, &c) != nil || c.Name == "" {
		return
	}
	callAt := net.JoinHostPort(cmp.Or(c.CallHost, node.Addr.String()), strconv.Itoa(c.CallPort))
	g.mu.Lock()
	defer g.mu.Unlock()
	g.members[node.Name] = member{name: c.Name, boot: c.Boot, level: c.Level, gossipAt: node.Address(), callAt: callAt}
	delete(g.lost, node.Address())
	wait.Offer(g.changed)
}

func (g *gossip) NotifyUpdate(node *memberlist.Node) { g.NotifyJoin(node) }

func (g *gossip) NotifyLeave(node *memberlist.Node) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.members, node.Name)
	g.lost[node.Address()] = time.Now()
	wait.Offer(g.changed)
}

// NodeMeta implements [memberlist.Delegate]. The rest of it goes unused, since
// memberlist does not relay a user's broadcasts.
func (g *gossip) NodeMeta(int) []byte { return g.meta }

func (g *gossip) NotifyMsg([]byte)                {}
func (g *gossip) GetBroadcasts(int, int) [][]byte { return nil }
func (g *gossip) LocalState(bool) []byte          { return nil }
func (g *gossip) MergeRemoteState([]byte, bool)   {}
