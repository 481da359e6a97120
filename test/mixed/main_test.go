// Package mixed runs the last release and today's build in one cluster on a
// real Cassandra, as they are during a rolling upgrade.
package mixed

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/ring"
	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

var (
	binaries rig.Binaries
	store    cassandra.Shared
)

func TestMain(m *testing.M) { rig.Main(m, &store, &binaries) }

// node is a Ringlet process with its name on the ring.
type node struct {
	*rig.Node
	name string
}

func TestTheLastReleaseAndThisBuildShareACluster(t *testing.T) {
	older, newer := startCluster(t)
	for _, way := range [][2]node{{older, newer}, {newer, older}} {
		first, second := way[0], way[1]
		t.Run(first.name+" then "+second.name, func(t *testing.T) {
			t.Run("settings", func(t *testing.T) { testSettings(t, first, second) })
			t.Run("clicks", func(t *testing.T) { testClicksAddUp(t, first, second) })
			t.Run("idempotency key", func(t *testing.T) { testRepeatedCreates(t, first, second) })
			t.Run("import", func(t *testing.T) { testRepeatedImport(t, first, second) })
		})
	}
	t.Run("history", func(t *testing.T) { testHistory(t, older, newer) })
	t.Run("mend", func(t *testing.T) { testMend(t, older, newer) })
	t.Run("app files", func(t *testing.T) { testAppFiles(t, older, newer) })
	t.Run("move", func(t *testing.T) { testMoveIsRefused(t, newer) })
	t.Run("reindex", func(t *testing.T) { testReindex(t, older, newer) })
	t.Run("the release restarts on the migrated keyspace", func(t *testing.T) {
		rig.Check(t, older.Stop())
		rig.Check(t, older.Start())
	})
}

// startCluster upgrades as an operator does: the release makes the keyspace and serves, then today's build migrates and joins.
func startCluster(t *testing.T) (older, newer node) {
	released := rig.LastRelease(t)
	hosts, region := store.ForTests(t)
	env := []string{"RINGLET_CASSANDRA=" + strings.Join(hosts, ","), "RINGLET_KEYSPACE=" + cassandra.NewKeyspace()}
	secret := rand.Text()
	flags := []string{"--region", region, "--base-url", "https://short.test", "--gossip-listen", "127.0.0.1:0", "--cluster-secret", secret}

	older = describe(t, "old", env, flags)
	older.Binary = released
	rig.Check(t, older.Run("migrate", "--regions", region+"=1"))
	rig.Check(t, older.Start())

	newer = describe(t, "new", env, flags)
	rig.Check(t, newer.Run("migrate"))
	newer.join(t, older)
	return older, newer
}

// describe returns a node of today's build that has not started.
func describe(t *testing.T, name string, env, flags []string) node {
	n := binaries.Node(t, rig.Ringlet, slices.Concat(flags, []string{"--node-name", name})...)
	n.DataDir = ""
	n.Env = env
	return node{n, name}
}

// join starts a node, and waits until it and the other are one ring.
func (n node) join(t *testing.T, other node) {
	seed, err := other.Serving()
	rig.Check(t, err)
	n.Flags = append(n.Flags, "--join", seed.Gossip)
	rig.Check(t, n.Start())
	rig.Eventually(t, n.seesBoth)
	rig.Eventually(t, other.seesBoth)
}

func theRing() *ring.Ring { return ring.New([]string{"old", "new"}) }

// seesBoth returns an error unless the node has called both, and both have one ring.
func (n node) seesBoth() error {
	var overview struct {
		Nodes []struct{ Name, State, Digest string }
	}
	if err := n.Call(http.MethodGet, "/api/v1/ring", nil, &overview, http.StatusOK); err != nil {
		return err
	}
	agreeing := 0
	for _, seen := range overview.Nodes {
		if seen.State == "alive" && seen.Digest == theRing().Digest() {
			agreeing++
		}
	}
	if agreeing != 2 {
		return fmt.Errorf("%s sees %+v", n.name, overview.Nodes)
	}
	return nil
}

// newAlias returns an unused alias that this node owns.
func (n node) newAlias() string {
	for {
		alias := "a-" + strings.ToLower(rand.Text())
		if theRing().Owner(alias) == n.name {
			return alias
		}
	}
}
