package storetest

import (
	"bytes"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"reflect"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
)

func jobRowsSwapListAndLapse(t *testing.T, s Store) {
	list := rand.Text()
	row := func(name, value string) jobs.Row { return jobs.Row{List: list, Name: name, Value: []byte(value)} }
	for _, name := range []string{"b", "d", "c"} {
		Must(t, s.SwapJobRow(t.Context(), nil, row(name, "first"), in(time.Hour)))
	}
	Must(t, s.SwapJobRow(t.Context(), nil, row("a", "brief"), in(time.Second)))
	for _, old := range [][]byte{nil, []byte("other")} {
		if err := s.SwapJobRow(t.Context(), old, row("c", "wrong"), in(time.Hour)); !errors.Is(err, link.ErrConflict) {
			t.Errorf("a swap from %q gives %v", old, err)
		}
	}
	Must(t, s.SwapJobRow(t.Context(), []byte("first"), row("c", "second"), in(time.Hour)))

	rows, err := s.JobRows(t.Context(), list, "d", 2)
	if want := []jobs.Row{row("c", "second"), row("b", "first")}; err != nil || !reflect.DeepEqual(rows, want) {
		t.Errorf("JobRows = %q, %v", rows, err)
	}
	Eventually(t, "a row lapses", func() bool {
		value, err := s.JobRow(t.Context(), list, "a")
		return value == nil && err == nil
	})
	Must(t, s.SwapJobRow(t.Context(), nil, row("a", "again"), in(time.Hour)))
}

func oneOfManyJobSwapsWins(t *testing.T, s Store) {
	list := rand.Text()
	var wins atomic.Int64
	race(func(i int) {
		if s.SwapJobRow(t.Context(), nil, jobs.Row{List: list, Value: []byte(strconv.Itoa(i))}, in(time.Hour)) == nil {
			wins.Add(1)
		}
	})
	if wins.Load() != 1 {
		t.Errorf("%d swaps won", wins.Load())
	}
}

func jobFilesKeepTheirPartsUntilRemoved(t *testing.T, s Store) {
	file := jobs.File{Job: link.NewID(time.Now(), mathrand.Uint64()), Name: jobs.CSV}
	other := jobs.File{Job: file.Job, Name: jobs.Input}
	parts := []jobs.Part{{Number: 0}, {Number: 3, Data: bytes.Repeat([]byte("row\n"), 1<<18)}, {Number: 20, Data: []byte("last")}}
	Must(t, s.PutPart(t.Context(), file, jobs.Part{Number: 0, Data: []byte("replaced")}), s.PutPart(t.Context(), other, parts[2]))
	for _, part := range parts {
		Must(t, s.PutPart(t.Context(), file, part))
	}
	from := 0
	for _, want := range parts {
		got, err := s.NextPart(t.Context(), file, from)
		if err != nil || got.Number != want.Number || !bytes.Equal(got.Data, want.Data) {
			t.Fatalf("from %d: part %d with %d bytes, %v", from, got.Number, len(got.Data), err)
		}
		from = got.Number + 1
	}
	_, pastEnd := s.NextPart(t.Context(), file, from)
	Must(t, s.RemoveFile(t.Context(), file), s.RemoveFile(t.Context(), file))
	_, removed := s.NextPart(t.Context(), file, 0)
	_, kept := s.NextPart(t.Context(), other, 0)
	if !errors.Is(pastEnd, link.ErrNotFound) || !errors.Is(removed, link.ErrNotFound) || kept != nil {
		t.Errorf("past the end: %v; after the removal: %v; of another file: %v", pastEnd, removed, kept)
	}
}

func jobFilesGoAfterSevenDays(t *testing.T, s Store) {
	file := jobs.File{Job: link.NewID(in(time.Second-jobs.KeptFor), mathrand.Uint64()), Name: jobs.Input}
	Must(t, s.PutPart(t.Context(), file, jobs.Part{Data: []byte("personal")}))
	Eventually(t, "the file goes", func() bool {
		_, err := s.NextPart(t.Context(), file, 0)
		return errors.Is(err, link.ErrNotFound)
	})
}

func anErasedLinkHasNoVersions(t *testing.T, s Store) {
	r := NewRecord()
	insert(t, s, r)
	edited := swap(t, s, &r, Revise(r, func(r *link.Record) { r.Edited, r.Title = true, "personal" }))
	erased := swap(t, s, &edited, Revise(edited, func(r *link.Record) { r.Deleted, r.Erased = true, true }))
	count := func() int {
		versions, err := s.Versions(t.Context(), r.Key, r.ID, erased.Revision, 10)
		Must(t, err)
		return len(versions)
	}
	before := count()
	Must(t, s.RemoveVersions(t.Context(), &erased))
	if after := count(); before != 1 || after != 0 {
		t.Errorf("%d versions before their removal, and %d after", before, after)
	}
}
