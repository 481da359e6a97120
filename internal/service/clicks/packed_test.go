package clicks

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"reflect"
	"testing"

	"ringlet/internal/link"
)

func packableEntries(n int) (entries []Entry) {
	for i := range n {
		e := Entry{Key: link.Key{Code: "a"}, Count: Count{People: int64(i), Bots: 1}}
		var id link.ID
		binary.BigEndian.PutUint32(id[:], uint32(i))
		e.Subject = OfLink(id)
		e.Detail = append(appendCount([]byte{7}, e.Count), 0)
		entries = append(entries, e)
	}
	return entries
}

func TestEntriesArePackedInParts(t *testing.T) {
	entries := packableEntries(2*packEntries + 1)
	entries[0].Stored = true
	var got []Entry
	for rest := entries; len(rest) > 0; {
		var packed []byte
		packed, rest = Pack(rest)
		part, err := Unpack(packed)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, part...)
	}
	if !reflect.DeepEqual(got, entries[1:]) {
		t.Errorf("%d entries came back, or they differ", len(got))
	}
}

func gzipped(plain []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(plain)
	_ = w.Close()
	return packed.Bytes()
}

func TestWhatAStoreCannotTakeIsNotUnpacked(t *testing.T) {
	for name, spoil := range map[string]func(e []Entry){
		"disorder":     func(e []Entry) { e[0], e[1] = e[1], e[0] },
		"no detail":    func(e []Entry) { e[1].Detail = nil },
		"a bad detail": func(e []Entry) { e[1].Detail = []byte{7, 1} },
		"no key":       func(e []Entry) { e[1].Key = link.Key{} },
		"another kind": func(e []Entry) { e[1].Subject[0], e[1].Key = kindUncounted, link.Key{} },
		"a huge count": func(e []Entry) { e[1].Detail = append(appendCount([]byte{7}, Count{People: 1 << 62}), 0) },
	} {
		entries := packableEntries(2)
		spoil(entries)
		packed, _ := Pack(entries)
		if _, err := Unpack(packed); err == nil {
			t.Errorf("%s was taken", name)
		}
	}
	if _, err := Inflate(gzipped(make([]byte, maxUnpackedBytes+1))); err == nil {
		t.Error("too much was unpacked")
	}
}

func FuzzUnpack(f *testing.F) {
	packed, _ := Pack(packableEntries(3))
	plain, _ := Inflate(packed)
	f.Add(plain)
	f.Fuzz(func(t *testing.T, plain []byte) {
		entries, _ := Unpack(gzipped(plain))
		var folder Folder
		for _, e := range entries {
			folder.Add(e.Detail)
		}
		if damaged := folder.Fold(func(Row) []byte { return nil }, func(Row, []byte) {}); damaged > 0 {
			t.Errorf("%d damaged details were taken", damaged)
		}
	})
}
