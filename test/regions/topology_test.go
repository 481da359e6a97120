package regions

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

// This follows "Add a region" in docs/operating/cassandra.md, with passwords on.
func TestAddedRegionIsUnhealthyUntilRebuilt(t *testing.T) {
	t.Parallel()
	hold(t, ownCluster, 1)
	cluster := cassandra.StartForTest(t, cassandra.Options{NoHints: true, Password: true})
	d := &deployment{t: t, cluster: cluster, keyspace: cassandra.NewKeyspace(), regions: []string{"us"}}
	d.makeRole()
	d.migrate(d.regionsFlag())
	us := d.serve("us")
	old := createEach(t, us, allKinds)
	toExport, toRetarget := createTagged(t, us, "export"), createTagged(t, us, "retarget")
	limited := createLimited(t, us, 3)
	rig.Check(t, rig.LetsThrough(limited, 2, 2, us))

	d.followAuthWarning("'us': 1")
	d.nodetool("us", "repair", "-full", "system_auth")
	_, err := cluster.Add("eu")
	rig.Check(t, err)
	rig.Check(t, redirect(old, d.serve("us"))) // a node can still sign in
	_, err = (&deployment{t: t, cluster: cluster, keyspace: d.keyspace, regions: []string{"eu"}, signIn: d.signIn}).tryMigrate()
	if err == nil || !strings.Contains(err.Error(), "system_auth") {
		t.Errorf("signing in to eu before it has any roles: want an error that names system_auth, got %v", err)
	}
	d.followAuthWarning("'eu': 1, 'us': 1")
	d.nodetool("eu", "rebuild", "-ks", "system_auth", "--", "us")

	report := d.migrate("--regions", "eu=1")
	if !report["us"].Filled || report["eu"].Filled || report["us"].Number == report["eu"].Number {
		t.Fatalf("want us, which was left off the list, filled, and eu not, with a number of its own: %+v", report)
	}
	d.regions = append(d.regions, "eu")
	eu := d.serve("eu")
	us.AwaitConnected(t, "eu", true)

	euRows := d.replica("eu")
	rig.Check(t, redirect(old, eu))
	for _, link := range old {
		rig.Check(t, euRows.lacks(link.Code))
	}
	if _, err := eu.Create(rig.Fields{"longUrl": rig.NewURL(), "alias": old[2].Code}); rig.Status(err) != http.StatusConflict {
		t.Errorf("a claim in eu for an old alias: got %v, want 409", err)
	}
	rig.Check(t, rig.LetsThrough(limited, 1, 10, eu))
	made := slices.Concat(createEach(t, us, allKinds), createEach(t, eu, allKinds))
	rig.Check(t, redirect(made, us, eu))
	refusedQuickly(t, "while eu is empty", requests{"region health": func() error { return regionHealth(eu) }})
	rig.Check(t, regionHealth(us))
	rig.Check(t, exported(eu, "export", toExport))
	url := rig.NewURL()
	_, err = eu.Output("job", "wait", retarget(t, eu, "retarget", url))
	rig.Check(t, err)
	moved := leadingTo(url, toRetarget)
	within(t, spreadTime, "a retarget in the empty region", func() error { return redirect(moved, us, eu) })

	d.nodetool("eu", "rebuild", "-ks", d.keyspace, "--", "us")
	within(t, recoveryTime, "healthy after the rebuild", func() error { return regionHealth(eu) })
	if again := d.migrate("--regions", "us=1"); !again["eu"].Filled || again["eu"].Number != report["eu"].Number {
		t.Errorf("want eu, which was left off the list, filled and with the same number: %+v", again)
	}
	jobs, err := eu.Output("job", "list", "--json")
	rig.Check(t, err)
	if !strings.Contains(jobs, `"edit"`) || strings.Contains(jobs, `"reindex"`) {
		t.Errorf("want the retarget's job, and none that indexes every link again: %s", jobs)
	}

	retireStoppedRegion(d, eu, old)
}

// retireStoppedRegion removes us after a shutdown in good order, which leaves
// its node in a state in which Cassandra alters no keyspace.
func retireStoppedRegion(d *deployment, eu *rig.Node, old []rig.Link) {
	t := d.t
	var hostID string
	rig.Check(t, d.replica("us").session.Query("SELECT host_id FROM system.local").Scan(&hostID))
	rig.Check(t, d.cassandra("us").Stop())
	rig.Check(t, d.cassandra("us").AwaitSeenDown())
	d.regions = []string{"eu"}
	if _, err := d.tryMigrate("--remove-region", "us"); err == nil || !strings.Contains(err.Error(), "nodetool removenode") {
		t.Errorf("want a refusal that says what to do, got %v", err)
	}
	d.nodetool("eu", "removenode", hostID)
	d.migrate("--remove-region", "us")
	d.cql("eu", "ALTER KEYSPACE system_auth WITH replication = {'class': 'NetworkTopologyStrategy', 'eu': 1}")
	within(t, recoveryTime, "aliases in the added region alone", func() error { return tryCreate(eu, alias) })
	late := d.serve("eu")
	rig.Check(t, errors.Join(regionHealth(late), redirect(old, late), listed(late, old)))
}

func TestRemovingRegionsUnderRunningNodes(t *testing.T) {
	t.Parallel()
	hold(t, worldTurns, wholeWorld)
	d := deployAlone(t, world.Cluster(t), "us", "eu", "ap")
	us, eu, ap := d.serve("us"), d.serve("eu"), d.serve("ap")
	usRows := d.replica("us")
	links := slices.Concat(createEach(t, us, allKinds), createEach(t, eu, allKinds), createEach(t, ap, allKinds))
	for _, link := range links {
		rig.Eventually(t, func() error { return usRows.has(link.Code) })
	}

	// The Cassandra of ap is up, and tells every session in it of the change.
	if report := d.migrate("--remove-region", "ap"); len(report) != 2 {
		t.Fatalf("want us and eu: %+v", report)
	}
	awaitForgotten(t, us, "ap")
	awaitForgotten(t, eu, "ap")
	rig.Check(t, redirect(createEach(t, eu, allKinds), us))
	rig.Eventually(t, func() error {
		if err := regionHealth(ap); rig.Status(err) != http.StatusServiceUnavailable {
			return fmt.Errorf("the health of a removed region: got %w, want 503", err)
		}
		return nil
	})

	d.cassandra("eu").Crash(t)
	refusedQuickly(t, "without a majority", requests{"an alias": func() error { return tryCreate(us, alias) }})
	if report := d.migrate("--remove-region", "eu"); len(report) != 1 || !report["us"].Filled {
		t.Fatalf("want only us: %+v", report)
	}
	within(t, recoveryTime, "aliases again", func() error { return tryCreate(us, alias) })
	awaitForgotten(t, us, "eu")

	d.regions = []string{"us"}
	late := d.serve("us")
	rig.Check(t, redirect(links, us, late))
	links = repoint(t, us, links)
	within(t, spreadTime, "edits", func() error { return redirect(links, us, late) })
	remove(t, late, links)
	within(t, spreadTime, "deletes", func() error { return gone(links, us, late) })
}

func awaitForgotten(t *testing.T, node *rig.Node, region string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if _, err := node.Metric(connectedMetric, fmt.Sprintf("region=%q", region)); err == nil {
			return fmt.Errorf("the node still counts %s as a region", region)
		}
		_, err := node.Metric(connectedMetric)
		return err
	})
}
