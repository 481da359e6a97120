package scratch

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestTableKeepsCountsAsItMovesToDisk(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	table := NewTable(false)
	defer table.Close()
	const keys = 140_000
	for round := range uint64(2) {
		for i := range keys {
			sum := sha256.Sum256(fmt.Append(nil, i))
			if old, err := table.Update(Key(sum[:]), func(n uint64) uint64 { return n + 1 }); err != nil || old != round {
				t.Fatalf("key %d had %d (%v), want %d", i, old, err, round)
			}
		}
	}
	if _, onDisk := table.store.(*File); !onDisk {
		t.Error("the table is still in memory")
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a killed process would leave %v behind", left)
	}
}

func TestReplacementChangesNothingUntilCommitted(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "links.csv"), filepath.Join(dir, "latest.csv")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	expect := func(want string) {
		t.Helper()
		got, _ := os.ReadFile(path)
		info, _ := os.Stat(path)
		if all, _ := os.ReadDir(dir); string(got) != want || len(all) != 2 || info.Mode().Perm() != 0o600 {
			t.Errorf("the file holds %q with mode %v among %v, want %q", got, info.Mode(), all, want)
		}
	}
	r, err := Replace(link)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if _, err := io.WriteString(r, "new"); err != nil {
		t.Fatal(err)
	}
	expect("old")
	if err := r.Commit(); err != nil {
		t.Fatal(err)
	}
	expect("new")
}
