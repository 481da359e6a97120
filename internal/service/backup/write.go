package backup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
)

// ScheduleList is the list of job rows in which nodes take turns at scheduled backups. It is in no backup.
const ScheduleList = "backups"

// keepAliveEvery is the longest time between two pages, so that no reader or proxy takes a slow store for a dead one.
const keepAliveEvery = 5 * time.Second

// Write writes a backup of a store, which begins now, a frame at a time.
// What it has written by an error is not a whole backup, and ends with the error's text if out still takes that.
func Write(ctx context.Context, out io.Writer, source Source, version string, now time.Time) (Summary, error) {
	identity, err := source.Identity(ctx)
	if err != nil {
		return Summary{}, err
	}
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return Summary{}, err
	}
	w := &writer{out: out, packer: packer}
	if _, err := fmt.Fprintf(out, firstLine, Format); err != nil {
		return Summary{}, err
	}
	if err := w.write(ctx, frame{Header: &Header{ID: rand.Text(), Taken: now.UTC(), Version: version, Identity: identity}}); err != nil {
		return Summary{}, err
	}
	if err := w.writePages(ctx, source); err != nil {
		_ = w.write(context.WithoutCancel(ctx), frame{Failure: err.Error()}) // err matters more
		return Summary{}, err
	}
	return w.summary, w.write(ctx, frame{Summary: &w.summary})
}

type writer struct {
	out     io.Writer
	packer  *zstd.Encoder
	sum     checksum
	summary Summary

	// mu is held while a page is added to or written.
	mu   sync.Mutex
	page Page
	size int
}

// writePages writes all that a store holds. If ctx ends, the error is its cause.
func (w *writer) writePages(ctx context.Context, source Source) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	stop := w.keepAlive(ctx, fail)
	defer stop()
	err := source.Dump(ctx, func(item Item) error { return w.add(ctx, item) })
	stop()
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	return w.closePage(ctx)
}

// keepAlive closes the page now and then, however little it has, until stop returns.
func (w *writer) keepAlive(ctx context.Context, fail func(error)) (stop func()) {
	ticking, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for wait.For(ticking, keepAliveEvery) {
			w.mu.Lock()
			if err := w.closePage(ctx); err != nil {
				fail(err)
			}
			w.mu.Unlock()
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (w *writer) add(ctx context.Context, item Item) error {
	if entry, isEntry := item.(Entry); isEntry && leftOut(entry.Table) {
		return nil
	}
	if row, isRow := item.(JobRow); isRow && row.List == ScheduleList {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.size += itemBytes + item.addTo(&w.page)
	if w.size < pageBytes {
		return nil
	}
	return w.closePage(ctx)
}

func (w *writer) closePage(ctx context.Context) error {
	page := w.page
	w.page = Page{}
	w.size = 0
	w.summary.add(&page)
	return w.write(ctx, frame{Page: &page})
}

func (w *writer) write(ctx context.Context, f frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(f); err != nil {
		return err
	}
	if plain.Len() > maxFrameBytes/2 {
		return fmt.Errorf("the store has a row of about %d MiB, which is more than a backup can hold", plain.Len()>>20)
	}
	packed, err := w.pack(ctx, plain.Bytes())
	if err != nil {
		return err
	}
	body := packed[lengthBytes:]
	binary.BigEndian.PutUint32(packed, uint32(len(body)))
	binary.BigEndian.PutUint32(packed[4:], ^uint32(len(body)))
	w.sum = w.sum.next(body)
	_, err = w.out.Write(append(packed, w.sum[:]...))
	return err
}

// pack compresses a body in turns, since a whole page would keep visitors waiting. It leaves room for the frame's length in front.
func (w *writer) pack(ctx context.Context, plain []byte) ([]byte, error) {
	const turnBytes = 64 << 10
	packed := bytes.NewBuffer(make([]byte, lengthBytes))
	w.packer.ResetContentSize(packed, int64(len(plain)))
	for piece := range slices.Chunk(plain, turnBytes) {
		admission.Yield(ctx)
		if _, err := w.packer.Write(piece); err != nil {
			return nil, err
		}
	}
	err := w.packer.Close()
	return packed.Bytes(), err
}
