package cli

import (
	"io"
	"strconv"
	"strings"
	"time"

	"ringlet/internal/client"
)

const (
	// titleWidth is the most characters of a title that a list shows.
	titleWidth = 32
	// alignedRows is how many rows are held back to be aligned with each other.
	alignedRows = 1000
)

// printDetails prints one link, a field a line.
func printDetails(w io.Writer, l client.Link, now time.Time) error {
	t := table{out: w}
	for _, field := range [][2]string{
		{"Short URL", l.ShortURL},
		{"Destination", l.LongURL},
		{"Title", l.Title},
		{"Tags", strings.Join(l.Tags, ", ")},
		{"Ref", l.Ref},
		{"Status", status(l, now)},
		{"Redirect", strconv.Itoa(l.Redirect)},
		{"CDN", l.CDNTTL},
		{"Created", formatTime(l.CreatedAt, time.RFC3339)},
		{"Expires", formatTime(l.ExpiresAt, time.RFC3339)},
	} {
		if field[1] != "" {
			t.row(field[0]+":", field[1])
		}
	}
	return t.flush()
}

// linkTable prints links, one a line, under a heading if there are any.
type linkTable struct {
	table
	now  time.Time
	rows int
}

func newLinkTable(w io.Writer, now time.Time) *linkTable {
	return &linkTable{table: table{out: w}, now: now}
}

func (t *linkTable) add(links []client.Link) error {
	for _, l := range links {
		if t.rows == 0 {
			t.row("CODE", "STATUS", "CREATED", "EXPIRES", "TITLE", "DESTINATION")
		}
		t.row(l.Code, status(l, t.now), formatTime(l.CreatedAt, time.DateOnly), formatTime(l.ExpiresAt, time.DateOnly),
			clip(l.Title, titleWidth), l.LongURL)
		if t.rows++; t.rows%alignedRows == 0 {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func status(l client.Link, now time.Time) string {
	switch {
	case l.Disabled:
		return "disabled"
	case !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt):
		return "expired"
	default:
		return "active"
	}
}

func formatTime(t time.Time, layout string) string {
	if t.IsZero() {
		return never
	}
	return t.UTC().Format(layout)
}
