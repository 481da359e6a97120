package clicks

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ringlet/internal/link"
)

type writerFunc func(*Batch) error

func (w writerFunc) AddClicks(_ context.Context, batch *Batch) error { return w(batch) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTestCounter(spool *Spool, store writerFunc) *Counter {
	return NewCounter(Config{Store: store, Spool: spool, Now: time.Now, Logger: slog.New(slog.DiscardHandler)})
}

// runFor lets work run for some time of a synctest bubble's clock.
func runFor(d time.Duration, work func(context.Context)) {
	ctx, stop := context.WithTimeout(context.Background(), d)
	defer stop()
	work(ctx)
}

// stopAmidOutage counts a click on each of three links, of which the store takes the
// first and then refuses that batch for good, and later four more on a fourth link.
func stopAmidOutage(t *testing.T, spool *Spool) *Counter {
	var c *Counter
	click := func(n uint64) {
		c.Count(&Visit{Link: &link.Label{ID: link.NewID(time.Now(), n), Tags: []string{"sale"}}}, 0)
	}
	c = newTestCounter(spool, func(batch *Batch) error {
		if batch.Sequence != 1 {
			t.Error("a batch was offered before the one ahead of it was stored")
			return nil
		}
		if !batch.Entries[0].Stored {
			batch.Entries[0].Stored = true
			for range 4 {
				click(4)
			}
		}
		return errors.New("the store is down")
	})
	click(1)
	click(2)
	click(3)
	runFor(flushEvery+time.Second, c.Run)
	return c
}

// deliverAll returns the counter of a node that has looked at the spool several times, and what it offered.
func deliverAll(spool *Spool) (c *Counter, offered []*Batch) {
	c = newTestCounter(spool, func(batch *Batch) error {
		offered = append(offered, batch)
		return nil
	})
	runFor(abandonedAfter+2*spoolPollEvery, c.DeliverSpool)
	return c, offered
}

func filesIn(t *testing.T, spool *Spool) []string {
	paths, err := filepath.Glob(filepath.Join(spool.Dir, "*"))
	must(t, err)
	return paths
}

func TestClicksWaitOnDiskForTheirOwnStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spool := &Spool{Dir: filepath.Join(t.TempDir(), "not", "made"), StoreID: "us"}
		first := stopAmidOutage(t, spool)
		must(t, first.Err())

		if _, offered := deliverAll(&Spool{Dir: spool.Dir, StoreID: "eu"}); len(offered) > 0 {
			t.Fatal("another store was given the clicks")
		}
		runFor(time.Minute, newTestCounter(spool, func(*Batch) error { return errors.New("still down") }).DeliverSpool)

		next, offered := deliverAll(spool)
		if len(offered) != 2 || first.Stats().Stored != 1 || next.Stats().Stored != 6 || len(filesIn(t, spool)) > 0 {
			t.Fatalf("%d batches; %+v, then %+v; files %v", len(offered), first.Stats(), next.Stats(), filesIn(t, spool))
		}
		for i, batch := range offered {
			if batch.Source != first.source || batch.Sequence != int64(i+1) || !batch.Late {
				t.Errorf("batch %d is %+v", i+1, batch)
			}
		}
	})
}

func TestAStopWithNowhereToKeepClicksFails(t *testing.T) {
	for _, spool := range []*Spool{nil, {Dir: filepath.Join(os.DevNull, "clicks")}} {
		synctest.Test(t, func(t *testing.T) {
			c := stopAmidOutage(t, spool)
			if c.Err() == nil || !strings.HasPrefix(c.Err().Error(), "6 clicks were lost") || c.Stats().Dropped != 6 {
				t.Errorf("%v, with %+v", c.Err(), c.Stats())
			}
		})
	}
}

// The file is as the first version of the format wrote it, and is never changed.
func version1(t testing.TB) ([]byte, []*Batch) {
	content, err := os.ReadFile("testdata/version1.clicks")
	must(t, err)
	return content, []*Batch{{Source: 7, Sequence: 3, Late: true, Entries: []Entry{
		{Subject: Subject{kindLink, 1}, Key: link.Key{Domain: 2, Code: "sale"}, Count: Count{Bots: 5}, Detail: []byte{100, 0, 5, 0}},
		{Subject: Subject{kindTag, 1}, Count: Count{People: 1}, Detail: []byte{100, 1, 0, 0}, Stored: true},
	}}}
}

func TestWhatBecomesOfAFile(t *testing.T) {
	whole, batches := version1(t)
	batches[0].spooled = true
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	wrongSum := slices.Clone(whole)
	wrongSum[len(wrongSum)-8] ^= 1
	newer := []byte(strings.Replace(string(whole), "clicks 1", "clicks 2", 1))
	for name, c := range map[string]struct {
		file    string
		content []byte
		// left is what the file is called afterwards, if it is not delivered.
		left string
	}{
		"whole":                  {"us-7.clicks", whole, ""},
		"whole, but not renamed": {"us-7.clicks.tmp", whole, ""},
		"cut short":              {"us-7.clicks.tmp", whole[:len(whole)-1], "us-7.clicks.tmp.damaged"},
		"a bit is flipped":       {"us-7.clicks", flipped, "us-7.clicks.damaged"},
		"the checksum is wrong":  {"us-7.clicks", wrongSum, "us-7.clicks.damaged"},
		"empty":                  {"us-7.clicks", nil, "us-7.clicks.damaged"},
		"of a newer version":     {"us-7.clicks", newer, "us-7.clicks"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				spool := &Spool{Dir: t.TempDir(), StoreID: "us"}
				path := filepath.Join(spool.Dir, c.file)
				must(t, os.WriteFile(path, c.content, 0o600))
				must(t, os.Chtimes(path, time.Now(), time.Now()))
				counter, offered := deliverAll(spool)

				want, wantLeft := batches, []string(nil)
				if c.left != "" {
					want, wantLeft = nil, []string{filepath.Join(spool.Dir, c.left)}
				}
				if !reflect.DeepEqual(offered, want) || !slices.Equal(filesIn(t, spool), wantLeft) {
					t.Errorf("offered %v, and left %v", offered, filesIn(t, spool))
				}
				if counted := counter.Stats().DamagedFiles == 1; counted != strings.HasSuffix(c.left, DamagedSuffix) {
					t.Errorf("the counter has %+v", counter.Stats())
				}
			})
		})
	}
}

func TestAStopAfterAnOutageThatOverflowedFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestCounter(&Spool{Dir: t.TempDir()}, func(*Batch) error { return errors.New("the store is down") })
		go func() {
			for n := uint64(0); c.Stats().Dropped == 0; n++ {
				c.Count(&Visit{Link: &link.Label{ID: link.NewID(time.Now(), n)}}, 0)
				if n%1000 == 0 {
					time.Sleep(drainEvery)
				}
			}
		}()
		runFor(time.Minute, c.Run)
		if err := c.Err(); err == nil || !strings.Contains(err.Error(), "too many were waiting") {
			t.Errorf("the stop gave %v after %+v", err, c.Stats())
		}
	})
}

// FuzzSpoolFile checks that whatever can be read from a file is written and read again unchanged.
// With pack, the input is compressed first, since random changes would not get past gzip's checksum.
func FuzzSpoolFile(f *testing.F) {
	whole, batches := version1(f)
	var plain bytes.Buffer
	must(f, gob.NewEncoder(&plain).Encode(batches))
	f.Add(plain.Bytes(), true)
	f.Add(whole, false)
	f.Add([]byte("ringlet clicks 2\n"), false)
	f.Fuzz(func(t *testing.T, content []byte, pack bool) {
		if pack {
			packed := bytes.NewBufferString("ringlet clicks 1\n")
			packer, _ := gzip.NewWriterLevel(packed, gzip.NoCompression)
			_, err := packer.Write(content)
			must(t, errors.Join(err, packer.Close()))
			content = packed.Bytes()
		}
		batches, err := decodeSpool(content)
		if err != nil {
			return
		}
		var file bytes.Buffer
		must(t, encodeSpool(&file, batches))
		again, err := decodeSpool(file.Bytes())
		must(t, err)
		// They are compared in print, since gob does not tell an empty slice from none.
		if !slices.EqualFunc(batches, again, func(a, b *Batch) bool { return fmt.Sprint(a) == fmt.Sprint(b) }) {
			t.Errorf("%v came back as %v", batches, again)
		}
	})
}
