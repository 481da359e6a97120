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

func TestSystemdAcceptsTheUnits(t *testing.T) {
	t.Parallel()
	analyze := need(t, "systemd-analyze")
	binary, err := binaries.Path(rig.Ringlet)
	rig.Check(t, err)
	for _, name := range []string{"ringlet.service", "ringlet-edge.service"} {
		unit := write(t, t.TempDir(), name, sample(t, "systemd/"+name, "/usr/local/bin/ringlet", binary))
		// A mistyped setting is only a warning, so any word about the unit counts.
		if out, err := exec.Command(analyze, "verify", unit).CombinedOutput(); err != nil || strings.Contains(string(out), "ringlet") {
			t.Errorf("verify %s: %v\n%s", name, err, out)
		}
		// Exposure goes from 0 to 100, and a unit with no hardening has 96.
		if out, err := exec.Command(analyze, "security", "--offline=true", "--threshold=20", unit).CombinedOutput(); err != nil {
			t.Errorf("security of %s: %v\n%s", name, err, out)
		}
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

// runningUnit is a unit's command and variables, run without systemd.
type runningUnit struct {
	front
	process *rig.Process
	// root takes the place of /var/lib, and of the folder of credentials.
	root string
	// key is the unit's credential.
	key string
	// allowed has the names that may be in root.
	allowed []string
}

// startUnit runs a unit on free ports, with more flags, and with some texts of its variables replaced.
func startUnit(t *testing.T, name, key string, flags []string, replacements ...string) *runningUnit {
	t.Helper()
	binary, err := binaries.Path(rig.Ringlet)
	rig.Check(t, err)
	https, plain := freePorts(t)
	s := &runningUnit{front: front{https: loopback(https), http: loopback(plain)}, root: t.TempDir(), key: key}
	unit := sample(t, "systemd/"+name+".service", "/usr/local/bin/ringlet", binary, "/var/lib", s.root, "${CREDENTIALS_DIRECTORY}", s.root)
	credential, _, _ := strings.Cut(setting(t, unit, "LoadCredential")[0], ":")
	write(t, s.root, credential, key+"\n")
	s.allowed = append(setting(t, unit, "StateDirectory"), credential)

	command := setting(t, unit, "ExecStart")
	cmd := exec.Command(command[0], slices.Concat(command[1:], flags, []string{"--internal-listen", "127.0.0.1:0"})...)
	file := filepath.Base(setting(t, unit, "EnvironmentFile")[0])
	variables := sample(t, "systemd/"+file, append(replacements, "=:443", "="+s.https, "=:80", "="+s.http)...)
	cmd.Env = regexp.MustCompile(`(?m)^\w+=.*`).FindAllString(variables, -1)
	s.process = launch(t, cmd, s.https)
	return s
}

// stop also checks what the unit has left behind.
func (s *runningUnit) stop(t *testing.T) {
	t.Helper()
	rig.Check(t, s.process.Stop())
	if strings.Contains(s.process.Stdout()+s.process.Stderr(), s.key) {
		t.Error("the journal would have the key")
	}
	made, _ := filepath.Glob(filepath.Join(s.root, "*")) // the pattern is valid
	for _, path := range made {
		if name := filepath.Base(path); !slices.Contains(s.allowed, name) {
			t.Errorf("the unit wrote to %s, which systemd would not let it", name)
		}
	}
}

func TestTheUnitsCommandsServeABrandedLink(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*24*time.Hour)
	// The environment's file must turn --acme on by itself.
	elsewhere := slices.DeleteFunc(authority.Flags(), func(flag string) bool { return flag == "--acme" })
	server := startUnit(t, "ringlet", rig.AdminKey, elsewhere)
	server.caFile = authority.RootFile
	authority.Route([]string{"https://" + server.https}, []string{"http://" + server.http})

	admin := server.client(t, "https://"+defaultDomain, rig.AdminKey, "127.0.0.1")
	rig.Eventually(t, func() error {
		return admin.Call(http.MethodPost, "/api/v1/domains", rig.Fields{"name": brandedDomain}, nil, http.StatusCreated)
	})
	page := rig.NewURL()
	admin.MustCreate(t, rig.Fields{"longUrl": page, "alias": "sale", "domain": brandedDomain})
	awaitLink := func(s *runningUnit) {
		for _, scheme := range []string{"https://", "http://"} {
			rig.Eventually(t, func() error { return s.client(t, scheme+brandedDomain, "", "127.0.0.1").Redirects("sale", page) })
		}
	}
	awaitLink(server)

	_, key, err := admin.EdgeKey()
	rig.Check(t, err)
	edge := startUnit(t, "ringlet-edge", key, []string{"--origin-ca", authority.RootFile}, "=https://192.0.2.1", "=https://"+server.https)
	edge.caFile = authority.RootFile
	awaitLink(edge)
	edge.stop(t)

	rig.Eventually(t, func() error {
		if backups, _ := filepath.Glob(filepath.Join(server.root, "ringlet-backups/ringlet-*")); len(backups) == 0 {
			return fmt.Errorf("no backup in %s", server.root)
		}
		return nil
	})
	server.stop(t)
}
