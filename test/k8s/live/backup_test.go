package live

import (
	"errors"
	"os"
	"regexp"
	"strings"

	"ringlet/test/rig"
)

// scheduledBackup verifies the first file that a pod's log names, and returns its path.
func (n *namespace) scheduledBackup(pod string) (file string) {
	n.t.Helper()
	n.eventually(func() error {
		file = regexp.MustCompile(`/backups/ringlet/\S+\.backup`).FindString(n.kubectl("logs", pod))
		if file == "" {
			return errors.New("the log names no backup")
		}
		return nil
	})
	if out := n.kubectl("exec", pod, "--", "ringlet", "restore", file, "--dry-run"); !strings.Contains(out, "is whole") {
		n.t.Errorf("verifying %s said:\n%s", file, out)
	}
	n.checkNotPruned("persistentvolumeclaim/ringlet-backups")
	return file
}

// restoreAsTheManualSays fills a new claim with the manual's pod, and starts the release on that claim.
func (n *namespace) restoreAsTheManualSays(file string) {
	n.t.Helper()
	manual, err := os.ReadFile("../../../docs/operating/backups.md")
	rig.Check(n.t, err)
	_, rest, _ := strings.Cut(string(manual), "```yaml\n")
	manifest, _, _ := strings.Cut(rest, "```")
	manifest = strings.NewReplacer("REGISTRY/ringlet:v1", *image, "/backups/ringlet/FILE", file).Replace(manifest)

	rig.Check(n.t, n.install("ringlet", "replicaCount=0"))
	_, err = n.tryKubectl(manifest, "apply", "-f", "-")
	rig.Check(n.t, err)
	n.kubectl("wait", "pod/restore", "--for=jsonpath={.status.phase}=Succeeded", "--timeout", patience.String())
	n.kubectl("delete", "pod", "restore")
	rig.Check(n.t, n.install("ringlet", "replicaCount=1", "persistence.existingClaim=ringlet-restored"))
}
