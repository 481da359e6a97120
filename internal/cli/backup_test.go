package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/idgen"
	"ringlet/internal/service/backup"
	"ringlet/test/rig"
)

// linksIn verifies a backup, and counts its links.
func linksIn(t *testing.T, file string) int64 {
	t.Helper()
	r, err := backup.NewReader(strings.NewReader(file))
	rig.Check(t, err)
	rig.Check(t, r.Verify(t.Context(), func(backup.Progress) {}))
	return r.Progress().Links
}

func TestBackupWritesToEachKindOfOutput(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	u.ok("link", "create", "https://example.com/")
	dir := t.TempDir()
	check := func(file string) {
		t.Helper()
		if got := linksIn(t, file); got != 1 {
			t.Errorf("the backup has %d links", got)
		}
	}

	path := filepath.Join(dir, "old.backup")
	rig.Check(t, os.WriteFile(path, []byte("old"), 0o644))
	contains(t, u.run(ExitOK, "backup", "--out", path).stderr, "Wrote "+path, "1 link,")
	check(readFile(t, path))
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v: %v", info.Mode(), err)
	}

	report := decode[struct {
		File  string
		Bytes int
	}](t, u.ok("backup", "--out", dir, "--json"))
	if file := readFile(t, report.File); filepath.Dir(report.File) != dir || len(file) != report.Bytes {
		t.Errorf("in a folder, %d bytes are reported as %+v", len(file), report)
	}

	contains(t, u.fails(ExitFailure, "restore", dir, "--dry-run"), report.File, "is a folder")

	piped := u.run(ExitOK, "backup", "--out", "-", "--json")
	check(piped.stdout)
	contains(t, piped.stderr, `"links":1`)

	pipe := filepath.Join(dir, "pipe")
	rig.Check(t, syscall.Mkfifo(pipe, 0o600))
	received := make(chan []byte)
	go func() {
		file, _ := os.ReadFile(pipe)
		received <- file
	}()
	u.ok("backup", "--out", pipe)
	check(string(<-received))

	contains(t, u.onScreen(ExitUsage, "backup", "--out", "-"), "not for a terminal")
	contains(t, u.fails(ExitUsage, "backup"), "--out")
	contains(t, u.fails(ExitFailure, "backup", "--out", filepath.Join(dir, "missing")+"/"), "cannot write", "no such file")
	contains(t, u.member("team", "--scopes", "admin").fails(ExitFailure, "backup", "--out", path), "concerns all workspaces")
}

// brokenStore fails after it has begun.
type brokenStore struct{ failure error }

func (brokenStore) Identity(context.Context) (backup.Identity, error) {
	return backup.Identity{ShuffleKey: make([]byte, idgen.KeySize)}, nil
}

func (b brokenStore) Dump(context.Context, func(backup.Item) error) error { return b.failure }

func TestAFailedBackupLeavesTheEarlierOne(t *testing.T) {
	t.Parallel()
	var whole, failed bytes.Buffer
	_, _ = backup.Write(t.Context(), &whole, brokenStore{}, "test", time.Now())
	_, _ = backup.Write(t.Context(), &failed, brokenStore{errors.New("eu does not answer")}, "test", time.Now())
	damaged := bytes.Clone(whole.Bytes())
	damaged[len(damaged)-50]++
	for want, answer := range map[string][]byte{
		"eu does not answer": failed.Bytes(), "is cut short": whole.Bytes()[:whole.Len()-1], "is damaged": damaged,
	} {
		u := newUser(t)
		u.stub(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", wire.MediaTypeBackup)
			_, _ = w.Write(answer)
		})
		path := tempFile(t, "earlier")
		contains(t, u.fails(ExitFailure, "backup", "--out", path), want, "no file was written")
		if all, _ := os.ReadDir(filepath.Dir(path)); len(all) != 1 || readFile(t, path) != "earlier" {
			t.Errorf("%s: the folder has %v", want, all)
		}
	}
}

func TestBackupRecognisesAnEarlierRelease(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.stub(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/domains" {
			_, _ = io.WriteString(w, `{"domains": [{"name": "short.test"}]}`)
			return
		}
		http.NotFound(w, r)
	})
	contains(t, u.fails(ExitFailure, "backup", "--out", t.TempDir()), "an earlier Ringlet")
}

func TestServeRefusesBackupsThatCannotWork(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	contains(t, u.fails(ExitFailure, "serve", "--backup-dir", tempFile(t, "a file")), "--backup-dir", "not a directory")
	contains(t, u.fails(ExitFailure, "serve", "--backup-dir", t.TempDir(), "--backup-every", "5ms"), "at least 1s")
	contains(t, u.fails(ExitUsage, "serve", "--backup-keep", "0"), "--backup-keep")
	contains(t, u.fails(ExitUsage, "serve", "--backup-every", "1h"), "needs --backup-dir")
}
