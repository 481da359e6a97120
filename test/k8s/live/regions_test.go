package live

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

func TestTwoRegions(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	usHost, euHost := startCassandra(t)
	n.kubectl("create", "secret", "generic", "shared", "--from-literal=admin-key="+rand.Text(), "--from-literal=cluster-secret="+rand.Text())
	const shared = "existingSecret=shared,baseUrl=https://short.test,resources.requests.cpu=10m"

	// The release that does not migrate starts first, so its hook has to wait.
	waiting := make(chan error, 1)
	go func() {
		waiting <- n.install("eu", shared, "region=eu", "cassandra.hosts={"+euHost+"}", "replicaCount=1", "migration.run=false",
			"clicks.persistence.enabled=true")
	}()
	n.eventually(func() error {
		_, err := n.tryKubectl("", "wait", "--for=jsonpath={.status.ready}=1", "job/eu-migrate", "--timeout=5s")
		return err
	})
	if out := n.kubectl("get", "statefulsets", "-o", "name"); out != "" {
		t.Errorf("%s was made before the migration", out)
	}
	err := n.install("us", shared, "region=us", "cassandra.hosts={"+usHost+"}", "migration.regions={us,eu}")
	rig.Check(t, errors.Join(err, <-waiting))

	us, eu := n.client("us", "shared"), n.client("eu", "shared")
	n.awaitRing(us, "us", 3)
	n.awaitRing(eu, "eu", 1)
	n.helm("test", "us")
	var links []rig.Link
	for i := range 20 {
		from, to := us, eu
		if i%2 == 1 {
			from, to = eu, us
		}
		link, err := from.Create(rig.Fields{"longUrl": fmt.Sprint("https://example.test/", i)})
		rig.Check(t, err)
		rig.Check(t, to.Redirects(link.Code, link.LongURL))
		links = append(links, link)
	}

	for _, name := range n.missingMetrics("eu-0") {
		// This release purges and streams nothing, and has no name server, no embedded store, no edge and no --acme.
		if !regexp.MustCompile(`^ringlet_(cdn_|kafka_|geodns_|disk_|edge_|certificate)`).MatchString(name) {
			t.Errorf("no node exports %s", name)
		}
	}

	for _, step := range []struct {
		name, value string
		pods        int
	}{{"upgrade", "podAnnotations.round=2", 3}, {"3 to 5 pods", "replicaCount=5", 5}, {"5 to 2 pods", "replicaCount=2", 2}} {
		began := time.Now()
		requests := startTraffic(t, us, links)
		rig.Check(t, n.install("us", step.value))
		n.awaitPods("us", step.pods, "2")
		n.awaitRing(us, "us", step.pods)
		if step.name == "upgrade" {
			n.checkTheRolloutWaited("us-2", "us-1")
			n.checkTheRolloutWaited("us-1", "us-0")
		}
		sent, failures := requests.stop()
		t.Logf("%s: %d requests in %.0f s, %d failed", step.name, sent, time.Since(began).Seconds(), len(failures))
		if sent == 0 || failures != nil {
			t.Error(errors.Join(failures[:min(len(failures), 10)]...))
		}
	}
}

// checkTheRolloutWaited checks that one new pod ran for a while before it was ready, and that the next was replaced after that.
func (n *namespace) checkTheRolloutWaited(first, next string) {
	n.t.Helper()
	timeOf := func(pod, field string) time.Time {
		at, err := time.Parse(time.RFC3339, n.kubectl("get", "pod", pod, "-o", "jsonpath={"+field+"}"))
		rig.Check(n.t, err)
		return at
	}
	started := timeOf(first, ".status.containerStatuses[0].state.running.startedAt")
	ready := timeOf(first, `.status.conditions[?(@.type=="Ready")].lastTransitionTime`)
	replaced := timeOf(next, ".metadata.creationTimestamp")
	n.t.Logf("%s was ready after %v, and %s was replaced %v later", first, ready.Sub(started), next, replaced.Sub(ready))
	if ready.Sub(started) < 5*time.Second || replaced.Before(ready) {
		n.t.Error("the rollout did not wait")
	}
}

// startCassandra runs the datacenters us and eu on this machine, and returns their addresses.
func startCassandra(t *testing.T) (us, eu string) {
	t.Helper()
	ips := strings.Fields(strings.ReplaceAll(*cassandraIPs, ",", " "))
	if len(ips) != 2 {
		rig.Unavailable(t, "REGIONS ARE NOT TESTED: set CASSANDRA_IPS to two addresses of this machine that pods can reach")
	}
	// Cassandra stops unless this machine's name resolves, which it may not in a sandbox.
	hostname, err := os.Hostname()
	rig.Check(t, err)
	hosts := filepath.Join(t.TempDir(), "hosts")
	rig.Check(t, os.WriteFile(hosts, []byte("127.0.0.1 localhost "+hostname+"\n"), 0o600))
	// Only CQL moves off loopback. Each node reads the variable as it starts, and no other test runs Java.
	override := "-Djdk.net.hosts.file=" + hosts + " -Dcassandra.config.allow_system_properties=true -Dcassandra.settings.rpc_address="
	rig.Check(t, os.Setenv("JDK_JAVA_OPTIONS", override+ips[0]))
	store := cassandra.StartForTest(t, cassandra.Options{Regions: []string{"us"}, CQLMoved: true})
	rig.Check(t, os.Setenv("JDK_JAVA_OPTIONS", override+ips[1]))
	second, err := store.Add("eu")
	rig.Check(t, err)
	_, port, err := net.SplitHostPort(second.Host)
	rig.Check(t, err)
	return net.JoinHostPort(ips[0], port), net.JoinHostPort(ips[1], port)
}

// awaitPods waits until a release has that many pods and no more, all ready and of the given round.
func (n *namespace) awaitPods(release string, count int, round string) {
	n.t.Helper()
	n.eventually(func() error {
		got := n.kubectl("get", "pods", "-l", "app.kubernetes.io/component=server,app.kubernetes.io/instance="+release, "-o",
			`jsonpath={range .items[*]}{.metadata.annotations.round},`+
				`{.status.containerStatuses[*].ready},{.status.containerStatuses[*].restartCount};{end}`)
		if got != strings.Repeat(round+",true,0;", count) {
			return fmt.Errorf("the pods' round, readiness and restarts are %s", got)
		}
		return nil
	})
}

func (n *namespace) awaitRing(c *rig.Client, region string, size int) {
	n.t.Helper()
	n.eventually(func() error {
		var ring struct {
			Nodes []struct{ Name, State string }
		}
		if err := c.Call(http.MethodGet, "/api/v1/ring", nil, &ring, http.StatusOK); err != nil {
			return err
		}
		alive := 0
		for _, node := range ring.Nodes {
			if node.State == "alive" && strings.HasPrefix(node.Name, region+"-") {
				alive++
			}
		}
		if alive != size || len(ring.Nodes) != size {
			return fmt.Errorf("the ring of %s is %v, not %d nodes", region, ring.Nodes, size)
		}
		_, err := n.tryKubectl("", "exec", region+"-0", "--", "ringlet", "ring", "check")
		return err
	})
}
