package idgen

import (
	"testing"
	"time"

	"github.com/bwmarrin/snowflake"
)

// Among this many passes, some are cut by the end of a real millisecond.
func TestMinterFillsEachMillisecondInOrder(t *testing.T) {
	t.Parallel()
	m := newMinter(3, 42)
	s := span{worker: 42, last: noon().UnixMilli()}
	var previous int64
	for range 200 {
		s.first, s.last = s.last+1, s.last+lanes
		ids := m.mint(nil, s)
		if len(ids) < passSize/2 {
			t.Fatalf("a pass made %d IDs of %d", len(ids), passSize)
		}
		for _, n := range ids {
			id := snowflakeID(n)
			if milli := id.Time.UnixMilli(); n <= previous || milli < s.first || milli > s.last || id.Datacenter != 3 || id.Worker != 42 {
				t.Fatalf("%+v follows %+v in %+v", id, snowflakeID(previous), s)
			}
			previous = n
		}
		time.Sleep(time.Millisecond) // mint's contract
	}
}

func TestMinterLeavesTheLibraryAsItFoundIt(t *testing.T) {
	node, err := snowflake.NewNode(1023)
	must(t, err)
	newMinter(0, 0)
	if snowflake.Epoch == epochMilli || snowflake.StepBits != 12 {
		t.Errorf("left epoch %d and %d step bits", snowflake.Epoch, snowflake.StepBits)
	}
	if got := node.Generate().Node(); got != 1023 { // this method reads the private globals
		t.Errorf("another user's ID now reads as node %d", got)
	}
}
