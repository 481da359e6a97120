package cassandra

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
)

// MaxNodes is the most nodes that one cluster can have.
const MaxNodes = 12

// ports are the same on every node, except for JMX, which listens on 127.0.0.1.
type ports struct {
	cql, storage, firstJMX int
	// claim keeps other clusters off these ports, also while a node is down.
	claim net.Listener
}

func standardPorts() ports { return ports{cql: 9042, storage: 7000, firstJMX: 7199} }

func (p ports) jmx(k int) int { return p.firstJMX + k - 1 }

// claimPorts takes a block below the range of outgoing connections, one of
// which could otherwise take the port of a stopped node.
func claimPorts() (ports, error) {
	const first, blocks, size = 20000, 500, 3 + MaxNodes
	for _, block := range rand.Perm(blocks) {
		base := first + block*size
		claim, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", base))
		if err != nil {
			continue
		}
		p := ports{cql: base + 1, storage: base + 2, firstJMX: base + 3, claim: claim}
		if p.check(1) == nil {
			return p, nil
		}
		p.release()
	}
	return ports{}, errors.New("no free ports for Cassandra")
}

// check returns an error if a port of the k-th node is taken.
func (p ports) check(k int) error {
	for _, err := range []error{free(address(k), p.cql), free(address(k), p.storage), free("127.0.0.1", p.jmx(k))} {
		if err != nil {
			return fmt.Errorf("a port of Cassandra node %d is not free: %w", k, err)
		}
	}
	return nil
}

func (p ports) release() {
	if p.claim != nil {
		_ = p.claim.Close() // Nothing was ever sent on it.
	}
}
