package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"ringlet/internal/service/edges/protocol"
	"ringlet/test/certs"
	"ringlet/test/chaos/history"
	"ringlet/test/chaos/network"
	"ringlet/test/chaos/workload"
	"ringlet/test/rig"
)

func edgePlaces() []history.Place {
	return []history.Place{history.EdgeNamed("lima"), history.EdgeNamed("oslo")}
}

// site is the network of one edge. It has a namespace for the edge, and one for the load balancer of each origin.
// So an edge still reaches a region that is cut off from the others, and its own cuts strike nobody else.
type site struct {
	place history.Place
	// origins are the regions, the nearest first.
	origins []string
	network *network.Network
	tls     *certs.Files
}

// newSite makes the region with the given index the nearest.
func newSite(place history.Place, regions []string, nearest int, dir string) (s *site, err error) {
	nearest %= len(regions)
	s = &site{place: place, origins: slices.Concat(regions[nearest:], regions[:nearest])}
	if s.network, err = network.New(append([]string{place.Node}, s.origins...)...); err != nil {
		return nil, err
	}
	var addresses []net.IP
	for _, origin := range s.origins {
		addresses = append(addresses, net.ParseIP(s.network.Region(origin).Address(1)))
	}
	if dir, err = os.MkdirTemp(dir, "tls"); err == nil {
		s.tls, err = certs.Make(dir, "origin.example", addresses)
	}
	if err != nil {
		s.network.Close()
		return nil, err
	}
	return s, nil
}

func (s *site) inside() *network.Region  { return s.network.Region(s.place.Node) }
func (s *site) nearest() *network.Region { return s.network.Region(s.origins[0]) }

func (w *world) site(edge history.Place) *site {
	return w.sites[slices.IndexFunc(w.sites, func(s *site) bool { return s.place == edge })]
}

// openEdges starts an edge at each site, and gives them to the users.
func (r *run) openEdges(ctx context.Context, users *workload.Workload) error {
	key, err := r.makeEdgeKey()
	if err != nil {
		return err
	}
	for _, s := range r.sites {
		var origins []string
		for _, region := range s.origins {
			b, err := r.newBalancer(s, region)
			if err != nil {
				return err
			}
			r.balancers = append(r.balancers, b)
			origins = append(origins, b.url)
		}
		// The folder is the run's own, or clicks that an earlier run has left would be delivered.
		home := filepath.Join(r.dir, r.name, s.place.Node)
		edge := &node{place: s.place, recorder: r.recorder, server: rig.NewEdge(r.program, home, s.place.Node, key, origins...)}
		edge.server.Flags = append(edge.server.Flags, "--origin-ca", s.tls.CAFile)
		if err := edge.install(s.inside(), 1); err != nil {
			return err
		}
		r.edges = append(r.edges, edge)
		users.Edges = append(users.Edges, edge)
	}
	return each(r.edges, func(edge *node) error { return edge.start(ctx) })
}

// makeEdgeKey returns when every node knows the key.
func (r *run) makeEdgeKey() (key string, err error) {
	err = rig.Poll(rig.Patience, func() (err error) {
		_, key, err = r.nodes[0].client.EdgeKey()
		return err
	})
	if err != nil {
		return "", err
	}
	return key, each(r.nodes, func(n *node) error {
		asEdge := n.client.With("Authorization", "Bearer "+key).With(protocol.HeaderName, r.sites[0].place.Node)
		return rig.Poll(rig.Patience, func() error { return asEdge.Call(http.MethodPost, protocol.PathStatus, struct{}{}, nil, http.StatusOK) })
	})
}

func (r *run) closeEdges() {
	for _, edge := range r.edges {
		edge.server.Close()
	}
	for _, b := range r.balancers {
		b.close()
	}
}

// awaitDelivery waits until no edge has clicks on its disk.
func (r *run) awaitDelivery() error {
	return each(r.edges, func(edge *node) error {
		return rig.Poll(rig.Patience, func() error {
			waiting, err := edge.metrics.Metric("ringlet_edge_clicks_waiting")
			if err == nil && waiting > 0 {
				err = fmt.Errorf("%s has not delivered %v clicks", edge.place.Node, waiting)
			}
			return err
		})
	})
}
