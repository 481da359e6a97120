package cassandra

import (
	"fmt"
	"io"

	"ringlet/test/jvm"
)

// MaxNodes is the most nodes that one cluster can have.
const MaxNodes = jvm.BlockPorts - 2

// ports are the same on every node, except for JMX, which listens on 127.0.0.1.
type ports struct {
	cql, storage, firstJMX int
	// claim keeps other clusters off these ports, also while a node is down.
	claim io.Closer
}

func standardPorts() ports { return ports{cql: 9042, storage: 7000, firstJMX: 7199} }

func (p ports) jmx(k int) int { return p.firstJMX + k - 1 }

func claimPorts() (p ports, err error) {
	claim, err := jvm.ClaimPorts(func(first int) error {
		p = ports{cql: first, storage: first + 1, firstJMX: first + 2}
		return p.check(1)
	})
	p.claim = claim
	return p, err
}

// check returns an error if a port of the k-th node is taken.
func (p ports) check(k int) error {
	for _, err := range []error{jvm.Free(address(k), p.cql), jvm.Free(address(k), p.storage), jvm.Free("127.0.0.1", p.jmx(k))} {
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
