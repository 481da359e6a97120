package compat

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"ringlet/internal/service/backup"
	"ringlet/internal/store/embedded"
	"ringlet/test/rig"
)

func TestDataFoldersOfEarlierVersions(t *testing.T) {
	t.Parallel()
	check(t, embeddedDir, copyDataFolder)
}

func TestBackupsOfEarlierVersionsFolders(t *testing.T) {
	t.Parallel()
	check(t, embeddedDir, restoreDataFolder)
}

func TestBackupsOfEarlierVersions(t *testing.T) {
	t.Parallel()
	check(t, backupDir, restoreBackup)
}

func restoreBackup(t *testing.T, fixture fs.FS, at time.Time, n *rig.Node) {
	file, err := fs.ReadFile(fixture, backupFile)
	rig.Check(t, err)
	restore(t, file, at, n)
}

func copyDataFolder(t *testing.T, fixture fs.FS, _ time.Time, n *rig.Node) {
	data, err := fs.Sub(fixture, dataDir)
	rig.Check(t, err)
	rig.Check(t, os.CopyFS(n.DataDir, data))
}

// restoreDataFolder backs the folder up before any server has brought it up to date, and puts a restored one in its place.
func restoreDataFolder(t *testing.T, fixture fs.FS, at time.Time, n *rig.Node) {
	copyDataFolder(t, fixture, at, n)
	source, err := embedded.Open(embedded.Config{Dir: n.DataDir, Region: "local", Now: func() time.Time { return at }})
	rig.Check(t, err)
	var file bytes.Buffer
	_, err = backup.Write(t.Context(), &file, source, "test", at)
	rig.Check(t, errors.Join(err, source.Close(), os.RemoveAll(n.DataDir)))
	restore(t, file.Bytes(), at, n)
}

func restore(t *testing.T, file []byte, at time.Time, n *rig.Node) {
	reader, err := backup.NewReader(bytes.NewReader(file))
	rig.Check(t, err)
	target, err := embedded.OpenRestore(embedded.Config{Dir: n.DataDir, Now: func() time.Time { return at }})
	rig.Check(t, err)
	_, err = backup.Restore(t.Context(), reader, target, func(backup.Progress) {})
	rig.Check(t, errors.Join(err, target.Close()))
}
