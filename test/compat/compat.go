// Package compat holds today's Ringlet to the data that earlier versions wrote.
//
// Each folder of testdata has a data folder, a Cassandra dump or a backup of one version,
// and the answers which that version gave from them. The tests here open the data
// folders and backups. Those of internal/store/cassandra call [CheckCassandra], so that the
// dumps need no server of their own.
package compat

import (
	"embed"
	"encoding/json"
	"io/fs"
	"path"
	"testing"
	"time"

	"ringlet/test/rig"
)

//go:embed testdata
var testdata embed.FS

// The files of a fixture. Each store has a folder with its data and its answers.
const (
	embeddedDir  = "embedded"
	cassandraDir = "cassandra"
	backupDir    = "backup"
	dataDir      = "data"
	backupFile   = "ringlet.backup"
	dumpFile     = "dump.cql"
	answersFile  = "answers.json"
)

// The hosts of the default domain and of the added one.
const (
	mainHost   = "short.test"
	secondHost = "go.second.test"
)

// lastUnindexed is the last fixture of a version whose links need the job that reindexes.
const lastUnindexed = "2027-01"

// loader gives a node a copy of a fixture's data to serve from. The fixture's answers are those of a time.
type loader func(t *testing.T, fixture fs.FS, at time.Time, n *rig.Node)

// check runs every fixture of one store.
func check(t *testing.T, store string, load loader) {
	var binaries rig.Binaries
	t.Cleanup(func() { rig.Check(t, binaries.Close()) })
	found, err := fs.Glob(testdata, path.Join("testdata", "*", store))
	rig.Check(t, err)
	if len(found) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, dir := range found {
		t.Run(path.Base(path.Dir(dir)), func(t *testing.T) {
			fixture, err := fs.Sub(testdata, dir)
			rig.Check(t, err)
			text, err := fs.ReadFile(fixture, answersFile)
			rig.Check(t, err)
			var recorded recording
			rig.Check(t, json.Unmarshal(text, &recorded))

			n := newNode(t, &binaries, rig.Skewed)
			n.AdminKey = "" // the stored one must hold
			load(t, fixture, recorded.At, n)

			// Nothing in a fixture ages: the node's clock is put back, and TTLs start anew.
			n.Skew = time.Until(recorded.At)
			rig.Check(t, n.Start())
			recorded.replay(t, n)
			api := rig.NewClient(n.URL, rig.AdminKey)
			rig.Eventually(t, func() error { return findOldLinks(api) })
			// Cassandra ends a job's rows by its own clock, which is not put back.
			if store == embeddedDir && path.Base(path.Dir(dir)) <= lastUnindexed {
				rig.Eventually(t, func() error { return reindexedOnce(api) })
			}
			rig.Check(t, n.Stop())

			if store == cassandraDir && time.Now().Before(recorded.At) {
				t.Skip("this machine's clock is behind the fixture's write times, so no change would outrank them")
			}
			n.Skew = max(0, time.Until(recorded.At.Add(pastGoneFor)))
			rig.Check(t, n.Start())
			useOldData(t, n)
		})
	}
}

func newNode(t *testing.T, binaries *rig.Binaries, program string) *rig.Node {
	return binaries.Node(t, program, "--base-url", "http://"+mainHost, "--trusted-proxies", "127.0.0.1")
}
