package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"ringlet/ring"
)

// overview is the answer of GET /api/v1/ring.
type overview struct {
	Region, Digest string
	Nodes, Outside []struct {
		Name, Region, State, Digest, Gossip, Version, RegionURL string
		Share, HitRate                                          float64
		Worker, CacheLinks                                      int
	}
}

func (n *node) overview() (o overview, err error) {
	err = n.Call(http.MethodGet, "/api/v1/ring", nil, &o, http.StatusOK)
	return o, err
}

// ringOf is the ring that nodes must arrive at.
func ringOf(nodes ...*node) *ring.Ring {
	var names []string
	for _, n := range nodes {
		names = append(names, n.name)
	}
	return ring.New(names)
}

// awaitRing waits until each node has just these on its ring, and can call them
// all at their present addresses. It returns how long that took.
func awaitRing(t *testing.T, nodes ...*node) time.Duration {
	t.Helper()
	return awaitRingWithin(t, slack*agreeWithin, nodes...)
}

func awaitRingWithin(t *testing.T, bound time.Duration, nodes ...*node) time.Duration {
	t.Helper()
	digest := ringOf(nodes...).Digest()
	sees := func(n *node) error {
		o, err := n.overview()
		if err != nil {
			return err
		}
		for _, seen := range o.Nodes {
			current := slices.ContainsFunc(nodes, func(n *node) bool { return n.name == seen.Name && n.gossip() == seen.Gossip })
			if !current || seen.State != "alive" || seen.Digest != digest {
				return fmt.Errorf("want the ring %s, but it has %+v", digest, o.Nodes)
			}
		}
		return nil
	}
	return within(t, bound, func() error { return onAll(nodes, sees) })
}
