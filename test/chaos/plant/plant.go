// Package plant builds Ringlet with one of its mechanisms taken out, to show
// that the checker notices. The source is replaced for that build alone, so the
// product has no switch for any of it.
package plant

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"ringlet/test/chaos/checker"
)

// Plant is a replacement in one source file. The zero value changes nothing.
type Plant struct {
	Name string
	// Breaks is the promise that the checker must find broken.
	Breaks checker.Promise

	file, old, replacement string
}

// All returns the plants.
func All() []Plant {
	const (
		take = "func (w *worker) take(ctx context.Context) error {\n"
		log  = "func (s *Store) logChange(ctx context.Context, v *version, copied int32) error {\n"
	)
	return []Plant{
		{
			"no-worker-lease", checker.Unique, "idgen/worker.go",
			take, take + "w.lease, w.spent = Lease{Ceiling: lastMilli}, w.cfg.Now().UnixMilli()\nreturn nil\n",
		},
		{
			"local-serial-aliases", checker.Unique, "internal/store/cassandra/swap.go",
			"cas(ctx, gocql.Serial, st, nil)", "cas(ctx, gocql.LocalSerial, st, nil)",
		},
		{
			"local-serial-limits", checker.Limited, "internal/store/cassandra/limits.go",
			"cas(ctx, gocql.Serial, st,", "cas(ctx, gocql.LocalSerial, st,",
		},
		{
			"no-change-log", checker.Spread, "internal/store/cassandra/changelog.go",
			log, log + "return nil\n",
		},
		{
			"no-versions", checker.Told, "internal/store/cassandra/swap.go",
			"if next.Supersedes(old) {", "if false {",
		},
		{
			"no-mends-in-visits", checker.Mended, "internal/server/redirect/redirect.go",
			"!h.cfg.Mends.MayMend(&entry.Label, entry.MendMark) {", "true {",
		},
		{
			"no-home-read", checker.AtOnce, "internal/store/cassandra/read.go",
			"if home := s.home(key.Code); home != nil {", "if home := s.home(key.Code); false {",
		},
		{
			"edge-ignores-changes", checker.Spread, "internal/edge/sync.go",
			"s.outdate(changes)", "s.outdate(changes[:0])",
		},
	}
}

// Source returns the path of the plant's file and its changed text.
func (p Plant) Source() (path, text string, err error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", "", fmt.Errorf("find the module: %w", err)
	}
	path = filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), p.file)
	source, err := os.ReadFile(path)
	if count := strings.Count(string(source), p.old); err == nil && count != 1 {
		err = fmt.Errorf("%s has %q %d times, not once", p.file, p.old, count)
	}
	if err != nil {
		return "", "", fmt.Errorf("the plant %s no longer fits the source, so update it in test/chaos/plant: %w", p.Name, err)
	}
	return path, strings.Replace(string(source), p.old, p.replacement, 1), nil
}

// Build compiles the main package pkg into dir, and returns the program.
func (p Plant) Build(pkg, dir string) (string, error) {
	program := filepath.Join(dir, "ringlet"+p.Name)
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", program}
	if p.file != "" {
		path, text, err := p.Source()
		if err != nil {
			return "", err
		}
		overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{path: program + ".go"}})
		if err := errors.Join(err, os.WriteFile(program+".go", []byte(text), 0o600), os.WriteFile(program+".json", overlay, 0o600)); err != nil {
			return "", err
		}
		args = append(args, "-overlay", program+".json")
	}
	cmd := exec.Command("go", append(args, pkg)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s %s: %w\n%s", pkg, p.Name, err, out)
	}
	return program, nil
}
