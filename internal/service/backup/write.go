package backup

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"

	"ringlet/internal/concurrency/admission"
)

// Write writes a backup of a store, which begins now, a frame at a time. What it has written by an error is not a whole backup.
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
	if err := source.Dump(ctx, func(item Item) error { return w.add(ctx, item) }); err != nil {
		return Summary{}, err
	}
	if err := w.closePage(ctx); err != nil {
		return Summary{}, err
	}
	return w.summary, w.write(ctx, frame{Summary: &w.summary})
}

type writer struct {
	out     io.Writer
	packer  *zstd.Encoder
	sum     checksum
	summary Summary

	page Page
	size int
}

func (w *writer) add(ctx context.Context, item Item) error {
	if entry, isEntry := item.(Entry); isEntry && leftOut(entry.Table) {
		return nil
	}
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
	admission.Yield(ctx)
	packed := w.packer.EncodeAll(plain.Bytes(), make([]byte, lengthBytes))
	admission.Yield(ctx)
	body := packed[lengthBytes:]
	binary.BigEndian.PutUint32(packed, uint32(len(body)))
	binary.BigEndian.PutUint32(packed[4:], ^uint32(len(body)))
	w.sum = w.sum.next(body)
	_, err := w.out.Write(append(packed, w.sum[:]...))
	return err
}
