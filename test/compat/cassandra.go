package compat

import (
	"io"
	"io/fs"
	"log"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

// A dump is CQL with one statement on each line, for this keyspace and region.
const (
	dumpKeyspace = "ringlet_fixture"
	dumpRegion   = "us"
)

// CheckCassandra loads each dump into a keyspace of its own, migrates that, and
// holds today's Ringlet to it.
func CheckCassandra(t *testing.T, hosts []string, region string) {
	if region != dumpRegion {
		t.Skipf("the dumps need a datacenter named %s", dumpRegion)
	}
	check(t, cassandraDir, dumpLoader(hosts))
}

func dumpLoader(hosts []string) loader {
	return func(t *testing.T, fixture fs.FS, _ time.Time, n *rig.Node) {
		dump, err := fs.ReadFile(fixture, dumpFile)
		rig.Check(t, err)
		session := connect(t, hosts)
		keyspace := cassandra.NewKeyspace()
		for line := range strings.Lines(strings.ReplaceAll(string(dump), dumpKeyspace, keyspace)) {
			if err := session.Query(withinTTLRange(line)).Exec(); err != nil {
				t.Fatalf("%v in %s", err, line)
			}
		}
		migrate(t, n, hosts, keyspace)
	}
}

var ttlClause = regexp.MustCompile(` AND TTL (\d+)`)

// withinTTLRange drops a TTL that would end after 2037, which Cassandra refuses.
func withinTTLRange(statement string) string {
	if clause := ttlClause.FindStringSubmatch(statement); clause != nil {
		if seconds, _ := strconv.Atoi(clause[1]); time.Now().Add(time.Duration(seconds)*time.Second).Year() > 2037 {
			return strings.Replace(statement, clause[0], "", 1)
		}
	}
	return statement
}

// migrate points a node at a keyspace, and runs `ringlet migrate` on that.
func migrate(t *testing.T, n *rig.Node, hosts []string, keyspace string, flags ...string) {
	n.DataDir = ""
	n.Env = []string{"RINGLET_CASSANDRA=" + strings.Join(hosts, ","), "RINGLET_KEYSPACE=" + keyspace, "RINGLET_REGION=" + dumpRegion}
	if out, err := n.Command(append([]string{"migrate"}, flags...)...).CombinedOutput(); err != nil {
		t.Fatalf("migrate: %v\n%s", err, out)
	}
}

func connect(t *testing.T, hosts []string) *gocql.Session {
	config := gocql.NewCluster(hosts...)
	config.ProtoVersion, config.NumConns = 4, 1
	config.Timeout, config.ConnectTimeout = rig.Patience, rig.Patience
	config.Logger = log.New(io.Discard, "", 0)
	session, err := config.CreateSession()
	rig.Check(t, err)
	t.Cleanup(session.Close)
	return session
}
