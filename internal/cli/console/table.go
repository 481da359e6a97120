package console

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// TitleWidth is the most characters of a title or name that a list shows.
const TitleWidth = 32

const (
	// gap is the number of spaces between two columns.
	gap       = 2
	emptyCell = "-"
)

// Table aligns cells, and makes each of them [Printable]. text/tabwriter would
// count characters rather than columns, and misalign East Asian text and emoji.
type Table struct {
	Out io.Writer
	// Folding, unless nil, makes the table fit a terminal.
	Folding *Folding

	pending [][]string
	widths  []int
}

// Row adds a row, in which an empty cell shows as a dash.
func (t *Table) Row(cells ...string) {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		shown[i] = cmp.Or(Printable(cell), emptyCell)
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		t.widths[i] = max(t.widths[i], uniseg.StringWidth(shown[i]))
	}
	t.pending = append(t.pending, shown)
}

// Blank adds an empty line, across which the columns go on.
func (t *Table) Blank() { t.pending = append(t.pending, []string{""}) }

// Flush prints the rows added since the last flush. Later rows keep these
// columns, unless they need wider ones.
func (t *Table) Flush() error {
	out := bufio.NewWriter(t.Out)
	lines, widths := t.pending, t.widths
	if t.Folding != nil {
		lines, widths = t.Folding.fold(lines, widths)
	}
	for _, cells := range lines {
		last := len(cells) - 1
		for i, cell := range cells[:last] {
			fmt.Fprint(out, cell, strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+gap))
		}
		fmt.Fprintln(out, cells[last])
	}
	t.pending = nil
	return out.Flush()
}

// PrintFields prints names and values, a pair a line, but none whose value is empty.
// One without a name goes on from the line above.
func PrintFields(w io.Writer, fields [][2]string) error {
	t := Table{Out: w}
	for _, field := range fields {
		switch {
		case field[1] == "":
		case field[0] == "":
			t.Row(" ", field[1])
		default:
			t.Row(field[0]+":", field[1])
		}
	}
	return t.Flush()
}
