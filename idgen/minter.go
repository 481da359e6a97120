package idgen

import (
	"fmt"
	"sync"

	"github.com/bwmarrin/snowflake"
)

// lanes is how many milliseconds a minter can fill in one pass.
const lanes = 128

// snowflakeGlobals guards the package variables that configure snowflake.NewNode.
var snowflakeGlobals sync.Mutex

// minter makes the Snowflake IDs of one worker number.
//
// A snowflake.Node yields 16 IDs in the millisecond in which it is called, so
// alone it would lose every millisecond that a busy core spends on other work.
// A minter has one Node for each millisecond that it may have to make up, and
// offsets each Node's time bits to that millisecond.
type minter struct {
	worker int
	nodes  [lanes]*snowflake.Node
}

func newMinter(datacenter, worker int) *minter {
	snowflakeGlobals.Lock()
	defer snowflakeGlobals.Unlock()

	epoch, nodeBits, stepBits := snowflake.Epoch, snowflake.NodeBits, snowflake.StepBits
	defer func() {
		snowflake.Epoch, snowflake.NodeBits, snowflake.StepBits = epoch, nodeBits, stepBits
		// NewNode also derives private globals from these; this restores those.
		_, _ = snowflake.NewNode(0)
	}()
	snowflake.Epoch, snowflake.NodeBits, snowflake.StepBits = epochMilli, datacenterBits+workerBits, sequenceBits

	m := &minter{worker: worker}
	for i := range m.nodes {
		node, err := snowflake.NewNode(nodeField(datacenter, worker))
		if err != nil {
			panic(fmt.Sprintf("idgen: datacenter %d and worker %d were not checked: %v", datacenter, worker, err))
		}
		m.nodes[i] = node
	}
	return m
}

// mint appends the IDs of s, which is at most lanes long. Calls must be a
// millisecond or more apart: asked for a 17th ID in one, a Node spins.
func (m *minter) mint(ids []int64, s span) []int64 {
	for milli := s.first; milli <= s.last; milli++ {
		node := m.nodes[milli-s.first]
		id := node.Generate().Int64()
		began := id >> timeShift
		offset := (milli - epochMilli - began) << timeShift
		// If the real millisecond ends midway the Node's sequence starts
		// again, and going on would repeat IDs.
		for id>>timeShift == began {
			ids = append(ids, id+offset)
			if id&(perMilli-1) == perMilli-1 {
				break
			}
			id = node.Generate().Int64()
		}
	}
	return ids
}
