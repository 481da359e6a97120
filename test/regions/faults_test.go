package regions

import (
	"ringlet/test/rig"
)

// Each fault returns the function that ends it, which also runs when the test ends.

// holdBack stops replication into a region, whose Cassandra goes on answering
// CQL: the others take a node that does not gossip for dead.
func (d *deployment) holdBack(region string) (release func()) {
	d.t.Helper()
	release = rig.Undo(d.t, func() error {
		if _, err := d.cassandra(region).Nodetool("enablegossip"); err != nil {
			return err
		}
		return d.cluster.AwaitGossip()
	})
	d.nodetool(region, "disablegossip")
	rig.Check(d.t, d.cassandra(region).AwaitSeenDown())
	return release
}

// stop shuts a region's Cassandra down, and the others know it.
func (d *deployment) stop(region string) (restart func()) {
	d.t.Helper()
	node := d.cassandra(region)
	restart = rig.Undo(d.t, node.Start)
	rig.Check(d.t, node.Stop())
	rig.Check(d.t, node.AwaitSeenDown())
	return restart
}

// kill ends a region's Cassandra without a word to the others.
func (d *deployment) kill(region string) (restart func()) {
	node := d.cassandra(region)
	node.Kill()
	return rig.Undo(d.t, node.Start)
}

// freeze makes a region's Cassandra silent, as a broken network does. The
// others go on taking it for alive for some 20 seconds.
func (d *deployment) freeze(region string) (thaw func()) {
	d.t.Helper()
	node := d.cassandra(region)
	thaw = rig.Undo(d.t, func() error {
		if err := node.Resume(); err != nil {
			return err
		}
		return d.cluster.AwaitGossip()
	})
	rig.Check(d.t, node.Pause())
	return thaw
}

// outages are the two ways in which a region's Cassandra goes away.
var outages = []struct {
	name  string
	begin func(d *deployment, region string) (end func())
}{
	{"stopped", (*deployment).stop},
	{"frozen", (*deployment).freeze},
}
