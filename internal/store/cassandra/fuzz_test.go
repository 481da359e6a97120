package cassandra

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"testing"

	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
)

func FuzzChange(f *testing.F) {
	r := storetest.NewRecord()
	f.Add(r.Key.Append(nil), r.Append(nil))
	f.Add([]byte{}, []byte{0xff})
	f.Fuzz(func(t *testing.T, key, record []byte) {
		v, err := (&change{key: key, record: record}).version()
		if err != nil {
			return
		}
		// A follower writes the record again, so that must not change it.
		again, err := (&change{key: v.record.Key.Append(nil), record: v.record.Append(nil)}).version()
		if err != nil || again.record.Key != v.record.Key || !bytes.Equal(again.record.Append(nil), v.record.Append(nil)) {
			t.Fatalf("%+v came back as %+v, %v", v, again, err)
		}
	})
}

// storeAt returns a store that has read the logs of regions 0 and 1 up to these cursors.
func storeAt(local, other int64) *Store {
	s := &Store{local: &region{}}
	s.others.Store(&[]*region{{number: 1}})
	s.local.readUpTo.Store(local)
	s.regions()[1].readUpTo.Store(other)
	return s
}

func FuzzProgress(f *testing.F) {
	const now = 1_800_000_000_000_000
	f.Add(storeAt(now, now).Progress(), int32(0))
	f.Add([]byte{1, 0x80}, int32(peerLag.Microseconds()))
	f.Add([]byte{}, int32(peerLag.Microseconds()+1))
	f.Fuzz(func(t *testing.T, progress []byte, lead int32) {
		s := storeAt(now, now)
		if s.Behind(progress) && len(progress) < progressEntry {
			t.Errorf("behind %x, which names no region", progress)
		}
		want := int64(lead) > peerLag.Microseconds()
		if got := s.Behind(storeAt(now, now+int64(lead)).Progress()); got != want {
			t.Errorf("behind a peer that leads by %d µs: %t", lead, got)
		}
	})
}

func FuzzSources(f *testing.F) {
	f.Add((&clickHead{sources: []sourceMark{{1, 2}, {-3, 4}}}).encode())
	f.Add([]byte{1})
	f.Fuzz(func(t *testing.T, stored []byte) {
		var head clickHead
		head.decode(stored)
		known := stored
		if len(stored)%16 != 8 {
			known = stored[:len(stored)/16*16]
		}
		if again := head.encode(); !bytes.HasPrefix(again, known) {
			t.Errorf("%x came back as %x", stored, again)
		}
	})
}

// A source that is neither in the head nor displaced with its last batch could be counted twice.
func TestAHeadForgetsNoSource(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		var head clickHead
		got, want := map[int64]int64{}, map[int64]int64{}
		const deltas = 4 * maxSources
		for range deltas {
			source := r.Int64N(2 * maxSources)
			want[source]++
			for _, m := range head.include(&delta{sourceMark: sourceMark{source, want[source]}, Count: clicks.Count{People: 1}}) {
				got[m.source] = m.sequence
			}
		}
		for _, m := range head.sources {
			got[m.source] = m.sequence
		}
		if len(head.sources) != maxSources || head.People != deltas || !maps.Equal(got, want) {
			t.Fatalf("seed %d: the head has %d sources and %d people, or a source is forgotten", seed, len(head.sources), head.People)
		}
	}
}
