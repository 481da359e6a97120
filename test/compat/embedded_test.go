package compat

import (
	"io/fs"
	"os"
	"testing"

	"ringlet/test/rig"
)

func TestDataFoldersOfEarlierVersions(t *testing.T) { check(t, embeddedDir, copyDataFolder) }

func copyDataFolder(t *testing.T, fixture fs.FS, n *rig.Node) {
	data, err := fs.Sub(fixture, dataDir)
	rig.Check(t, err)
	rig.Check(t, os.CopyFS(n.DataDir, data))
}
