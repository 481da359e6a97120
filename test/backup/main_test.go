// Package backup moves whole servers between the stores with `ringlet backup` and `ringlet restore`, as real processes.
package backup

import (
	"path/filepath"
	"strings"
	"testing"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

const (
	mainHost   = "short.test"
	secondHost = "go.second.test"
)

var (
	binaries rig.Binaries
	store    cassandra.Shared
)

func TestMain(m *testing.M) { rig.Main(m, &store, &binaries) }

// onDisk describes a node with an empty data folder.
func onDisk(t *testing.T) *rig.Node {
	return binaries.Node(t, rig.Skewed, "--base-url", "http://"+mainHost, "--trusted-proxies", "127.0.0.1")
}

// onCassandra describes a node with an empty keyspace.
func onCassandra(t *testing.T) *rig.Node {
	hosts, region := store.ForTests(t)
	n := onDisk(t)
	n.DataDir = ""
	keyspace := cassandra.NewKeyspace()
	n.Env = []string{"RINGLET_CASSANDRA=" + strings.Join(hosts, ","), "RINGLET_KEYSPACE=" + keyspace, "RINGLET_REGION=" + region}
	rig.Check(t, n.Run("migrate", "--regions", region+"=1"))
	return n
}

// backUp returns the name of a new backup of a running node.
func backUp(t *testing.T, n *rig.Node) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "backup")
	rig.Check(t, n.Run("backup", "--out", file, "--server", n.URL, "--key", rig.AdminKey))
	return file
}

// restore loads a backup into a node's store, and starts the node with no admin key but the restored one.
func restore(t *testing.T, file string, n *rig.Node) {
	t.Helper()
	args := []string{"restore", file}
	if n.DataDir != "" {
		args = append(args, "--data-dir", n.DataDir)
	}
	rig.Check(t, n.Run(args...))
	n.AdminKey = ""
	rig.Check(t, n.Start())
	n.Client = rig.NewClient(n.URL, rig.AdminKey)
}
