package backup

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"ringlet/idgen"
)

// The faults of a file. Their texts follow its name.
var (
	ErrNotBackup = errors.New("is not a backup of Ringlet")
	ErrCut       = errors.New("is cut short")
	ErrDamaged   = errors.New("is damaged")
	ErrNewer     = errors.New("was written by a newer Ringlet")
)

// Progress says how much of a backup has been read.
type Progress struct {
	Summary
	Bytes int64
}

// Reader reads a backup, and checks each part before it returns it.
type Reader struct {
	Header Header

	in       *bufio.Reader
	unpacker *zstd.Decoder
	sum      checksum
	read     Progress
}

// NewReader reads as far as the header.
func NewReader(in io.Reader) (*Reader, error) {
	unpacker, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxFrameBytes))
	if err != nil {
		return nil, err
	}
	r := &Reader{in: bufio.NewReader(in), unpacker: unpacker}
	if err := r.readFirstLine(); err != nil {
		return nil, err
	}
	f, err := r.readFrame()
	if err != nil {
		return nil, err
	}
	if f.Header == nil || len(f.Header.Identity.ShuffleKey) != idgen.KeySize {
		return nil, r.damaged()
	}
	r.Header = *f.Header
	return r, nil
}

func (r *Reader) readFirstLine() error {
	line, err := r.in.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	}
	r.read.Bytes = int64(len(line))
	if errors.Is(err, io.EOF) && bytes.HasPrefix(fmt.Appendf(nil, firstLine, Format), line) {
		return r.cut()
	}
	var format int
	if _, err := fmt.Sscanf(string(line), firstLine, &format); err != nil || format < 1 {
		return ErrNotBackup
	}
	if format > Format {
		return fmt.Errorf("%w, in format %d, and this one reads format %d: upgrade Ringlet", ErrNewer, format, Format)
	}
	return nil
}

// Progress returns how much has been read.
func (r *Reader) Progress() Progress { return r.read }

// Next returns the next page, or [io.EOF] once the backup has proved whole.
func (r *Reader) Next() (*Page, error) {
	f, err := r.readFrame()
	if err != nil {
		return nil, err
	}
	if f.Page != nil {
		r.read.add(f.Page)
		return f.Page, nil
	}
	if f.Failure != "" {
		return nil, fmt.Errorf("%w, since the server gave up: %s", ErrCut, f.Failure)
	}
	if f.Summary == nil || *f.Summary != r.read.Summary {
		return nil, r.damaged()
	}
	if _, err := r.in.ReadByte(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%w: something else follows its end, at byte %d", ErrDamaged, r.read.Bytes)
}

// Verify reads the rest of the backup, and calls report after each page.
func (r *Reader) Verify(ctx context.Context, report func(Progress)) error {
	return r.each(ctx, report, func(int, *Page) error { return nil })
}

func (r *Reader) each(ctx context.Context, report func(Progress), use func(number int, page *Page) error) error {
	for ctx.Err() == nil {
		page, err := r.Next()
		if err == io.EOF { //nolint:errorlint // a failed download may wrap it
			return nil
		}
		if err != nil {
			return err
		}
		if err := use(r.read.Pages-1, page); err != nil {
			return err
		}
		report(r.read)
	}
	return ctx.Err()
}

func (r *Reader) readFrame() (f frame, err error) {
	head, err := r.take(lengthBytes)
	if err != nil {
		return f, err
	}
	length := binary.BigEndian.Uint32(head)
	if length != ^binary.BigEndian.Uint32(head[4:]) || length > maxFrameBytes {
		return f, r.damaged()
	}
	rest, err := r.take(int(length) + len(r.sum))
	if err != nil {
		return f, err
	}
	body := rest[:length]
	r.sum = r.sum.next(body)
	if r.sum != checksum(rest[length:]) {
		return f, r.damaged()
	}
	plain, err := r.unpacker.DecodeAll(body, nil)
	if err != nil || gob.NewDecoder(bytes.NewReader(plain)).Decode(&f) != nil {
		return f, r.damaged()
	}
	return f, nil
}

func (r *Reader) take(size int) ([]byte, error) {
	b := make([]byte, size)
	n, err := io.ReadFull(r.in, b)
	r.read.Bytes += int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, r.cut()
	}
	return b, err
}

func (r *Reader) cut() error { return fmt.Errorf("%w: it ends after %d bytes", ErrCut, r.read.Bytes) }

func (r *Reader) damaged() error {
	return fmt.Errorf("%w: the part that ends at byte %d fails its check", ErrDamaged, r.read.Bytes)
}
