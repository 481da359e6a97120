// Package geodns tests `ringlet geodns` as a process, with dig, a real country
// database and real regions. The public addresses here are only data inside
// queries to a server on loopback.
package geodns

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

var binaries rig.Binaries

func TestMain(m *testing.M) { rig.Main(m, &binaries) }

// Networks of universities, which stay where they are.
const american, european, asian = "128.32.0.0/24", "129.187.0.0/24", "133.11.0.0/24"

var (
	locations = map[string]string{"us": "[38.9, -77.0]", "eu": "[50.1, 8.7]", "ap": "[1.4, 103.8]"}
	addresses = map[string]string{"us": "192.0.2.1", "eu": "192.0.2.2", "ap": "192.0.2.3"}
)

// nameserver is a running `ringlet geodns` with the default timings.
type nameserver struct {
	t          *testing.T
	host, port string
}

func requireTools(t *testing.T) (database string) {
	t.Helper()
	if _, err := exec.LookPath("dig"); err != nil {
		rig.Unavailable(t, "NOT TESTED: dig is missing; on Debian it is in bind9-dnsutils")
	}
	database, err := countryDatabase()
	if err != nil {
		rig.Unavailable(t, "NOT TESTED: no country database: "+err.Error())
	}
	return database
}

func startNameserver(t *testing.T, regions map[string]*rig.Node, flags ...string) *nameserver {
	t.Helper()
	config := "domains: [short.test]\nnameservers: [ns1.short.test]\nregions:\n"
	for name, node := range regions {
		config += fmt.Sprintf("  %s: {location: %s, addresses: [%s], health: %q}\n",
			name, locations[name], addresses[name], node.URL+"/-/region-health")
	}
	user := binaries.Node(t, rig.Ringlet)
	rig.Check(t, os.WriteFile(filepath.Join(user.Home, "geodns.yaml"), []byte(config), 0o600))
	args := append([]string{"geodns", "--listen", "127.0.0.1:0", "--config", "geodns.yaml", "--log-format", "json"}, flags...)
	process, err := rig.Launch(user.Command(args...))
	rig.Check(t, err)
	t.Cleanup(func() {
		if err := process.Stop(); err != nil || t.Failed() {
			t.Errorf("geodns ended with %v:\n%s", err, process.Stderr())
		}
	})
	n := &nameserver{t: t}
	rig.Eventually(t, func() error {
		at, err := process.Serving()
		if err == nil {
			n.host, n.port, err = net.SplitHostPort(at.Address)
		}
		return err
	})
	return n
}

func (n *nameserver) dig(args ...string) string {
	n.t.Helper()
	out, err := exec.Command("dig", append([]string{"-r", "@" + n.host, "-p", n.port, "+time=20"}, args...)...).CombinedOutput()
	if err != nil {
		n.t.Fatalf("dig %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// region returns the name of the region that a subnet is sent to.
func (n *nameserver) region(subnet string) string {
	n.t.Helper()
	answer := strings.TrimSpace(n.dig("+short", "+subnet="+subnet, "short.test"))
	for name, address := range addresses {
		if answer == address {
			return name
		}
	}
	n.t.Fatalf("%s gets %q, which is no region", subnet, answer)
	return ""
}

// await returns how long it took for a subnet to be sent to a region.
func (n *nameserver) await(subnet, want string) time.Duration {
	n.t.Helper()
	began := time.Now()
	rig.Eventually(n.t, func() error {
		if got := n.region(subnet); got != want {
			return fmt.Errorf("%s gets %s, want %s", subnet, got, want)
		}
		return nil
	})
	return time.Since(began).Round(10 * time.Millisecond)
}
