package deploy

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"ringlet/internal/cli"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/test/rig"
)

// service is what "docker-compose config" makes of one.
type service struct {
	Build       *struct{ Context string }
	Image       string
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Secrets     []struct{ Source string }
	Volumes     []struct{ Type, Target string }
}

// composeServices validates a file, which needs no Docker engine.
func composeServices(t *testing.T, name string) map[string]service {
	t.Helper()
	cmd := exec.Command(need(t, "docker-compose"), "-f", filepath.Join("../../deploy/compose", name), "config", "--format", "json")
	cmd.Env = []string{"HOME=" + t.TempDir(), "RINGLET_BASE_URL=https://" + defaultDomain}
	var warnings strings.Builder
	cmd.Stderr = &warnings
	out, err := cmd.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("%v\n%s", err, &warnings)
	}
	var project struct{ Services map[string]service }
	rig.Check(t, json.Unmarshal(out, &project))
	return project.Services
}

// parse reads a command line and its variables as the program does, and runs nothing.
func parse(t *testing.T, args []string, variables map[string]string) *pflag.FlagSet {
	t.Helper()
	getenv := func(name string) string { return variables[name] }
	root := cli.NewRoot(console.Env{Stdout: io.Discard, Stderr: io.Discard, Getenv: getenv, Now: time.Now})
	cmd, rest, err := root.Find(args)
	if err != nil || cmd == root {
		t.Fatalf("%q is no command: %v", args, err)
	}
	rig.Check(t, cmd.ParseFlags(rest))
	rig.Check(t, cmd.ValidateArgs(cmd.Flags().Args()))
	rig.Check(t, flags.Resolve(cmd.Flags(), getenv))
	return cmd.Flags()
}

func TestComposeFiles(t *testing.T) {
	t.Parallel()
	for name, servers := range map[string]int{"single.yaml": 1, "cluster.yaml": 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for name, s := range composeServices(t, name) {
				switch {
				case strings.Contains(s.Image, "/"):
					t.Errorf("%s names a registry: %s", name, s.Image)
				case s.Build == nil:
				case len(s.Command) == 0 || s.Command[0] == "serve":
					servers--
					checkServer(t, s)
				default:
					parse(t, s.Command, s.Environment)
				}
			}
			if servers != 0 {
				t.Errorf("%d servers are missing", servers)
			}
		})
	}
}

func checkServer(t *testing.T, s service) {
	t.Helper()
	dir := t.TempDir()
	for _, secret := range s.Secrets {
		write(t, dir, secret.Source, rig.AdminKey)
	}
	for name, value := range s.Environment {
		s.Environment[name] = strings.Replace(value, "/run/secrets", dir, 1)
	}
	if len(s.Command) == 0 {
		s.Command = []string{"serve"} // the image's
	}
	given := parse(t, s.Command, s.Environment)
	var read []string
	given.VisitAll(func(f *pflag.Flag) { read = append(read, flags.Variable(f.Name)) })
	for name := range s.Environment {
		if !slices.Contains(read, name) {
			t.Errorf("ringlet serve does not read %s", name)
		}
	}
	parse(t, s.Healthcheck.Test[2:], s.Environment)

	dockerfile, err := os.ReadFile(filepath.Join(s.Build.Context, "Dockerfile"))
	rig.Check(t, err)
	// The root is read-only, and a volume belongs to the image's user only if the image's folder does.
	for _, folder := range []string{"/data", "/tmp", given.Lookup("backup-dir").Value.String()} {
		mounted := slices.Contains(s.Volumes, struct{ Type, Target string }{"volume", folder})
		owned := strings.Contains(string(dockerfile), "--chown=65532:65532 /out"+folder+" "+folder+"\n")
		if folder != "" && (!mounted || !owned) {
			t.Errorf("%s is a volume: %t, is owned by the image's user: %t", folder, mounted, owned)
		}
	}
}
