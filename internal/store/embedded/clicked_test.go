package embedded

import (
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
)

func (s *Store) Undate(t *testing.T, subject clicks.Subject) {
	stored, err := s.get(totalKey(subject))
	total := s.decodeTotal(subject, stored)
	undated := appendNumbers(nil, total.People, total.Bots, total.folded, total.first, total.last)
	storetest.Must(t, err, s.db.Set(totalKey(subject), undated, pebble.NoSync))
}

func TestLinksThatWereOpenedBeforeACrashAreListedAfterIt(t *testing.T) {
	t.Parallel()
	disk := vfs.NewCrashableMem()
	before := openIdle(t, Config{fs: disk})
	records := storetest.Campaign(t, before, 2*listChunk+1, nil)
	storetest.Must(t, before.AddClicks(t.Context(), storetest.Opening(records...)))

	after := open(t, Config{Dir: "/data", fs: disk.CrashClone(vfs.CrashCloneCfg{})})
	storetest.Eventually(t, "the links are listed, and the queue is empty", func() bool {
		listed, err := after.CountTagged(t.Context(), records[0].ClickedTerms()[0])
		empty := true
		storetest.Must(t, err, after.each([]byte{spaceOpened}, []byte{spaceOpened + 1}, func(_, _ []byte) bool {
			empty = false
			return false
		}))
		return empty && listed == int64(len(records))
	})
}
