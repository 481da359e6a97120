package embedded

import (
	"bytes"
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

// listing returns a function that works through a row of the queue, with links that have no tag.
func listing(t testing.TB) func() {
	s := openIdle(t, Config{})
	records := storetest.NewRecords(listChunk)
	storetest.Must(t, s.Insert(t.Context(), records)...)
	storetest.Must(t, s.AddClicks(t.Context(), storetest.Opening(records...)))
	var key, row []byte
	storetest.Must(t, s.each([]byte{spaceOpened}, []byte{spaceOpened + 1}, func(k, value []byte) bool {
		key, row = bytes.Clone(k), bytes.Clone(value)
		return false
	}))
	return func() { storetest.Must(t, s.listQueued(t.Context(), key, row)) }
}

func TestListingLinksWithoutTagsAllocatesLittle(t *testing.T) {
	// The bound leaves room for the race detector, which drops what Pebble has pooled.
	if each := testing.AllocsPerRun(5, listing(t)) / listChunk; each > 2 {
		t.Errorf("there are %.2f allocations for each link", each)
	}
}

func BenchmarkListOpened(b *testing.B) {
	list := listing(b)
	for b.Loop() {
		list()
	}
}
