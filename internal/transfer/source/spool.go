package source

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"ringlet/internal/transfer/scratch"
)

// spool is a temporary file with a link on each line.
type spool struct {
	file *scratch.File
	out  *bufio.Writer
	// starts has the offset of each line, and size that of the end.
	starts []int64
	size   int64
}

func newSpool() (*spool, error) {
	file, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	return &spool{file: file, out: bufio.NewWriter(file)}, nil
}

func (s *spool) add(link object) error {
	line, err := json.Marshal(link)
	if err != nil {
		return err
	}
	s.starts = append(s.starts, s.size)
	s.size += int64(len(line)) + 1
	_, err = s.out.Write(append(line, '\n'))
	return explainWrite(err)
}

func (s *spool) finish() error { return explainWrite(s.out.Flush()) }

func explainWrite(err error) error {
	if err != nil {
		return fmt.Errorf("keep the links in a temporary file: %w; set TMPDIR to a folder with more room", err)
	}
	return nil
}

// from reads the links from an offset on.
func (s *spool) from(offset int64) *io.SectionReader {
	return io.NewSectionReader(s.file, offset, s.size-offset)
}

// A linkID stands for a link, so that memory does not grow with its length. It is long enough never to collide.
type linkID [16]byte

func (f *Fetch) identify(link object) linkID {
	var parts []string
	for _, name := range f.idMembers {
		parts = append(parts, link.text(name))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return linkID(sum[:])
}

// rewrite passes each link to edit, and keeps the results in their place.
func (f *Fetch) rewrite(what string, edit func(object) error) error {
	old := f.links
	edited, err := newSpool()
	if err != nil {
		return err
	}
	f.links = edited
	defer old.file.Close()
	in := json.NewDecoder(old.from(0))
	for done := range old.starts {
		f.Progress(what, done, len(old.starts))
		var link object
		if err := in.Decode(&link); err != nil {
			return err
		}
		if err := edit(link); err != nil {
			return err
		}
		if err := edited.add(link); err != nil {
			return err
		}
	}
	return edited.finish()
}

// Count returns the number of lines in [Fetch.File].
func (f *Fetch) Count() int { return len(f.links.starts) }

// File returns the links as JSON Lines, to be read with ReadAt. It lasts until [Fetch.Complete] or [Fetch.Close].
func (f *Fetch) File() *os.File { return f.links.file.File }

// WriteTo copies [Fetch.File].
func (f *Fetch) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, f.links.from(0)) }

// ShortURL returns that of the link on a line, counted from 1, or "". It is safe for concurrent use.
func (f *Fetch) ShortURL(line int) string {
	if line < 1 || line > f.Count() {
		return ""
	}
	var link object
	_ = json.NewDecoder(f.links.from(f.links.starts[line-1])).Decode(&link) // else it has no name
	return link.text(f.urlMember)
}
