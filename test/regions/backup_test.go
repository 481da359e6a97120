package regions

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// restoreKeyspace stays empty until this test fills it.
const restoreKeyspace = "restored"

func TestABackupHasEveryRegionAndARestoreReachesEach(t *testing.T) {
	t.Parallel()
	d := deployForFaults(t, "us", "eu")
	us, eu := d.serve("us"), d.serve("eu")
	tag := strings.ToLower(rand.Text())
	links := []rig.Link{us.MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "tags": []string{tag}})}

	// Without hints, us never gets what eu writes now.
	release := d.cassandra("us").HoldBack(t)
	links = append(links, eu.MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "tags": []string{tag}}))
	for i, visited := range []*rig.Node{us, eu, eu} {
		_, err := visited.OpenAsPerson(links[i/2].Code)
		rig.Check(t, err)
	}
	rig.Eventually(t, func() error { return clickedInBoth(eu, tag) })
	release()
	rig.Check(t, d.replica("us").lacks(links[1].Code))
	file := filepath.Join(t.TempDir(), "backup")
	_, err := us.Output("backup", "--out", file)
	rig.Check(t, err)

	target := &deployment{t: t, cluster: d.cluster, keyspace: restoreKeyspace, regions: []string{"us", "eu", "ap"}}
	rig.Check(t, us.Run(slices.Concat([]string{"restore", file, "--region", "ap"}, target.accessFlags("ap"))...))
	for _, region := range target.regions {
		rows := target.replica(region)
		rig.Check(t, errors.Join(rows.has(links[0].Code), rows.has(links[1].Code)))
		node := target.serve(region)
		rig.Check(t, errors.Join(redirect(links, node), regionHealth(node), clickedInBoth(node, tag)))
		node.Close()
	}

	d.cassandra("eu").Freeze(t)
	us.AwaitConnected(t, "eu", false)
	if _, err := us.Output("backup", "--out", file+"2"); err == nil || !strings.Contains(err.Error(), "the region eu does not answer") {
		t.Errorf("a backup without a region gives %v", err)
	}
}

// clickedInBoth returns an error unless both links of a tag were opened, twice in eu and once in us.
func clickedInBoth(node *rig.Node, tag string) error {
	var stats struct {
		ClickedLinks int
		Regions      []struct {
			Name   string
			Clicks int
		}
	}
	if err := node.Call(http.MethodGet, "/api/v1/tags/"+tag+"/stats", nil, &stats, http.StatusOK); err != nil {
		return err
	}
	if got := fmt.Sprint(stats.Regions); got != "[{eu 2} {us 1}]" || stats.ClickedLinks != 2 {
		return fmt.Errorf("%d links were clicked, in %s", stats.ClickedLinks, got)
	}
	return nil
}
