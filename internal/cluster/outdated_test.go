package cluster

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ringlet/internal/link"
	"ringlet/internal/service/upgrade"
)

// directory has this region, which is empty, and one that is as its fields say.
type directory struct {
	Directory
	entry, holder string
	err           error
}

func (directory) RegionNames() []string { return []string{"us", "eu"} }

func (d directory) Running(_ context.Context, region string) (entries [][]byte, holders []string, _ error) {
	if region == "us" {
		return nil, nil, nil
	}
	return [][]byte{[]byte(d.entry)}, slices.DeleteFunc([]string{d.holder}, func(h string) bool { return h == "" }), d.err
}

func TestAReportGoesByEntriesGossipAndLeases(t *testing.T) {
	for name, c := range map[string]struct {
		directory
		want upgrade.Report
	}{
		"no node":       {directory{}, upgrade.Report{}},
		"a failed read": {directory{err: errors.New("timeout")}, upgrade.Report{Silent: true}},
		"a new node":    {directory{entry: `{"name":"a","level":2}`, holder: HolderLabel() + "A"}, upgrade.Report{}},
		"a later one":   {directory{entry: `{"name":"a","level":10}`, holder: "level 10 A"}, upgrade.Report{}},
		"an old node":   {directory{entry: `{"name":"a"}`, holder: "A"}, upgrade.Report{Outdated: []string{"a"}}},
		"its lease":     {directory{holder: "A"}, upgrade.Report{Outdated: []string{unnamedNode}}},
		"its gossip":    {directory{entry: `{"name":"b","level":2,"outdatedPeers":["a"]}`}, upgrade.Report{Outdated: []string{"a"}}},
	} {
		cluster := &Cluster{cfg: Config{Directory: c.directory}}
		cluster.view.Store(&view{peers: map[string]*peer{"old": {}, "new": {member: member{level: Level}}}})
		c.want.Region = "eu"
		if got := cluster.Reports(t.Context()); !reflect.DeepEqual(got, []upgrade.Report{{Region: "us", Outdated: []string{"old"}}, c.want}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestALargeDecidingRecordPassesBetweenPeers(t *testing.T) {
	a, b := pair(t)
	side := link.Side{Weight: 1}
	side.URL = "https://example.com/?" + strings.Repeat("a", 8<<10)
	// Eight more than a split may have stand for the rules.
	record := a.put(t, "large", link.Record{Revision: 2, Settings: link.Settings{Split: slices.Repeat([]link.Side{side}, 18)}})
	eventually(t, "it arrive by a hop", func() bool {
		got, err := b.AskOwner(t.Context(), record.Key)
		return err == nil && bytes.Equal(got.Append(nil), record.Append(nil))
	})
	record.Revision++
	eventually(t, "its change arrive", func() bool {
		b.Announce(&record)
		return a.caches(&record)
	})
}
