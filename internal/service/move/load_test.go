package move

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
)

func TestFilesLoadOnceInAnyOrderFromManyPlaces(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	files := []File{f.file(slices.Repeat([]int{1}, 2*requestBatches+1)...), f.file(10, 20), f.file(1000)}
	nodes := []*Service{f.newServer("us"), f.newServer("us")}
	storetest.Must(t, fanout.Each(12, 12, func(i int) error {
		_, err := f.send(files[i%len(files)], nodes[i%len(nodes)])
		return err
	}))
	f.hasClicks(1231)

	again, err := f.send(files[1], f.newServer("eu"))
	if err != nil || again.Earlier != 30 || again.Clicks != 30 {
		t.Errorf("a repeat in another region: %+v, %v", again, err)
	}
	f.hasClicks(1231)
}

func TestBatchesThatARegionHasBegunAreLeftToIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	file := f.file(1, 2)
	f.store.failing.Store(true)
	if _, err := f.send(file, f.newServer("us")); !errors.Is(err, errDown) {
		t.Fatal(err)
	}
	f.store.failing.Store(false)
	if _, err := f.send(file, f.newServer("eu")); !errors.Is(err, link.ErrConflict) || !strings.Contains(err.Error(), "region us") {
		t.Errorf("in another region: %v", err)
	}
	_, err := f.send(file, f.newServer("us"))
	storetest.Must(t, err)
	f.hasClicks(3)
}

func TestABadRequestStoresNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	file, server := f.file(1, 2), f.newServer("us")
	for name, test := range map[string]struct {
		spoil func(*wire.ClickBatches)
		want  error
	}{
		"another move": {func(r *wire.ClickBatches) { r.Move = newID() }, link.ErrConflict},
		"a bad source": {func(r *wire.ClickBatches) { r.Source = "x" }, link.ErrInvalid},
		"a gap":        {func(r *wire.ClickBatches) { r.After, r.Batches = r.Batches[0].Sequence, r.Batches[1:] }, link.ErrConflict},
		"disorder":     {func(r *wire.ClickBatches) { slices.Reverse(r.Batches) }, link.ErrInvalid},
		"damage":       {func(r *wire.ClickBatches) { r.Batches[1].Data[20]++ }, link.ErrInvalid},
		"too many":     {func(r *wire.ClickBatches) { r.Batches = slices.Repeat(r.Batches, maxBatches) }, link.ErrTooLarge},
	} {
		request := f.request(file)
		test.spoil(&request)
		if _, err := server.load(t.Context(), request); !errors.Is(err, test.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	f.hasClicks(0)
}

func TestACutLineWaitsAndADamagedOneCostsOnlyItself(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	file, server := f.file(1, 10, 100, 1000), f.newServer("us")
	content, err := os.ReadFile(file.Path)
	storetest.Must(t, err)
	content[f.request(file).Batches[0].Sequence+30] ^= 1
	load := func(content []byte) Transfer {
		storetest.Must(t, os.WriteFile(file.Path, content, 0o600))
		done, err := f.send(f.onlyFile(filepath.Dir(file.Path)), server)
		storetest.Must(t, err)
		return done
	}
	if done := load(content[:len(content)-5]); done.Damaged != 1 {
		t.Errorf("%+v", done)
	}
	f.hasClicks(101)
	load(content)
	f.hasClicks(1101)
}
