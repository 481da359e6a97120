// Package move follows docs/operating/move.md with real processes and a real Cassandra, under a steady load of visitors.
package move

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

var (
	binaries rig.Binaries
	store    cassandra.Shared
)

func TestMain(m *testing.M) { rig.Main(m, &store, &binaries) }

const baseURL = "https://short.test"

// run runs a client command against a node, and returns its standard output.
func run(t *testing.T, n *rig.Node, args ...string) string {
	t.Helper()
	out, err := n.Output(args...)
	rig.Check(t, err)
	return out
}

// refuses expects a client command to fail with some words.
func refuses(t *testing.T, n *rig.Node, words string, args ...string) {
	t.Helper()
	if _, err := n.Output(args...); err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("ringlet %s: %v, want %q", args, err, words)
	}
}

func backUp(t *testing.T, n *rig.Node) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "move.backup")
	run(t, n, "backup", "--out", file)
	return file
}

// keyspace is one that has been migrated.
type keyspace struct {
	t      *testing.T
	flags  []string
	secret string
}

func newKeyspace(t *testing.T) keyspace {
	hosts, region := store.ForTests(t)
	flags := []string{"--cassandra", strings.Join(hosts, ","), "--keyspace", cassandra.NewKeyspace()}
	rig.Check(t, binaries.Node(t, rig.Ringlet).Run(slices.Concat([]string{"migrate", "--regions", region + "=1"}, flags)...))
	return keyspace{t: t, flags: append(flags, "--region", region), secret: rand.Text()}
}

// describe returns a node that has not started. It joins the others.
func (k keyspace) describe(name string, others ...*rig.Node) *rig.Node {
	flags := []string{"--base-url", baseURL, "--node-name", name, "--gossip-listen", "127.0.0.1:0", "--cluster-secret", k.secret}
	for _, other := range others {
		at, err := other.Serving()
		rig.Check(k.t, err)
		flags = append(flags, "--join", at.Gossip)
	}
	return binaries.Node(k.t, rig.Ringlet, slices.Concat(flags, k.flags)...)
}

func (k keyspace) serve(name string, others ...*rig.Node) *rig.Node {
	n := k.describe(name, others...)
	rig.Check(k.t, n.Start())
	return n
}

type stats struct{ Clicks, ClickedLinks int64 }

func statsOf(n *rig.Node, subject string) (s stats, err error) {
	err = n.Call(http.MethodGet, fmt.Sprintf("/api/v1/%sstats", subject), nil, &s, http.StatusOK)
	return s, err
}
