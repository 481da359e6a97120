package backup

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/idgen"
	"ringlet/internal/link"
)

// listed is a source with the given items, which then fails if it has an error.
type listed struct {
	items   []Item
	failure error
}

func (listed) Identity(context.Context) (Identity, error) {
	return Identity{ShuffleKey: make([]byte, idgen.KeySize), AdminKey: []byte("hash")}, nil
}

func (l listed) Dump(_ context.Context, add func(Item) error) error {
	for _, item := range l.items {
		if err := add(item); err != nil {
			return err
		}
	}
	return l.failure
}

// threePages has five links of 600 KB.
func threePages() (l listed) {
	for i := range 5 {
		l.items = append(l.items, Link{Key: link.Key{Code: fmt.Sprint(i)}, Record: bytes.Repeat([]byte{byte(i)}, 600_000)})
	}
	return l
}

func written(t *testing.T, source listed) []byte {
	t.Helper()
	var file bytes.Buffer
	if _, err := Write(t.Context(), &file, source, "test", time.Now()); !errors.Is(err, source.failure) {
		t.Fatal(err)
	}
	return file.Bytes()
}

func verify(t *testing.T, file []byte) (Progress, error) {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return Progress{}, err
	}
	err = r.Verify(t.Context(), func(Progress) {})
	return r.Progress(), err
}

// frames cuts a file into its first line and its frames.
func frames(file []byte) (parts [][]byte) {
	end := bytes.IndexByte(file, '\n') + 1
	for end < len(file) {
		parts, file = append(parts, file[:end]), file[end:]
		end = lengthBytes + int(binary.BigEndian.Uint32(file)) + len(checksum{})
	}
	return append(parts, file)
}

func TestABackupIsCompressedAndCounted(t *testing.T) {
	file := written(t, threePages())
	got, err := verify(t, file)
	want := Progress{Summary{Pages: 3, Links: 5}, int64(len(file))}
	if err != nil || got != want || len(file) > 30_000 {
		t.Errorf("a file of %d bytes gives %+v, %v", len(file), got, err)
	}
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	t.Parallel()
	file := written(t, listed{items: []Item{Link{Key: link.Key{Code: "a"}, Record: []byte("record")}}})
	for i := range file {
		if _, err := verify(t, file[:i]); !errors.Is(err, ErrCut) {
			t.Fatalf("cut at %d: %v", i, err)
		}
		changed := slices.Clone(file)
		changed[i] ^= 1 << (i % 8)
		_, err := verify(t, changed)
		if err == nil || i >= len(frames(file)[0]) && !errors.Is(err, ErrDamaged) {
			t.Fatalf("changed at %d: %v", i, err)
		}
	}
}

func TestFilesThatAreNotOneWholeBackupAreRefused(t *testing.T) {
	file := written(t, threePages())
	f, other := frames(file), frames(written(t, threePages()))
	failed := threePages()
	failed.failure = errors.New("the store is down")
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"a page is missing":        {slices.Concat(f[0], f[1], f[2], f[4], f[5]), ErrDamaged},
		"pages are swapped":        {slices.Concat(f[0], f[1], f[3], f[2], f[4], f[5]), ErrDamaged},
		"a page of another backup": {slices.Concat(f[0], f[1], other[2], f[3], f[4], f[5]), ErrDamaged},
		"another is appended":      {slices.Concat(file, file), ErrDamaged},
		"the server failed":        {written(t, failed), ErrCut},
		"a newer format":           {bytes.Replace(file, []byte("backup 1"), []byte("backup 2"), 1), ErrNewer},
		"an export":                {[]byte("code,longUrl\n"), ErrNotBackup},
		"one long line":            {bytes.Repeat([]byte("x"), 1<<20), ErrNotBackup},
	} {
		if _, err := verify(t, c.file); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestTablesAboutTheRunningServersAreLeftOut(t *testing.T) {
	file := written(t, listed{items: []Item{Entry{Table: "move", Name: "a"}, Entry{Table: "keys", Name: "b"}}})
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	page, err := r.Next()
	if err != nil || len(page.Entries) != 1 || page.Entries[0].Table != "keys" {
		t.Errorf("got %+v, %v", page, err)
	}
	if _, err := r.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("the end is %v", err)
	}
}

// fieldsOf lists the names by which gob stores a type.
func fieldsOf(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice:
		return fieldsOf(t.Elem())
	case t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]():
		return ""
	}
	var names []string
	for field := range t.Fields() {
		names = append(names, field.Name+fieldsOf(field.Type))
	}
	return "(" + strings.Join(names, " ") + ")"
}

// A renamed field would be read as empty, and an added one be dropped by an earlier release, both without an error.
func TestTheFieldsOfTheFormatHaveNotChanged(t *testing.T) {
	const format1 = `(Header(ID Taken Version Identity(ShuffleKey AdminKey Codes(Milli Counts) StatsRetention AuditRetention))
		Page(Entries(Table Name Value Version Until) JobRows(List Name Value Until) JobParts(Job Number Data) Claims(Name Value Until)
			Usage(Key Month Source Version Row) TagUses(Workspace Tag ID) Links(Key(Domain Code) Record Clicked)
			Versions(Key(Domain Code) ID Number Record) ClicksUsed(Key(Domain Code) ID Used)
			Totals(Subject Count(People Bots) Opened(First Last)) Rows(Subject Row(Day Start) Value) Events(ID Value))
		Summary(Pages Links Versions Events) Failure)`
	if got := fieldsOf(reflect.TypeFor[frame]()); Format != 1 || got != strings.Join(strings.Fields(format1), " ") {
		t.Errorf("these fields need a new format:\n%s", got)
	}
}
