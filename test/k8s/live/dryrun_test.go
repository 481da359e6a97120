package live

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ringlet/test/k8s"
	"ringlet/test/rig"
)

const deploy = "../../../deploy/k8s/"

func TestEveryObjectPassesAStrictDryRun(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.borrowDefinitions()
	// A warning is how the server says that a workload's pods would be refused.
	dryRun := []string{"create", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f"}
	n.eventually(func() error { // The namespace's service account, which the test pod needs, comes a moment later.
		_, err := n.tryKubectl("", "get", "serviceaccount", "default")
		return err
	})
	for _, values := range [][]string{
		{"--set", "networkPolicy.enabled=true,persistence.storageClass=fast"},
		{"-f", "../testdata/everything.yaml", "--skip-tests"},
		{"-f", "../testdata/everything.yaml", "--skip-tests", "--set", "ingress.enabled=false,httpRoute.enabled=false,migration.run=false"},
		{"-f", "../testdata/edge.yaml"},
		{"-f", deploy + "regions/common.yaml", "-f", deploy + "regions/us.yaml", "-f", deploy + "regions/geodns.yaml"},
	} {
		// As a server dry run, Helm renders for this cluster's version.
		objects := n.helm(append([]string{"template", "ringlet", chart, "--dry-run=server"}, values...)...)
		out, err := n.tryKubectl(objects, append(dryRun, "-")...)
		rig.Check(t, err)
		t.Logf("%d objects pass with %s", strings.Count(out, "\n"), values)
	}
	for _, file := range []string{"single.yaml", "cluster.yaml"} {
		n.kubectl(append(dryRun, deploy+file)...)
	}
}

// borrowDefinitions installs, until the test ends, the custom resource
// definitions that the cluster lacks. They come from their makers' Go modules.
func (n *namespace) borrowDefinitions() {
	list, err := os.ReadFile("../testdata/crds.txt")
	rig.Check(n.t, err)
	for line := range strings.Lines(string(list)) {
		module, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		group, plural, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".yaml"), "_")
		name := "crd/" + plural + "." + group
		if n.kubectl("get", name, "--ignore-not-found", "-o", "name") != "" {
			continue
		}
		// Outside this module, so that go.sum stays as it is.
		out, err := k8s.Run("", "go", "-C", n.t.TempDir(), "mod", "download", "-json", module)
		rig.Check(n.t, err)
		var download struct{ Dir string }
		rig.Check(n.t, json.Unmarshal([]byte(out), &download))
		n.kubectl("create", "-f", filepath.Join(download.Dir, path))
		n.t.Cleanup(func() { n.kubectl("delete", name) })
		n.eventually(func() error {
			_, err := n.tryKubectl("", "get", plural+"."+group)
			return err
		})
	}
}
