package draft

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"ringlet/test/rig"
)

func TestADraftChangesNothingUntilItIsCommitted(t *testing.T) {
	for system, unnamed := range map[string]func(string) (*os.File, error){
		"this system":           openUnnamed,
		"without unnamed files": func(string) (*os.File, error) { return nil, errors.ErrUnsupported },
	} {
		dir := t.TempDir()
		write := func(text string) *File {
			f, err := create(dir, "label-", unnamed)
			rig.Check(t, err)
			_, err = f.WriteString(text)
			rig.Check(t, err)
			return f
		}
		kept, dropped := write("kept"), write("dropped")
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !Is(entry.Name(), "label-") {
				t.Errorf("%s: a draft is named %s", system, entry.Name())
			}
		}
		rig.Check(t, kept.Commit("file"))
		kept.Discard()
		dropped.Discard()

		text, err := os.ReadFile(filepath.Join(dir, "file"))
		rig.Check(t, err)
		entries, _ = os.ReadDir(dir)
		if info, _ := entries[0].Info(); len(entries) != 1 || string(text) != "kept" || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: the file has %q and the mode %v, among %v", system, text, info.Mode(), entries)
		}
	}
}
