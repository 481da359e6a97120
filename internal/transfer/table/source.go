package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/transfer/scratch"
)

// Source is a file's bytes, which can be read from the start any number of
// times. It is not safe for concurrent use.
type Source struct {
	data io.ReaderAt
	size int64
	// path is set if the file can be opened again by name.
	path string
	// rest is the part of a stream that has not yet been copied to spool, or nil.
	rest  *io.PipeReader
	spool *scratch.File
}

// FromBytes returns the source of a file that is in memory.
func FromBytes(data []byte) *Source {
	return &Source{data: bytes.NewReader(data), size: int64(len(data))}
}

// FromReader returns the source of a file or a stream. A stream is copied to a
// temporary file as far as it is read, and ending ctx ends a wait for it.
func FromReader(ctx context.Context, r io.Reader) (*Source, error) {
	if f, ok := r.(*os.File); ok && f != os.Stdin {
		info, err := f.Stat()
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder; name a file in it", f.Name())
		case info.Mode().IsRegular():
			return &Source{data: f, size: info.Size(), path: f.Name()}, nil
		}
	}
	spool, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	return &Source{data: spool, spool: spool, rest: wait.Interruptible(ctx, r)}, nil
}

// Streaming reports whether reading to the end may mean waiting for another program.
func (s *Source) Streaming() bool { return s.rest != nil }

// Close drops the copy of a stream. The reader that was given stays open.
func (s *Source) Close() error {
	if s.rest != nil {
		_ = s.rest.Close() // ends the copy, and cannot fail
	}
	if s.spool == nil {
		return nil
	}
	return s.spool.Close()
}

func (s *Source) open() io.Reader { return &cursor{Source: s} }

type cursor struct {
	*Source
	at int64
}

func (c *cursor) Read(p []byte) (n int, err error) {
	switch {
	case c.at < c.size:
		n, err = c.data.ReadAt(p[:min(int64(len(p)), c.size-c.at)], c.at)
	case c.rest == nil:
		return 0, io.EOF
	default:
		n, err = c.rest.Read(p)
		if errors.Is(err, io.EOF) {
			c.rest = nil
		}
		if _, err := c.spool.WriteAt(p[:n], c.size); err != nil {
			return 0, fmt.Errorf("copy the input to a temporary file: %w; set TMPDIR to a folder with more room", err)
		}
		c.size += int64(n)
	}
	c.at += int64(n)
	return n, err
}
