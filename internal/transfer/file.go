// Package transfer moves links between files and a server: it imports other
// shorteners' exports, Ringlet's own and recipient files, and writes exports.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"golang.org/x/text/encoding"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// NoColumn is given in place of a name to say that the file has no such column.
const NoColumn = "none"

// Options say how to read a file and what to add to its links. All may be left zero.
type Options struct {
	// URLColumn, CodeColumn and RefColumn are names, or numbers counted from 1.
	URLColumn, CodeColumn, RefColumn string
	// Ignore names columns to turn off, and Use those to turn on that are off in a list of contacts.
	Ignore, Use []string
	Sheet       string
	Encoding    encoding.Encoding
	// Zone is that of times without one. Nil is UTC.
	Zone      *time.Location
	DateOrder cell.Order
	Decimal   cell.Mark

	// Domain takes the links whose own domain the server does not have.
	Domain string
	// Tags are added to each link's own.
	Tags []string
	// Style is that of generated codes.
	Style string
	// TTL or ExpiresAt ends the links that have no end of their own.
	TTL       *string
	ExpiresAt wire.Optional[wire.Time]
	// MaxClicks is the limit of the links that have none of their own. Null is none, whatever the campaign has.
	MaxClicks wire.Optional[int64]

	// Update has each row bring the link that an earlier import gave its code up to date.
	Update bool

	// Now, unless zero, is for the warnings about expiries that are past.
	Now time.Time

	// Upload marks a recipient file that was sent to a server. A column that may or may not hold codes is taken not to.
	Upload bool
	// InMemory keeps a workbook out of temporary files, and takes only one that is small enough for that.
	InMemory bool
}

// ForTable returns the options that find a file's rows.
func (o *Options) ForTable() table.Options {
	return table.Options{Score: o.headerScore, Encoding: o.Encoding, Sheet: o.Sheet, InMemory: o.InMemory}
}

// File is a file whose format is known. It is not safe for concurrent use.
type File struct {
	opts   Options
	table  *table.Table
	layout *layout
	// survey is nil until the whole file has been read once.
	survey *survey
	// only, unless empty, is the workspace whose rows are imported. skipped counts the rows of the others.
	only    string
	skipped int
	campaign
}

// Open recognises a file. Unless it is still arriving, it is read through
// once, so that an ambiguous date or number comes up before any link is made.
func Open(ctx context.Context, src *table.Source, opts Options) (*File, error) {
	opts.Zone = cmp.Or(opts.Zone, time.UTC)
	streaming := src.Streaming()
	t, err := table.Open(ctx, src, opts.ForTable())
	if err != nil {
		return nil, err
	}
	f := &File{opts: opts, table: t}
	f.layout, err = newLayout(t, &f.opts)
	// An update must know all columns from its first row on.
	if err == nil && (!streaming || opts.Update) {
		err = f.scan(ctx)
	}
	if err == nil {
		return f, nil
	}
	defer t.Close()
	if unknown, ok := errors.AsType[*URLColumnError](err); ok && opts.Upload {
		for _, rowErr := range t.Rows() {
			admission.Yield(ctx)
			unknown.Rows++
			if rowErr != nil || ctx.Err() != nil {
				break
			}
		}
	}
	return nil, err
}

// Close drops the file's temporary files.
func (f *File) Close() error { return f.table.Close() }

// Format is the name of the product that wrote the file; "links" for another
// file with codes; or "recipients" for one without.
func (f *File) Format() string { return f.layout.format }

// Columns returns the header, and the names of the columns of destination and ref.
func (f *File) Columns() (all []string, urlColumn, refColumn string) {
	return f.layout.header, f.layout.name(longURL), f.layout.name(ref)
}

// Rows returns the number of rows, or zero for a file that is still arriving.
func (f *File) Rows() int {
	if f.survey == nil {
		return 0
	}
	return f.survey.rows - f.skipped
}

// rows yields the rows that stand for links, and keeps the layout up to date with a header that grows.
func (f *File) rows(ctx context.Context) iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		for row, err := range f.table.Rows() {
			admission.Yield(ctx)
			if err == nil && len(f.table.Header) > len(f.layout.header) {
				f.layout, err = newLayout(f.table, &f.opts)
			}
			if err := cmp.Or(ctx.Err(), err); err != nil {
				yield(row, err)
				return
			}
			if f.layout.isData(row) && !f.isSkipped(row) && !yield(row, nil) {
				return
			}
		}
	}
}
