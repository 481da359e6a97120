package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

const (
	nodesPerRegion = 3
	// A node gossips gossipOffset above its port, and a region starts regionOffset above the last, as does the edge.
	gossipOffset = 100
	regionOffset = 1000
	// downFor is long enough to watch the ring close over a dead node.
	downFor = 30 * time.Second
)

// deployment is all that the demo runs.
type deployment struct {
	binary, key string
	regions     []region
	edge        *node
	home        string
	store       *cassandra.Cluster
}

type region struct {
	name  string
	nodes []*node
}

type node struct {
	name string
	port int
	// server is nil until the node is first started.
	server *rig.Node
}

func (n *node) address() string { return fmt.Sprint("127.0.0.1:", n.port) }
func (n *node) gossip() string  { return fmt.Sprint("127.0.0.1:", n.port+gossipOffset) }
func (n *node) url() string     { return "http://" + n.address() }

// newDeployment lays out the nodes, and starts nothing.
func newDeployment(binary string, port int) *deployment {
	d := &deployment{binary: binary, key: "demo-" + strings.ToLower(rand.Text())}
	for i, name := range []string{"us", "eu"} {
		r := region{name: name}
		for k := range nodesPerRegion {
			r.nodes = append(r.nodes, &node{name: fmt.Sprint(name, "-", k+1), port: port + i*regionOffset + k})
		}
		d.regions = append(d.regions, r)
	}
	d.edge = &node{name: "sydney", port: port + len(d.regions)*regionOffset}
	return d
}

// nodes ends with the edge.
func (d *deployment) nodes() (all []*node) {
	for _, r := range d.regions {
		all = append(all, r.nodes...)
	}
	return append(all, d.edge)
}

// checkPorts spares the user a wait for Cassandra that could only end in failure.
func (d *deployment) checkPorts() error {
	var taken []string
	for _, n := range d.nodes() {
		if n.port < 1024 || n.port+gossipOffset > 65535 {
			return errors.New("use a -port from 1024 to 63000")
		}
		addresses := []string{n.address()}
		if n != d.edge {
			addresses = append(addresses, n.gossip())
		}
		for _, address := range addresses {
			if l, err := net.Listen("tcp", address); err != nil {
				taken = append(taken, address)
			} else {
				l.Close()
			}
		}
	}
	if taken == nil {
		return nil
	}
	return fmt.Errorf("something already listens on %s.\nStop it, or choose other ports, as in: make demo ARGS=-port=18080",
		strings.Join(taken, ", "))
}

func (d *deployment) start(ctx context.Context) (err error) {
	if d.home, err = os.MkdirTemp("", "ringlet-demo-"); err != nil {
		return err
	}
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"Starting Cassandra " + cassandra.Version + " in two regions (the first run downloads it)", d.startStore},
		{"Creating the keyspace", d.migrate},
		{"Starting six Ringlet nodes", d.startNodes},
		{"Waiting for the rings to form", func() error { return d.awaitRings(ctx) }},
		{"Starting an edge in front of both regions", d.startEdge},
	} {
		fmt.Print(step.what, "... ")
		began := time.Now()
		if err := errors.Join(step.do(), ctx.Err()); err != nil {
			fmt.Println()
			return err
		}
		fmt.Printf("%.0f s\n", time.Since(began).Seconds())
	}
	return nil
}

func (d *deployment) startStore() (err error) {
	var options cassandra.Options
	for _, r := range d.regions {
		options.Regions = append(options.Regions, r.name)
	}
	d.store, err = cassandra.Start(options)
	return err
}

func (d *deployment) storeFlag(r region) string {
	return "--cassandra=" + strings.Join(d.store.Hosts(r.name), ",")
}

func (d *deployment) migrate() error {
	var replicas []string
	for _, r := range d.regions {
		replicas = append(replicas, r.name+"=1")
	}
	return d.ringlet("migrate", d.storeFlag(d.regions[0]), "--regions", strings.Join(replicas, ","))
}

// ringlet runs a command to its end.
func (d *deployment) ringlet(args ...string) error {
	user := rig.NewNode(d.binary, d.home)
	user.Env = []string{"RINGLET_KEY=" + d.key}
	return user.Run(args...)
}

func (d *deployment) startNodes() error {
	secret := rand.Text()
	for _, r := range d.regions {
		var seeds []string
		for _, n := range r.nodes {
			seeds = append(seeds, n.gossip())
		}
		for _, n := range r.nodes {
			n.server = &rig.Node{Binary: d.binary, Home: d.home, AdminKey: d.key, Env: []string{"RINGLET_CLUSTER_SECRET=" + secret}, Flags: []string{
				d.storeFlag(r), "--region", r.name, "--region-url", r.nodes[0].url(), "--base-url", d.regions[0].nodes[0].url(),
				"--node-name", n.name, "--listen", n.address(), "--gossip-listen", n.gossip(), "--join", strings.Join(seeds, ","),
			}}
			if err := n.server.Start(); err != nil {
				return fmt.Errorf("%s: %w", n.name, err)
			}
		}
	}
	return nil
}

// awaitRings waits until each region agrees on its ring, and sees the other's.
func (d *deployment) awaitRings(ctx context.Context) error {
	for _, r := range d.regions {
		err := rig.Poll(rig.Patience, func() error {
			if !wait.For(ctx, 200*time.Millisecond) {
				return nil
			}
			return d.ringlet("ring", "check", "--all-regions", "--server", r.nodes[0].url())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *deployment) startEdge() error {
	_, key, err := d.regions[0].nodes[0].server.EdgeKey()
	if err != nil {
		return err
	}
	var origins []string
	for _, r := range d.regions {
		origins = append(origins, r.nodes[0].url())
	}
	d.edge.server = rig.NewEdge(d.binary, d.home, d.edge.name, key, origins...)
	d.edge.server.Flags = append(d.edge.server.Flags, "--listen", d.edge.address())
	return d.edge.server.Start()
}

// supervise brings back every node that ends, until ctx does.
func (d *deployment) supervise(ctx context.Context) {
	var wg sync.WaitGroup
	for _, n := range d.nodes() {
		wg.Go(func() { n.keepRunning(ctx) })
	}
	wg.Wait()
}

func (n *node) keepRunning(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.server.Done():
		}
		// Ctrl-C may end the node before this program hears of it.
		if !wait.For(ctx, 200*time.Millisecond) {
			return
		}
		fmt.Printf("%s (PID %d) has stopped. It starts again in %s.\n", n.name, n.server.PID(), downFor)
		if !wait.For(ctx, downFor) {
			return
		}
		if err := n.server.Start(); err == nil {
			fmt.Printf("%s is back, with PID %d.\n", n.name, n.server.PID())
		} else if ctx.Err() == nil {
			fmt.Printf("%s stays down: %v\n", n.name, err)
			return
		}
	}
}

// close kills whatever was started, and drops its data.
func (d *deployment) close() (err error) {
	for _, n := range d.nodes() {
		if n.server != nil {
			n.server.Close()
		}
	}
	if d.store != nil {
		err = d.store.Close()
	}
	return errors.Join(err, os.RemoveAll(d.home))
}
