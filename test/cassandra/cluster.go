package cassandra

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The login of a cluster that has [Options.Password].
const (
	Username = "cassandra"
	Password = "cassandra"
)

// Options describe a cluster. The zero value is one node in the region "us".
type Options struct {
	// Regions has the region of each node; a repeated name adds a node to that region.
	Regions []string
	// NoHints turns hinted handoff off, so a node never gets the writes that it missed.
	NoHints bool
	// Password makes clients log in as [Username] with [Password].
	Password bool
	// TLS makes clients use TLS, and ClientCerts makes them show a certificate
	// too. The files are in [Cluster.TLS].
	TLS, ClientCerts bool
	// FullJIT is for benchmarks: the optimising compiler, a 2 GB heap and
	// Cassandra's default pools, at the price of a long warm-up.
	FullJIT bool
	// LargeHeap gives each node 1.5 GB in place of 512 MB. It is for a node that
	// holds many tests' keyspaces, which cause pauses of seconds in the small heap.
	LargeHeap bool
	// Disposable saves CPU: the nodes never call fsync, and keep changes to the schema
	// in memory until they stop or are flushed. A node that is killed before that
	// loses the new tables' rows. The helpers for tests turn it on.
	Disposable bool
	// CQLMoved says that the caller has moved CQL off the nodes' own addresses, so [Node.Session] cannot reach them.
	CQLMoved bool
	// Place, if set, puts each node into a network namespace. It returns the
	// node's address, and a command that replaces itself with its arguments
	// there. [Node.Session] cannot reach such a node.
	Place func(number int, region string) (address string, wrap []string)
}

// Cluster is a set of nodes on this machine.
type Cluster struct {
	Nodes []*Node
	// TLS is nil unless the options ask for it.
	TLS *TLSFiles

	options      Options
	installation *installation
	dir          string
	ports        ports
	detached     bool
}

// Start runs a cluster on free ports, and returns when all its nodes take CQL
// and form one ring. On Linux they die with this program at the latest.
func Start(options Options) (*Cluster, error) {
	claimed, err := claimPorts()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "ringlet-cassandra-")
	if err != nil {
		claimed.release()
		return nil, err
	}
	c := &Cluster{options: options, dir: dir, ports: claimed}
	if err := c.start(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) start() (err error) {
	regions := c.options.Regions
	if len(regions) == 0 {
		regions = []string{"us"}
	}
	for _, region := range regions {
		if _, err := c.describeNode(region); err != nil {
			return err
		}
	}
	if err := checkAddresses(len(c.Nodes)); err != nil {
		return err
	}
	if c.installation, err = install(); err != nil {
		return err
	}
	if c.options.TLS || c.options.ClientCerts {
		if c.TLS, err = makeTLSFiles(c.dir); err != nil {
			return err
		}
	}
	learning := !c.installation.archived()
	for _, step := range []func(*Node) error{(*Node).spawn, (*Node).awaitReady} {
		for _, n := range c.Nodes {
			if err := step(n); err != nil {
				return err
			}
		}
	}
	if learning {
		if err := c.installation.makeArchive(c.Nodes[0].file(classListFile)); err != nil {
			fmt.Fprintln(os.Stderr, "Cassandra will start more slowly than it could:", err)
		}
	}
	if err := c.AwaitGossip(); err != nil {
		return err
	}
	if err := c.awaitRing(); err != nil || !c.options.Password {
		return err
	}
	return c.awaitLogin()
}

var regionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

func (c *Cluster) describeNode(region string) (*Node, error) {
	k := len(c.Nodes) + 1
	if k > MaxNodes {
		return nil, fmt.Errorf("a cluster on one machine has at most %d nodes", MaxNodes)
	}
	if !regionName.MatchString(region) {
		return nil, fmt.Errorf("the region name %q must be letters, digits, - and _; put spaces between regions", region)
	}
	n := &Node{Number: k, Region: region, Address: address(k), cluster: c, dir: filepath.Join(c.dir, fmt.Sprint("node", k))}
	if c.options.Place != nil {
		n.Address, n.wrap = c.options.Place(k, region)
	}
	n.Host = net.JoinHostPort(n.Address, strconv.Itoa(c.ports.cql))
	c.Nodes = append(c.Nodes, n)
	return n, nil
}

// Add joins a node to the running cluster and waits as [Start] does.
// The node is empty until `nodetool rebuild` or a repair fills it.
func (c *Cluster) Add(region string) (*Node, error) {
	n, err := c.describeNode(region)
	if err != nil {
		return nil, err
	}
	if err := n.Start(); err != nil {
		return n, err
	}
	return n, c.awaitRing()
}

// Region returns the nodes of a region.
func (c *Cluster) Region(name string) []*Node {
	var nodes []*Node
	for _, n := range c.Nodes {
		if n.Region == name {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Hosts returns HOST:PORT for each node of a region.
func (c *Cluster) Hosts(region string) []string {
	var hosts []string
	for _, n := range c.Region(region) {
		hosts = append(hosts, n.Host)
	}
	return hosts
}

// Logs returns the end of each node's log.
func (c *Cluster) Logs() string {
	var all strings.Builder
	for _, n := range c.Nodes {
		fmt.Fprintf(&all, "--- %v\n%s", n, tail(n.Log()))
	}
	return all.String()
}

// Close kills the nodes and drops their data.
func (c *Cluster) Close() error {
	for _, n := range c.Nodes {
		n.Kill()
	}
	c.ports.release()
	return os.RemoveAll(c.dir)
}
