package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/history"
	"ringlet/test/chaos/network"
	"ringlet/test/rig"
)

const (
	// requestTimeout is how long a user waits for an answer.
	requestTimeout = 10 * time.Second
	// startPatience outlasts a restart of Cassandra on a starved machine.
	startPatience = 10 * time.Minute
)

// node is a Ringlet node or an edge. One goroutine at a time may start, stop or signal it.
type node struct {
	place    history.Place
	recorder *history.Recorder
	server   *rig.Node
	logs     []*rig.Process
	// client and metrics stay good through restarts, since the ports are fixed.
	client  *rig.Client
	metrics rig.Node
	ready   atomic.Bool
}

// The first ports of each kind, inside a namespace.
const publicPort, internalPort, gossipPort = 8080, 8180, 7940

func address(port, number int) string { return fmt.Sprint("127.0.0.1:", port+number) }

func (r *run) newNode(place history.Place, number int) (*node, error) {
	var seeds []string
	for other := 1; other <= r.perRegion; other++ {
		seeds = append(seeds, address(gossipPort, other))
	}
	n := &node{place: place, recorder: r.recorder}
	region := place.Region
	n.server = rig.NewNode(r.program, filepath.Join(r.dir, n.place.Node),
		"--cassandra", strings.Join(r.cluster.Hosts(region), ","), "--region", region,
		"--node-name", n.place.Node, "--gossip-listen", address(gossipPort, number), "--join", strings.Join(seeds, ","),
		"--cluster-secret", "a-secret-for-chaos-runs")
	n.server.DataDir = ""
	return n, n.install(r.network.Region(region), number)
}

// install gives the node its namespace, its ports and its home folder.
func (n *node) install(inside *network.Region, number int) error {
	public, internal := address(publicPort, number), address(internalPort, number)
	n.server.Flags = append(n.server.Flags, "--listen", public, "--internal-listen", internal, "--unknown-code-rate", "0")
	n.server.Wrap = inside.Wrap()
	n.server.Dial = inside.Dial
	n.client = rig.NewClient(public, n.server.AdminKey).Via(inside.Dial, requestTimeout)
	n.metrics.Internal = rig.NewClient(internal, "").Via(inside.Dial, time.Second)
	return os.MkdirAll(n.server.Home, 0o700)
}

func (n *node) Place() history.Place { return n.place }
func (n *node) Client() *rig.Client  { return n.client }
func (n *node) Ready() bool          { return n.ready.Load() }

// start boots the node like a machine whose clock has a flat battery: the clock
// shows the start of the run until the node is ready. So every start mints from
// the same millisecond, and only leases keep the codes apart. As a supervisor
// would, it tries again while the node's store is down.
func (n *node) start(ctx context.Context) error {
	if err := n.setClock(n.recorder.Began.Format(time.RFC3339Nano)); err != nil {
		return err
	}
	for began := time.Now(); ; {
		err := n.server.Start()
		if n.server.Process != nil {
			n.logs = append(n.logs, n.server.Process)
		}
		if err == nil {
			break
		}
		if time.Since(began) > startPatience || !wait.For(ctx, time.Second) {
			return fmt.Errorf("%s: %w", n.place.Node, err)
		}
	}
	defer n.ready.Store(true)
	return n.stepClock(0)
}

func (n *node) stepClock(by time.Duration) error { return n.setClock(by.String()) }

func (n *node) setClock(setting string) error {
	file := filepath.Join(n.server.Home, "clock")
	return errors.Join(os.WriteFile(file+".new", []byte(setting), 0o600), os.Rename(file+".new", file))
}

// leave takes the node out of service, and records the counter that would end with it.
func (n *node) leave() error {
	if n.server.Exited() {
		return fmt.Errorf("%s has crashed:\n%s", n.place.Node, n.server.Stderr())
	}
	defer n.ready.Store(false)
	if n.place.Edge {
		return nil // It mints no codes.
	}
	op := history.Op{Place: n.place, Kind: history.Collisions, Status: http.StatusOK, Span: history.Span{Start: n.recorder.Now()}}
	count, err := n.server.Metric("ringlet_code_collisions_total")
	op.End = n.recorder.Now()
	op.Counts = map[string]int{n.place.Region: int(count)}
	n.recorder.Op(op)
	return err
}

// connected returns an error if the node says that a region does not answer it.
// A node that says nothing is stopped or frozen, which is a fault of its own.
func (n *node) connected(regions int) error {
	if count, err := n.metrics.Metric("ringlet_store_connected"); err == nil && int(count) < regions {
		return fmt.Errorf("%s reaches %v of %d regions", n.place.Node, count, regions)
	}
	return nil
}
