package embedded

import (
	"testing"

	"ringlet/internal/store/storetest"
)

func TestATableHoldsOneKeySpace(t *testing.T) {
	t.Parallel()
	s := openIdle(t, Config{})
	batch, _ := oneClickEach(1, 3)
	storetest.Must(t, s.Insert(t.Context(), storetest.NewRecords(3))...)
	storetest.Must(t, s.AddClicks(t.Context(), batch))
	foldNow(t, s)
	storetest.Must(t, s.db.Flush())

	levels, err := s.db.SSTables()
	storetest.Must(t, err)
	for _, tables := range levels {
		for _, table := range tables {
			if first, last := table.Smallest.UserKey, table.Largest.UserKey; first[0] != last[0] {
				t.Errorf("a table goes from %q to %q", first, last)
			}
		}
	}
}
