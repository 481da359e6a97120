package geodns

import (
	"fmt"
	"testing"
	"time"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

func TestVisitorsLeaveARegionWhoseCassandraIsDown(t *testing.T) {
	requireTools(t)
	cluster := cassandra.StartForTest(t, cassandra.Options{Regions: []string{"us", "eu"}})
	rig.Check(t, binaries.Node(t, rig.Ringlet).Run("migrate", "--cassandra", cluster.Hosts("us")[0], "--regions", "us=1,eu=1"))
	regions := map[string]*rig.Node{}
	for _, name := range []string{"us", "eu"} {
		// With ALL, no link is still on its way to us when eu goes.
		regions[name] = binaries.Serve(t, "--cassandra", cluster.Hosts(name)[0], "--region", name, "--write-consistency", "ALL")
	}
	n := startNameserver(t, regions)
	n.await(european, "eu")

	// Made in us and never visited, so eu has not cached it.
	var cold rig.Link
	rig.Eventually(t, func() (err error) {
		cold, err = regions["us"].Create(rig.Fields{"longUrl": "https://example.com/cold", "reuse": false})
		return err
	})

	cluster.Region("eu")[0].Kill()
	began := time.Now()
	rig.Eventually(t, func() error {
		name := n.region(european)
		if err := regions[name].Redirects(cold.Code, cold.LongURL); err != nil {
			return fmt.Errorf("in %s: %w", name, err)
		}
		if name != "us" {
			return fmt.Errorf("still sent to %s", name)
		}
		return nil
	})
	took := time.Since(began).Round(10 * time.Millisecond)
	t.Logf("a European visitor was served by us %v after eu's Cassandra died", took)
	if limit := 2*leavesWithin + slack; took > limit {
		t.Errorf("want at most %v", limit)
	}
	rig.Check(t, regions["eu"].Call("GET", "/-/readyz", nil, nil, 200))
}
