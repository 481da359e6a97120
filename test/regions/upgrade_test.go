package regions

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// upgradeKeyspace is for one test, since it begins with no node of today's build having run.
const upgradeKeyspace = "upgrading"

func TestARegionThatRunsTheLastRelease(t *testing.T) {
	t.Parallel()
	released := rig.LastRelease(t)
	d := deployForFaults(t, "us", "eu", "ap")
	d.keyspace = upgradeKeyspace
	older := d.node(rig.Ringlet, "ap", "--node-name", "old")
	older.Binary = released
	d.start(older)
	us := d.serve("us")
	elsewhere := rig.NewURL()
	ruled := rig.Fields{"rules": []rig.Fields{{"when": rig.Fields{"after": "2020-01-01T00:00:00Z"}, "longUrl": elsewhere}}}
	links := createEach(t, us, []kind{snowflake, compact, alias})
	heldBack := func(cause string) error {
		_, err := us.Edit(links[0].Code, ruled)
		if err == nil {
			t.Fatal("a link was given a rule")
		}
		if rig.Status(err) != http.StatusConflict || !strings.Contains(err.Error(), cause) {
			return fmt.Errorf("want a 409 that says %q: %w", cause, err)
		}
		return nil
	}
	rig.Eventually(t, func() error { return heldBack("stop old in ap") })
	thaw := d.cassandra("ap").Freeze(t)
	rig.Eventually(t, func() error { return heldBack("bring back the region ap") })
	thaw()

	// The region eu never has a node, and ap has none now.
	rig.Eventually(t, func() error { return heldBack("stop old in ap") })
	rig.Check(t, older.Stop())
	rig.Eventually(t, func() error {
		_, err := us.Create(rig.Fields{"longUrl": rig.NewURL(), "maxClicks": 1})
		return err
	})

	d.start(older)
	apRows := d.replica("ap")
	for _, link := range links {
		rig.Eventually(t, func() error { return apRows.has(link.Code) })
		rig.Check(t, errors.Join(older.Redirects(link.Code, link.LongURL), older.Redirects(link.Code, link.LongURL)))
	}
	heard, generated, aliased := links[0], links[1], links[2]
	missed := []rig.Link{generated, aliased}
	edit(t, us, heard.Code, ruled)
	within(t, spreadTime, "the release's cache", func() error { return older.Answers(heard.Code, http.StatusServiceUnavailable) })

	// The release cannot copy these records to its region, and must not load the plain ones there again.
	restart := d.cassandra("ap").ShutDown(t)
	for _, link := range missed {
		edit(t, us, link.Code, ruled)
	}
	us.Kill() // or its reindexing would repair the region
	restart()
	within(t, catchUpTime, "the release's region", func() error {
		// For a generated code that its region lacks, it asks the code's home.
		return errors.Join(older.Answers(generated.Code, http.StatusServiceUnavailable), older.Answers(aliased.Code, http.StatusNotFound))
	})
	ap := d.serve("ap")
	for _, link := range missed {
		within(t, catchUpTime, "today's build there", func() error { return ap.Redirects(link.Code, elsewhere) })
		rig.Eventually(t, func() error { return older.Answers(link.Code, http.StatusServiceUnavailable) })
	}
}
