package jobs

import (
	"context"
	"time"

	"ringlet/internal/link"
)

// Row is a value under a name, in a list.
type Row struct {
	List, Name string
	Value      []byte
}

// Rows is the store's role for the state of jobs. Every region sees a row once it is written.
type Rows interface {
	// JobRow returns a row's value, or nil.
	JobRow(ctx context.Context, list, name string) ([]byte, error)
	// JobRows returns up to limit rows of a list whose names are below one, highest first.
	JobRows(ctx context.Context, list, below string, limit int) ([]Row, error)
	// SwapJobRow replaces a row's value, which is nil if there is no row, and keeps the new one until a time.
	// It returns [link.ErrConflict] if the row has a third value.
	SwapJobRow(ctx context.Context, old []byte, next Row, until time.Time) error
}

// File is one of a job's files.
type File struct {
	Job  link.ID
	Name FileName
}

// Until returns when the store drops the file.
func (f File) Until() time.Time { return f.Job.Time().Add(KeptFor) }

// Part is a piece of a file. A file may have gaps in its numbers.
type Part struct {
	Number int
	Data   []byte
}

// Files is the store's role for the files of jobs. It keeps them apart, so that backups can leave them out.
type Files interface {
	// PutPart stores a part, in place of any that has its number.
	PutPart(ctx context.Context, file File, part Part) error
	// NextPart returns a file's first part from a number on, or [link.ErrNotFound].
	NextPart(ctx context.Context, file File, from int) (Part, error)
	// RemoveFile removes all parts of a file.
	RemoveFile(ctx context.Context, file File) error
}
