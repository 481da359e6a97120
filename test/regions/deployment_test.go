package regions

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

// deployment is one test's view of a keyspace.
type deployment struct {
	t        *testing.T
	cluster  *cassandra.Cluster
	keyspace string
	regions  []string
	// signIn has the flags for a cluster that asks for passwords.
	signIn []string
	// migrateLog is the standard error of the latest migration.
	migrateLog string
}

// migrated holds the outcome of making the shared keyspaces.
var migrated struct {
	once sync.Once
	err  error
}

// deploy returns the keyspace that all tests of these regions share.
func deploy(t *testing.T, regions ...string) *deployment {
	t.Helper()
	hold(t, worldTurns, 1)
	return sharedKeyspace(t, regions)
}

// deployForFaults is deploy for a test that has the cluster to itself.
func deployForFaults(t *testing.T, regions ...string) *deployment {
	t.Helper()
	hold(t, worldTurns, wholeWorld)
	return sharedKeyspace(t, regions)
}

func sharedKeyspace(t *testing.T, regions []string) *deployment {
	t.Helper()
	cluster := world.Cluster(t)
	describe := func(regions ...string) *deployment {
		return &deployment{t: t, cluster: cluster, keyspace: strings.Join(regions, "_"), regions: regions}
	}
	// Each table waits for a round of gossip, so several keyspaces at once take as long as one.
	migrated.once.Do(func() {
		upgrading := describe("us", "eu", "ap")
		upgrading.keyspace = upgradeKeyspace
		empty := describe("us", "eu", "ap")
		empty.keyspace = restoreKeyspace
		all := []*deployment{describe("us", "eu", "ap"), describe("us", "eu"), upgrading, empty}
		migrated.err = rig.Each(len(all), len(all), func(i int) error {
			_, err := all[i].tryMigrate(all[i].regionsFlag())
			return err
		})
	})
	rig.Check(t, migrated.err)
	return describe(regions...)
}

// deployAlone returns a new keyspace, with a replica on every node of the regions.
func deployAlone(t *testing.T, cluster *cassandra.Cluster, regions ...string) *deployment {
	t.Helper()
	d := &deployment{t: t, cluster: cluster, keyspace: cassandra.NewKeyspace(), regions: regions}
	d.migrate(d.regionsFlag())
	return d
}

func (d *deployment) regionsFlag() string {
	var list []string
	for _, region := range d.regions {
		list = append(list, fmt.Sprint(region, "=", len(d.cluster.Region(region))))
	}
	return "--regions=" + strings.Join(list, ",")
}

func (d *deployment) accessFlags(region string) []string {
	return append([]string{"--cassandra", strings.Join(d.cluster.Hosts(region), ","), "--keyspace", d.keyspace}, d.signIn...)
}

type regionReport struct {
	Name   string
	Number int
	Filled bool
}

// tryMigrate runs `ringlet migrate` in the first region, and returns its standard output.
func (d *deployment) tryMigrate(flags ...string) (string, error) {
	d.t.Helper()
	binary, err := binaries.Path(rig.Ringlet)
	rig.Check(d.t, err)
	args := slices.Concat([]string{"migrate", "--json"}, d.accessFlags(d.regions[0]), flags)
	began := time.Now()
	process, err := rig.Launch(rig.NewNode(binary, d.t.TempDir()).Command(args...))
	rig.Check(d.t, err)
	code, err := process.Wait()
	rig.Check(d.t, err)
	d.t.Logf("migrate %s: %v", strings.Join(flags, " "), time.Since(began).Round(time.Millisecond))
	d.migrateLog = process.Stderr()
	if code != 0 {
		return "", fmt.Errorf("ringlet %s: exit code %d\n%s", strings.Join(args, " "), code, process.Stderr())
	}
	return process.Stdout(), nil
}

// migrate returns the regions that a successful migration reports.
func (d *deployment) migrate(flags ...string) map[string]regionReport {
	d.t.Helper()
	output, err := d.tryMigrate(flags...)
	rig.Check(d.t, err)
	var report struct{ Regions []regionReport }
	rig.Check(d.t, json.Unmarshal([]byte(output), &report))
	byName := map[string]regionReport{}
	for _, region := range report.Regions {
		byName[region.Name] = region
	}
	return byName
}

// node describes a Ringlet node that runs the program pkg, without starting it.
func (d *deployment) node(pkg, region string, flags ...string) *rig.Node {
	d.t.Helper()
	n := binaries.Node(d.t, pkg, slices.Concat(d.accessFlags(region), []string{"--region", region}, flags)...)
	n.DataDir = ""
	return n
}

// serve starts a Ringlet node, and waits until it is connected to every region.
func (d *deployment) serve(region string, flags ...string) *rig.Node {
	d.t.Helper()
	return d.start(d.node(rig.Ringlet, region, flags...))
}

func (d *deployment) start(n *rig.Node) *rig.Node {
	d.t.Helper()
	rig.Check(d.t, n.Start())
	for _, region := range d.regions {
		n.AwaitConnected(d.t, region, true)
	}
	return n
}

// cassandra returns the first Cassandra node of a region.
func (d *deployment) cassandra(region string) *cassandra.Node { return d.cluster.Region(region)[0] }

func (d *deployment) nodetool(region string, args ...string) string {
	d.t.Helper()
	output, err := d.cassandra(region).Nodetool(args...)
	rig.Check(d.t, err)
	return output
}
