package deploy

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/test/pebble"
	"ringlet/test/rig"
)

func TestSystemdAcceptsTheUnit(t *testing.T) {
	t.Parallel()
	analyze := need(t, "systemd-analyze")
	binary, err := binaries.Path(rig.Ringlet)
	rig.Check(t, err)
	unit := write(t, t.TempDir(), "ringlet.service", sample(t, "systemd/ringlet.service", "/usr/local/bin/ringlet", binary))
	// A mistyped setting is only a warning, so any word about the unit counts.
	if out, err := exec.Command(analyze, "verify", unit).CombinedOutput(); err != nil || strings.Contains(string(out), "ringlet") {
		t.Errorf("verify: %v\n%s", err, out)
	}
	// Exposure goes from 0 to 100, and a unit with no hardening has 96.
	if out, err := exec.Command(analyze, "security", "--offline=true", "--threshold=20", unit).CombinedOutput(); err != nil {
		t.Errorf("security: %v\n%s", err, out)
	}
}

// setting returns the words of a unit's setting.
func setting(t *testing.T, unit, name string) []string {
	t.Helper()
	line := regexp.MustCompile(`(?m)^` + name + `=(.*)`).FindStringSubmatch(strings.ReplaceAll(unit, "\\\n", " "))
	if line == nil {
		t.Fatalf("the unit has no %s", name)
	}
	return strings.Fields(line[1])
}

func TestTheUnitsCommandServesABrandedLink(t *testing.T) {
	t.Parallel()
	binary, err := binaries.Path(rig.Ringlet)
	rig.Check(t, err)
	root := t.TempDir()
	unit := sample(t, "systemd/ringlet.service", "/usr/local/bin/ringlet", binary, "/var/lib", root, "${CREDENTIALS_DIRECTORY}", root)
	credential, _, _ := strings.Cut(setting(t, unit, "LoadCredential")[0], ":")
	write(t, root, credential, rig.AdminKey+"\n")

	https, plain := freePorts(t)
	f := front{https: loopback(https), http: loopback(plain)}
	authority := pebble.Start(t, 90*24*time.Hour)
	f.caFile = authority.RootFile
	command := setting(t, unit, "ExecStart")
	// The environment's file must turn --acme on by itself.
	elsewhere := slices.DeleteFunc(authority.Flags(), func(flag string) bool { return flag == "--acme" })
	cmd := exec.Command(command[0], slices.Concat(command[1:], elsewhere, []string{"--internal-listen", "127.0.0.1:0"})...)
	variables := sample(t, "systemd/ringlet.env", "=:443", "="+f.https, "=:80", "="+f.http)
	cmd.Env = regexp.MustCompile(`(?m)^\w+=.*`).FindAllString(variables, -1)
	server := launch(t, cmd, f.https)
	authority.Route([]string{"https://" + f.https}, []string{"http://" + f.http})

	admin := f.client(t, "https://"+defaultDomain, rig.AdminKey, "127.0.0.1")
	rig.Eventually(t, func() error {
		return admin.Call(http.MethodPost, "/api/v1/domains", rig.Fields{"name": brandedDomain}, nil, http.StatusCreated)
	})
	page := rig.NewURL()
	admin.MustCreate(t, rig.Fields{"longUrl": page, "alias": "sale", "domain": brandedDomain})
	for _, scheme := range []string{"https://", "http://"} {
		rig.Eventually(t, func() error { return f.client(t, scheme+brandedDomain, "", "127.0.0.1").Redirects("sale", page) })
	}
	folders := setting(t, unit, "StateDirectory")
	rig.Eventually(t, func() error {
		if backups, _ := filepath.Glob(filepath.Join(root, "ringlet-backups/ringlet-*")); len(backups) == 0 {
			return fmt.Errorf("no backup in %s", root)
		}
		return nil
	})
	rig.Check(t, server.Stop())

	if strings.Contains(server.Stdout()+server.Stderr(), rig.AdminKey) {
		t.Error("the journal would have the admin key")
	}
	made, _ := filepath.Glob(filepath.Join(root, "*")) // the pattern is valid
	for _, path := range made {
		if name := filepath.Base(path); name != credential && !slices.Contains(folders, name) {
			t.Errorf("the server wrote to %s, which systemd would not let it", name)
		}
	}
}
