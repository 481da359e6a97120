package rig

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strconv"
	"sync"
	"testing"
)

// Main is the body of a TestMain. It runs the tests, and then closes what they shared.
func Main(m *testing.M, shared ...io.Closer) {
	m.Run()
	for _, each := range shared {
		if err := each.Close(); err != nil {
			log.Print(err)
		}
	}
}

// DefaultParallel changes the default of -parallel, which is the number of cores,
// for a suite whose tests mostly wait. It must come before [Main].
func DefaultParallel(tests int) {
	if err := flag.Set("test.parallel", strconv.Itoa(tests)); err != nil {
		panic(err)
	}
}

// Node describes a node that runs the program pkg in a home folder of its
// own. It is killed when the test ends, and its logs are shown on failure.
func (b *Binaries) Node(t testing.TB, pkg string, flags ...string) *Node {
	t.Helper()
	binary, err := b.Path(pkg)
	Check(t, err)
	return closeAfter(t, NewNode(binary, t.TempDir(), flags...))
}

// ServeEdge starts an edge with this node's program, and waits until it is ready. It is closed when the test ends.
func (n *Node) ServeEdge(t testing.TB, name, key string, origins ...string) *Node {
	t.Helper()
	edge := closeAfter(t, NewEdge(n.Binary, t.TempDir(), name, key, origins...))
	Check(t, edge.Start())
	return edge
}

func closeAfter(t testing.TB, n *Node) *Node {
	t.Cleanup(func() {
		n.Close()
		if t.Failed() {
			t.Log("node logs:\n" + n.Logs())
		}
	})
	return n
}

// Serve is [Binaries.Node] for the real program, started and ready.
func (b *Binaries) Serve(t testing.TB, flags ...string) *Node {
	t.Helper()
	n := b.Node(t, Ringlet, flags...)
	Check(t, n.Start())
	return n
}

// MustCreate is [Client.Create] that ends the test on an error.
func (c *Client) MustCreate(t testing.TB, fields Fields) Link {
	t.Helper()
	made, err := c.Create(fields)
	Check(t, err)
	return made
}

// Count is [Node.Metric] for a whole number, and ends the test on an error.
func (n *Node) Count(t testing.TB, metric string) int {
	t.Helper()
	value, err := n.Metric(metric)
	Check(t, err)
	return int(value)
}

// AwaitConnected waits until the node is connected to a region's Cassandra, or until it is not.
func (n *Node) AwaitConnected(t testing.TB, region string, want bool) {
	t.Helper()
	Eventually(t, func() error {
		value, err := n.Metric("ringlet_store_connected", fmt.Sprintf("region=%q", region))
		if err == nil && (value == 1) != want {
			return fmt.Errorf("connected to %s: %t", region, !want)
		}
		return err
	})
}

// AwaitListening waits until a server takes connections at an address, and ends the test if the server ends first.
func (p *Process) AwaitListening(t testing.TB, address string) {
	t.Helper()
	Eventually(t, func() error {
		if p.Exited() {
			t.Fatal(p.Stderr())
		}
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually ends the test unless check returns nil within [Patience].
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	Check(t, Poll(Patience, check))
}

// Undo returns a function that mends a fault, which also runs when the test
// ends, but only once in all.
func Undo(t testing.TB, mend func() error) func() {
	// Not sync.OnceFunc, which turns t.Fatal into a panic that skips TestMain's clean-up.
	var once sync.Once
	undo := func() { once.Do(func() { Check(t, mend()) }) }
	t.Cleanup(undo)
	return undo
}

// Unavailable skips a test that this machine cannot run. With CI=true it
// fails instead, so that the test cannot drop out unnoticed.
func Unavailable(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
