package cassandra

import (
	"fmt"
	"strings"
)

// AwaitGossip waits until every running node sees every other as up. It
// cannot succeed while one is paused or has its gossip disabled.
func (c *Cluster) AwaitGossip() error {
	for _, n := range c.Nodes {
		for _, peer := range c.Nodes {
			if n != peer && n.Running() && peer.Running() {
				if err := n.awaitPeer(peer, true); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// AwaitSeenDown waits until every other running node sees this one as down.
func (n *Node) AwaitSeenDown() error {
	for _, other := range n.cluster.Nodes {
		if other != n && other.Running() {
			if err := other.awaitPeer(n, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitPeer reads the log, because each `nodetool status` costs a second of CPU.
func (n *Node) awaitPeer(peer *Node, wantUp bool) error {
	prefix := fmt.Sprintf("/%s:%d is now ", peer.Address, n.cluster.ports.storage)
	return n.awaitLog(func(log string) error {
		if up := strings.LastIndex(log, prefix+"UP") > strings.LastIndex(log, prefix+"DOWN"); up != wantUp {
			return fmt.Errorf("it sees %v as up: %t", peer, up)
		}
		return nil
	})
}
