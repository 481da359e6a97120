package embedded

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
)

func TestAnErasedLinkLeavesTheDisk(t *testing.T) {
	t.Parallel()
	for _, erasures := range []int{1, scrubSingly + 1} {
		cfg := Config{Dir: t.TempDir(), SweepEvery: time.Hour}
		s, err := Open(cfg)
		storetest.Must(t, err)
		// Random text does not compress, and so can be found in the files.
		secret := rand.Text()
		onDisk := func() (found []string) {
			files, _ := filepath.Glob(filepath.Join(cfg.Dir, "pebble", "0*"))
			for _, file := range files {
				if content, _ := os.ReadFile(file); bytes.Contains(content, []byte(secret[8:20])) {
					found = append(found, filepath.Base(file))
				}
			}
			return found
		}
		records := storetest.NewRecords(erasures)
		records[erasures-1].Ref = secret
		storetest.Must(t, s.Insert(t.Context(), records)...)
		for _, r := range records {
			edited := storetest.Revise(r, func(r *link.Record) { r.Edited, r.Title = true, "edited" })
			erased := storetest.Revise(edited, func(r *link.Record) { r.Ref, r.Deleted, r.Erased = "", true, true })
			storetest.Must(t, s.Swap(t.Context(), &r, &edited), s.db.Flush(), s.Swap(t.Context(), &edited, &erased))
			storetest.Must(t, s.RemoveVersions(t.Context(), &erased))
		}
		if onDisk() == nil {
			t.Fatal("the test cannot see the content in the files")
		}

		storetest.Must(t, s.scrub(t.Context()), s.Close())
		open(t, cfg)
		storetest.Eventually(t, "no file has the content", func() bool { return onDisk() == nil })
	}
}
