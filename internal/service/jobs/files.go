package jobs

import (
	"context"
	"errors"
	"io"

	"ringlet/internal/link"
)

// FileName names one of a job's files.
type FileName string

// The files of a job. Input is what it was sent, and CSV and Workbook are its result.
// Only the Journal, which lists its links, is in backups.
const (
	Input    FileName = "input"
	CSV      FileName = "csv"
	Workbook FileName = "workbook"
	Journal  FileName = "journal"

	problems FileName = "problems"
	reports  FileName = "reports"
)

// partBytes is the size of the parts of a file that is written in one go.
const partBytes = 512 << 10

var errFilesGone = link.Errorf(link.ErrGone, "the job's files have been removed")

func (j *job) file(name FileName) File {
	if name != Input {
		return File{Job: j.id, Name: name}
	}
	sentTo, _ := link.ParseID(j.InputOf) // a job that has none reads none
	return File{Job: sentTo, Name: name}
}

// partWriter cuts a file into parts.
type partWriter struct {
	ctx   context.Context //nolint:containedctx // io.Writer passes none
	files Files
	file  File
	// closed, unless nil, is called when the last part is stored.
	closed func() error

	next Part
	size int64
}

func (w *partWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), partBytes-len(w.next.Data))
		w.next.Data = append(w.next.Data, rest[:n]...)
		rest = rest[n:]
		if len(w.next.Data) < partBytes {
			break
		}
		if err := w.flush(); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *partWriter) flush() error {
	if err := w.files.PutPart(w.ctx, w.file, w.next); err != nil {
		return err
	}
	w.size += int64(len(w.next.Data))
	w.next = Part{Number: w.next.Number + 1}
	return nil
}

func (w *partWriter) Close() error {
	if err := w.flush(); err != nil || w.closed == nil {
		return err
	}
	return w.closed()
}

// partReader joins the parts of a file. It fails, rather than ending early, if any is missing.
type partReader struct {
	ctx   context.Context //nolint:containedctx // io.Reader passes none
	files Files
	file  File

	from   int
	unread []byte
	// left is what follows unread.
	left int64
}

func (s *Service) reader(ctx context.Context, j *job, name FileName) *partReader {
	return &partReader{ctx: ctx, files: s.cfg.Files, file: j.file(name), left: j.Sizes[name]}
}

func (r *partReader) Read(p []byte) (int, error) {
	if err := r.fill(); err != nil {
		return 0, err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// fill makes sure that there is something to read.
func (r *partReader) fill() error {
	for len(r.unread) == 0 {
		if r.left == 0 {
			return io.EOF
		}
		part, err := r.files.NextPart(r.ctx, r.file, r.from)
		if errors.Is(err, link.ErrNotFound) {
			return errFilesGone
		}
		if err != nil {
			return err
		}
		r.from = part.Number + 1
		r.unread = part.Data[:min(int64(len(part.Data)), r.left)]
		r.left -= int64(len(r.unread))
	}
	return nil
}
