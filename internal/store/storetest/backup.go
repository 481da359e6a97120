package storetest

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/registry"
	"ringlet/internal/store"
)

// Source is a store under test that can be backed up.
type Source interface {
	Store
	backup.Source
	Region() store.Region
	Close() error
}

// Target is a store under test that is being restored.
type Target interface {
	backup.Target
	Close() error
}

// Place is where a store is kept: a folder, or a keyspace.
type Place struct {
	// Open opens the store as a server does.
	Open        func() (Source, error)
	OpenRestore func() (Target, error)
	// Scatter is [idgen.Config.Scatter] for a server on the store.
	Scatter bool
}

// RunBackup fills the store in one empty place, and moves it into another by way of a backup.
func RunBackup(t *testing.T, first, second Place) {
	source, err := first.Open()
	Must(t, err)
	issued := mint(t, first, source)
	stray := NewRecord()
	insert(t, source, stray)
	other := backUp(t, source)
	swap(t, source, &stray, Revise(stray, func(r *link.Record) { r.PurgeAt = in(-time.Second) }))
	contents := fill(t, source)
	file := backUp(t, source)
	for code := range mint(t, first, source) {
		issued[code] = true
	}
	want := contents.read(t, source)
	Must(t, source.Close())

	refusesData(t, first, file)
	source, err = first.Open()
	Must(t, err)
	contents.await(t, "after a refused restore", source, want)
	Must(t, source.Close())

	startOnce(t, second)
	interrupt(t, second, other, 1)
	interrupt(t, second, file, 2)
	resume(t, second, file, 2)
	refusesData(t, second, file)

	restored, err := second.Open()
	Must(t, err)
	defer func() { Must(t, restored.Close()) }()
	contents.await(t, "after the restore", restored, want)
	wantNoLeftovers(t, restored, stray)
	for code := range mint(t, second, restored) {
		if issued[code] {
			t.Fatalf("the code %s was issued again", code)
		}
	}
	contents.change(t, restored)
}

func backUp(t *testing.T, s Source) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), &file, s, "test", time.Now())
	Must(t, err)
	return file.Bytes()
}

// restore loads a backup through what wrap makes of a place's target.
func restore(t *testing.T, p Place, file []byte, wrap func(Target) backup.Target) (resumed int, err error) {
	t.Helper()
	reader, err := backup.NewReader(bytes.NewReader(file))
	Must(t, err)
	target, err := p.OpenRestore()
	if err != nil {
		return 0, err
	}
	defer func() { Must(t, target.Close()) }()
	return backup.Restore(t.Context(), reader, wrap(target), func(backup.Progress) {})
}

func refusesData(t *testing.T, p Place, file []byte) {
	t.Helper()
	if _, err := restore(t, p, file, func(target Target) backup.Target { return target }); !errors.Is(err, backup.ErrNotEmpty) {
		t.Fatalf("a restore into a store with data gives %v", err)
	}
}

const leftoverTable = "leftovers"

// startOnce leaves what a server does that starts and stops.
func startOnce(t *testing.T, p Place) {
	t.Helper()
	s, err := p.Open()
	Must(t, err)
	_, err = s.InitAdminKey(t.Context(), []byte("another key"))
	Must(t, err, s.PutEntries(t.Context(), leftoverTable, []registry.Entry{{Name: "start", Value: []byte("1")}}))
	mint(t, p, s)
	Must(t, s.Close())
}

func wantNoLeftovers(t *testing.T, s Store, ofOtherBackup link.Record) {
	t.Helper()
	if entries, err := s.Entries(t.Context(), leftoverTable); err != nil || len(entries) > 0 {
		t.Errorf("an earlier start has left %v, %v", entries, err)
	}
	if _, err := s.Get(t.Context(), ofOtherBackup.Key); !errors.Is(err, link.ErrNotFound) || len(postedUnder(t, s, ofOtherBackup)) > 0 {
		t.Errorf("a purged link, which an abandoned backup had, is there or posted: %v", err)
	}
}

var errInterrupted = errors.New("interrupted")

// stopping fails once it has loaded some pages.
type stopping struct {
	Target
	pages int
}

func (s stopping) Load(ctx context.Context, number int, page *backup.Page) error {
	if err := s.Target.Load(ctx, number, page); err != nil || number+1 < s.pages {
		return err
	}
	return errInterrupted
}

// interrupt begins a backup that the place has not seen.
func interrupt(t *testing.T, p Place, file []byte, pages int) {
	t.Helper()
	resumed, err := restore(t, p, file, func(target Target) backup.Target { return stopping{target, pages} })
	if !errors.Is(err, errInterrupted) || resumed != 0 {
		t.Fatalf("a restore began at page %d, and ended with %v", resumed, err)
	}
	s, err := p.Open()
	if err == nil {
		Must(t, s.Close())
	}
	if err == nil || !strings.Contains(err.Error(), "restore") {
		t.Fatalf("opening a store whose restore is unfinished gives %v", err)
	}
}

// repeating loads each page twice, as a restore does that is killed before it has noted the page.
type repeating struct{ Target }

func (r repeating) Load(ctx context.Context, number int, page *backup.Page) error {
	return errors.Join(r.Target.Load(ctx, number, page), r.Target.Load(ctx, number, page))
}

func resume(t *testing.T, p Place, file []byte, loaded int) {
	t.Helper()
	resumed, err := restore(t, p, file, func(target Target) backup.Target { return repeating{target} })
	Must(t, err)
	if resumed == 0 || resumed > loaded {
		t.Errorf("the restore went on at page %d, with %d loaded", resumed, loaded)
	}
}

// mint returns codes of both styles, as one run of a server issues them.
func mint(t *testing.T, p Place, s Source) map[string]bool {
	t.Helper()
	codec, err := idgen.NewCodec(s.Region().ShuffleKey)
	Must(t, err)
	generator, err := idgen.Start(t.Context(), idgen.Config{Codec: codec, Leases: s, Datacenter: s.Region().Number, Scatter: p.Scatter})
	Must(t, err)
	codes := map[string]bool{}
	for _, style := range []idgen.Style{idgen.Compact, idgen.Snowflake} {
		for range 500 {
			code, err := generator.Next(t.Context(), style)
			Must(t, err)
			codes[code] = true
		}
	}
	Must(t, generator.Close(t.Context()))
	return codes
}
