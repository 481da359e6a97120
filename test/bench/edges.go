package main

import (
	"net"
	"os"
	"slices"
	"time"

	"ringlet/test/certs"
	"ringlet/test/chaos/network"
	"ringlet/test/rig"
)

const (
	hitsMetric   = "ringlet_cache_hits_total"
	missesMetric = "ringlet_cache_misses_total"

	// originDistance is the round trip between the visitors and a far origin.
	originDistance = 80 * time.Millisecond
)

// A place is where a server runs: on one core, and in a region unless that is nil.
type place struct {
	cpu    int
	region *network.Region
}

func (p place) address() string {
	if p.region == nil {
		return "127.0.0.1"
	}
	return p.region.Address(1)
}

// startAt is start for nodes that listen on a place's address. A few start at a time, since an edge waits for its origin.
func (l *lab) startAt(at place, nodes ...*rig.Node) error {
	err := rig.Each(len(nodes), 8, func(i int) error {
		node := nodes[i]
		node.Flags = append(node.Flags, "--listen", at.address()+":0")
		node.Wrap = pinned(at.cpu).Args
		if at.region != nil {
			node.Wrap = slices.Concat(at.region.Wrap(), node.Wrap)
			node.Dial = at.region.Dial
		}
		return node.Start()
	})
	for _, node := range nodes {
		if node.Process != nil {
			l.servers = append(l.servers, node.Process)
		}
	}
	return err
}

// secure gives a node a new P-256 certificate for a place, and returns the file of its authority.
func secure(node *rig.Node, at place) (caFile string, err error) {
	files, err := certs.Make(node.Home, "localhost", []net.IP{net.ParseIP(at.address())})
	if err != nil {
		return "", err
	}
	node.Flags = append(node.Flags, "--tls-cert", files.ServerFile, "--tls-key", files.ServerFile)
	node.Env = append(node.Env, "SSL_CERT_FILE="+files.CAFile) // for its client commands
	node.TLS = firstVisitTLS()
	return files.CAFile, nil
}

// An origin is a node on the embedded store, which edges reach over TLS.
type origin struct {
	*rig.Node
	caFile string
}

func (l *lab) startOrigin(at place) (origin, error) {
	node, err := l.newNode()
	if err != nil {
		return origin{}, err
	}
	caFile, err := secure(node, at)
	if err != nil {
		return origin{}, err
	}
	return origin{node, caFile}, l.startAt(at, node)
}

// newEdge describes an edge with a home and a key of its own.
func (l *lab) newEdge(of origin, name string) (*rig.Node, error) {
	_, key, err := of.EdgeKey()
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp(l.dir, "edge-")
	if err != nil {
		return nil, err
	}
	edge := rig.NewEdge(of.Binary, home, name, key, of.URL)
	edge.Flags = append(edge.Flags, "--origin-ca", of.caFile)
	return edge, nil
}

// farApart makes two regions, with originDistance between them. The result undoes it.
func farApart() (near, far *network.Region, undo func(), err error) {
	regions, err := network.NewApart(originDistance, "near", "far")
	if err != nil {
		return nil, nil, nil, err
	}
	return regions.Region("near"), regions.Region("far"), regions.Close, nil
}
