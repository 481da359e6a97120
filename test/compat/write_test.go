package compat

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

var fixtureName = flag.String("write", "", "write a new fixture with this version, into testdata/`NAME`")

// TestWriteFixture is the generator. It records the answers from a copy of what
// it saved, since asking changes the data.
func TestWriteFixture(t *testing.T) {
	if *fixtureName == "" {
		t.Skip("runs only with -write NAME")
	}
	root := filepath.Join("testdata", *fixtureName)
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatalf("%v: a fixture is never written again, so give a new name", err)
	}
	var binaries rig.Binaries
	t.Cleanup(func() {
		rig.Check(t, binaries.Close())
		if t.Failed() {
			rig.Check(t, os.RemoveAll(root))
		}
	})
	record := func(t *testing.T, dir string, s *story, load loader) {
		n := newNode(t, &binaries, rig.Ringlet)
		load(t, os.DirFS(dir), time.Now(), n)
		rig.Check(t, n.Start())
		saveAnswers(t, filepath.Join(dir, answersFile), s.ask(n))
	}

	t.Run(embeddedDir, func(t *testing.T) {
		n := newNode(t, &binaries, rig.Ringlet)
		dir := filepath.Join(root, embeddedDir)
		s := tell(t, n, func() error {
			waiting, err := n.Metric("ringlet_click_journal_batches")
			if err == nil && waiting > 0 {
				err = errors.New("clicks are still in the journal")
			}
			return err
		})
		rig.Check(t, os.CopyFS(filepath.Join(dir, dataDir), os.DirFS(n.DataDir)))
		record(t, dir, s, copyDataFolder)
	})

	t.Run(backupDir, func(t *testing.T) {
		n := newNode(t, &binaries, rig.Ringlet)
		dir := filepath.Join(root, backupDir)
		s := tell(t, n, func() error { return nil })
		rig.Check(t, os.Mkdir(dir, 0o755))
		rig.Check(t, n.Start())
		file, err := n.Output("backup", "--out", "-")
		rig.Check(t, errors.Join(err, n.Stop()))
		rig.Check(t, os.WriteFile(filepath.Join(dir, backupFile), []byte(file), 0o644))
		record(t, dir, s, restoreBackup)
	})

	t.Run(cassandraDir, func(t *testing.T) {
		hosts := cassandra.StartForTest(t, cassandra.Options{Regions: []string{dumpRegion}}).Hosts(dumpRegion)
		n := newNode(t, &binaries, rig.Ringlet)
		dir := filepath.Join(root, cassandraDir)
		session := connect(t, hosts)
		migrate(t, n, hosts, dumpKeyspace, "--regions", dumpRegion+"=1")
		s := tell(t, n, func() error {
			if _, err := totalClicks(n.Client); err != nil { // a reader asks for the fold
				return err
			}
			return session.Query("SELECT level FROM " + dumpKeyspace + ".clicks WHERE level > 0 LIMIT 1 ALLOW FILTERING").Scan(nil)
		})
		rig.Check(t, os.Mkdir(dir, 0o755))
		rig.Check(t, os.WriteFile(filepath.Join(dir, dumpFile), dump(t, session), 0o644))
		record(t, dir, s, dumpLoader(hosts))
	})
}

// saveAnswers puts each exchange on one line.
func saveAnswers(t *testing.T, path string, r recording) {
	lines := make([][]byte, len(r.Exchanges))
	for i, e := range r.Exchanges {
		var err error
		lines[i], err = json.Marshal(e)
		rig.Check(t, err)
	}
	at, err := json.Marshal(r.At)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(path, fmt.Appendf(nil, "{\"at\": %s, \"exchanges\": [\n%s\n]}\n", at, bytes.Join(lines, []byte(",\n"))), 0o644))
}
