package console

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// foldIndent starts a line that continues the row above it.
const foldIndent = "    "

// Folding makes a [Table] whose first row is its heading fit a width. The first flush takes out
// as many columns as it must, and their cells are shown below each row, as "heading: cell".
type Folding struct {
	Width int
	// Headings name the columns that may go, the first to go first.
	Headings []string

	// labels has an entry for each column, which is empty if the column stays. It is nil before the first flush.
	labels []string
}

// choose picks the columns to take out.
func (f *Folding) choose(heading []string, widths []int) {
	total := -gap
	for _, width := range widths {
		total += width + gap
	}
	f.labels = make([]string, len(heading))
	for _, name := range f.Headings {
		if i := slices.Index(heading, name); i >= 0 && total > f.Width {
			f.labels[i] = strings.ToLower(name) + ": "
			total -= widths[i] + gap
		}
	}
}

// fold returns the rows as they are printed, and the widths of the columns that stay.
func (f *Folding) fold(rows [][]string, widths []int) (lines [][]string, kept []int) {
	if f.labels == nil && len(rows) > 0 {
		f.choose(rows[0], widths)
		heading, _ := split(f.labels, rows[0])
		lines = append(lines, heading)
		rows = rows[1:]
	}
	for _, row := range rows {
		cells, notes := split(f.labels, row)
		lines = append(lines, cells)
		for _, line := range wrap(notes, strings.Repeat(" ", gap), f.Width-len(foldIndent)) {
			lines = append(lines, []string{foldIndent + line})
		}
	}
	for i, width := range widths {
		if f.labels[i] == "" {
			kept = append(kept, width)
		}
	}
	return lines, kept
}

// split returns the cells that have no label, and the others after their labels unless they are empty.
func split(labels, row []string) (cells, notes []string) {
	for i, cell := range row {
		if labels[i] == "" {
			cells = append(cells, cell)
		} else if cell != emptyCell {
			notes = append(notes, labels[i]+cell)
		}
	}
	return cells, notes
}

// wrap joins parts into lines of a width. It never splits a part.
func wrap(parts []string, space string, width int) (lines []string) {
	for _, part := range parts {
		last := len(lines) - 1
		if last >= 0 && uniseg.StringWidth(lines[last]+space+part) <= width {
			lines[last] += space + part
		} else {
			lines = append(lines, part)
		}
	}
	return lines
}
