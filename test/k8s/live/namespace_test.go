// Package live tests the chart on a real cluster. `make test-k8s` runs it;
// without -context it skips, so that it never touches a cluster by default.
package live

import (
	"crypto/rand"
	"encoding/base64"
	"flag"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/test/k8s"
	"ringlet/test/rig"
)

const (
	chart = "../../../helm/ringlet"
	// patience ends a hang, and allows for a starved machine.
	patience = 5 * time.Minute
)

var (
	kubeContext  = flag.String("context", "", "kubectl context of the cluster to test on")
	image        = flag.String("image", "localhost/ringlet:dev", "image that the cluster has or can pull, as NAME:TAG")
	cassandraIPs = flag.String("cassandra-ips", "", "two addresses of this machine that pods can reach")
)

func TestMain(m *testing.M) {
	rig.DefaultParallel(8) // The tests mostly wait, and the others fit into the time of the longest.
	rig.Main(m)
}

// namespace is a test's own, and admits only pods that meet the restricted profile.
type namespace struct {
	t    *testing.T
	name string
}

func newNamespace(t *testing.T) *namespace {
	t.Helper()
	if *kubeContext == "" {
		t.Skip("needs a cluster: run `make test-k8s CONTEXT=name`")
	}
	n := &namespace{t: t, name: "ringlet-test-" + strings.ToLower(rand.Text()[:8])}
	n.kubectl("create", "namespace", n.name)
	t.Cleanup(func() {
		if t.Failed() {
			n.report()
		}
		n.kubectl("delete", "namespace", n.name, "--wait=false")
	})
	n.kubectl("label", "namespace", n.name, "pod-security.kubernetes.io/enforce=restricted", "pod-security.kubernetes.io/warn=restricted")
	return n
}

func (n *namespace) report() {
	for _, args := range [][]string{
		{"get", "pods,events", "-o", "wide"},
		{"logs", "-l", "app.kubernetes.io/name=ringlet", "--prefix", "--tail=30", "--ignore-errors"},
	} {
		out, err := n.tryKubectl("", args...)
		n.t.Log("\n"+out, err)
	}
}

func (n *namespace) tryKubectl(input string, args ...string) (string, error) {
	return k8s.Run(input, "kubectl", append([]string{"--context", *kubeContext, "-n", n.name}, args...)...)
}

func (n *namespace) kubectl(args ...string) string {
	n.t.Helper()
	out, err := n.tryKubectl("", args...)
	rig.Check(n.t, err)
	return out
}

func (n *namespace) tryHelm(args ...string) (string, error) {
	return k8s.Run("", "helm", append([]string{"--kube-context", *kubeContext, "-n", n.name}, args...)...)
}

func (n *namespace) helm(args ...string) string {
	n.t.Helper()
	out, err := n.tryHelm(args...)
	rig.Check(n.t, err)
	return out
}

// install installs or upgrades a release, whose objects get its name. Earlier values stay.
func (n *namespace) install(release string, values ...string) error {
	settings, err := releaseSettings(release, values)
	if err != nil {
		return err
	}
	upgrade := []string{"upgrade", "--install", "--reuse-values", release, chart, "--wait", "--timeout", patience.String()}
	_, err = n.tryHelm(append(upgrade, settings...)...)
	return err
}

// releaseSettings returns Helm's flags for some values, and for those that every release here has.
func releaseSettings(release string, values []string) ([]string, error) {
	colon := strings.LastIndex(*image, ":")
	if colon < 0 {
		return nil, fmt.Errorf("the image %s has no tag", *image)
	}
	var args []string
	for _, value := range slices.Concat(values, []string{
		"image.repository=" + (*image)[:colon], "image.tag=" + (*image)[colon+1:], "fullnameOverride=" + release,
		// A port-forward would stick to one pod, and so bypass the Service.
		"service.type=NodePort",
	}) {
		args = append(args, "--set", value)
	}
	return args, nil
}

func (n *namespace) eventually(check func() error) {
	n.t.Helper()
	rig.Check(n.t, rig.Poll(patience, func() error {
		err := check()
		if err != nil {
			time.Sleep(300 * time.Millisecond) // Most checks start a program.
		}
		return err
	}))
}

// address returns where a port of a NodePort Service is reached.
func (n *namespace) address(service, port string) string {
	n.t.Helper()
	ips := n.kubectl("get", "nodes", "-o", `jsonpath={.items[0].status.addresses[?(@.type=="InternalIP")].address}`)
	return strings.Fields(ips)[0] + ":" + n.kubectl("get", "service", service, "-o", `jsonpath={.spec.ports[?(@.name=="`+port+`")].nodePort}`)
}

// client returns a client for a release, once that answers.
func (n *namespace) client(release, secret string) *rig.Client {
	n.t.Helper()
	c := rig.NewClient(n.address(release, "http"), n.adminKey(secret))
	n.awaitService(c)
	return c
}

func (n *namespace) adminKey(secret string) string {
	n.t.Helper()
	key, err := base64.StdEncoding.DecodeString(n.kubectl("get", "secret", secret, "-o", "jsonpath={.data.admin-key}"))
	rig.Check(n.t, err)
	return string(key)
}

// awaitService waits until the Service leads to a pod. Each try is short,
// because a connection that was sent to a deleted pod's address hangs.
func (n *namespace) awaitService(c *rig.Client) {
	n.t.Helper()
	_, address, _ := strings.Cut(c.URL, "://")
	n.eventually(func() error {
		conn, err := net.DialTimeout("tcp", address, time.Second)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// missingMetrics returns what the alerts and the dashboard use, and a pod does not export.
func (n *namespace) missingMetrics(pod string) []string {
	n.t.Helper()
	return k8s.MissingMetrics(n.t, chart, n.metrics(pod))
}

func (n *namespace) metrics(pod string) string {
	n.t.Helper()
	return n.kubectl("get", "--raw", "/api/v1/namespaces/"+n.name+"/pods/"+pod+":8081/proxy/metrics")
}
