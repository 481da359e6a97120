// Package qr draws text as a QR code: as PNG, as SVG, or in a terminal.
package qr

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	"github.com/boombuler/barcode"
	encoder "github.com/boombuler/barcode/qr"

	"ringlet/internal/concurrency/admission"
)

// The width of a picture, in pixels. The upper bound keeps a PNG cheap to make; print wants SVG.
const (
	MinSize     = 64
	DefaultSize = 512
	MaxSize     = 2048
)

// quietZone is the light margin that the standard asks for, in modules.
const quietZone = 4

// Code is a square of dark and light modules, with its quiet zone.
type Code struct{ symbol barcode.Barcode }

// Encode returns the smallest code that holds text and survives the loss of 15% of itself.
func Encode(text string) (Code, error) {
	symbol, err := encoder.Encode(text, encoder.M, encoder.Unicode)
	if err != nil {
		return Code{}, fmt.Errorf("make a QR code of %d bytes: %w", len(text), err)
	}
	return Code{symbol}, nil
}

// Columns returns the width in modules, which is also that of [Code.Text].
func (c Code) Columns() int { return c.symbol.Bounds().Dx() + 2*quietZone }

// dark reports whether a module is dark. All outside the code are light.
func (c Code) dark(x, y int) bool {
	if end := c.Columns() - quietZone; x < quietZone || y < quietZone || x >= end || y >= end {
		return false
	}
	return color.GrayModel.Convert(c.symbol.At(x-quietZone, y-quietZone)) == color.Gray{}
}

// PNG returns a black and white picture, size pixels square. Each module is a
// whole number of pixels, and what is left over widens the margin. It fails
// only if size is too small for the code.
func (c Code) PNG(ctx context.Context, size int) ([]byte, error) {
	side := c.Columns()
	scale := size / side
	if scale < 1 {
		return nil, fmt.Errorf("%d pixels cannot hold this QR code; it needs %d, and scans better from %d", size, side, 4*side)
	}
	const black = 1
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{color.White, color.Black})
	margin := (size - side*scale) / 2
	for _, r := range c.runs() {
		line := bytes.Repeat([]byte{black}, r.length*scale)
		for row := range scale {
			copy(picture.Pix[picture.PixOffset(margin+r.x*scale, margin+r.y*scale+row):], line)
		}
	}
	var out bytes.Buffer
	err := png.Encode(&out, yielding{picture, ctx})
	return out.Bytes(), err
}

// yielding has the encoder, which takes up to 50 ms, offer the processor before each row.
type yielding struct {
	*image.Paletted
	ctx context.Context
}

func (p yielding) ColorIndexAt(x, y int) uint8 {
	if x == 0 {
		admission.Yield(p.ctx)
	}
	return p.Paletted.ColorIndexAt(x, y)
}

// SVG returns a drawing that is shown size pixels square, and scales to any other.
func (c Code) SVG(size int) []byte {
	const head = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" ` +
		`shape-rendering="crispEdges"><rect width="%[2]d" height="%[2]d" fill="#fff"/><path fill="#000" d="`
	out := fmt.Appendf(nil, head, size, c.Columns())
	for _, r := range c.runs() {
		out = fmt.Appendf(out, "M%d %dh%dv1h-%[3]dz", r.x, r.y, r.length)
	}
	return append(out, "\"/></svg>\n"...)
}

// run is a row of dark modules, from x rightwards.
type run struct{ x, y, length int }

func (c Code) runs() (runs []run) {
	for y := range c.Columns() {
		for x := range c.Columns() {
			if c.dark(x, y) && c.dark(x-1, y) {
				runs[len(runs)-1].length++
			} else if c.dark(x, y) {
				runs = append(runs, run{x, y, 1})
			}
		}
	}
	return runs
}

const (
	// These are from the 256-colour cube: themes repaint the first sixteen.
	whiteOnBlack = "\x1b[38;5;231;48;5;16m"
	resetColours = "\x1b[0m"
)

// halfBlocks has the character for two modules, by whether the upper and the lower are dark.
var halfBlocks = map[[2]bool]rune{{true, true}: ' ', {true, false}: '▄', {false, true}: '▀', {false, false}: '█'}

// Text returns lines of half blocks, two modules to a character, in which the
// ink is the light modules. Coloured text sets its own white and black, and so
// scans on any terminal. Plain text needs a dark one.
func (c Code) Text(coloured bool) string {
	var out strings.Builder
	for y := 0; y < c.Columns(); y += 2 {
		if coloured {
			out.WriteString(whiteOnBlack)
		}
		for x := range c.Columns() {
			out.WriteRune(halfBlocks[[2]bool{c.dark(x, y), c.dark(x, y+1)}])
		}
		if coloured {
			out.WriteString(resetColours)
		}
		out.WriteByte('\n')
	}
	return out.String()
}
