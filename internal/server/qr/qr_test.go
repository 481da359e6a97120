package qr_test

import (
	"image"
	"image/color"
	"strings"
	"testing"

	"ringlet/internal/server/qr"
	"ringlet/internal/server/qr/qrtest"
)

func encode(t *testing.T, text string) qr.Code {
	t.Helper()
	code, err := qr.Encode(text)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func picture(t *testing.T, code qr.Code, size int) image.Image {
	t.Helper()
	file, err := code.PNG(t.Context(), size)
	if err != nil {
		t.Fatal(err)
	}
	return qrtest.PNG(t, string(file))
}

func TestEveryFormScans(t *testing.T) {
	for _, url := range []string{
		"https://s.test/a",
		"http://127.0.0.1:8080/q6evtP8nZ",
		"https://short.test/docs/caf%C3%A9",
		"https://short.test/" + strings.Repeat("%C3%A9", 125), // the longest code
	} {
		code := encode(t, url)
		qrtest.Holds(t, picture(t, code, qr.DefaultSize), url)
		qrtest.Holds(t, qrtest.SVG(t, string(code.SVG(qr.DefaultSize))), url)
		qrtest.Holds(t, qrtest.Terminal(t, code.Text(true), qrtest.Dark()), url)
		qrtest.Holds(t, qrtest.Terminal(t, code.Text(true), qrtest.Light()), url)
		qrtest.Holds(t, qrtest.Terminal(t, code.Text(false), qrtest.Dark()), url)
	}
}

func TestPNGHasWholeModulesAndAQuietZone(t *testing.T) {
	const modules, quiet = 25, 4
	code := encode(t, "https://s.test/a")
	for _, size := range []int{qr.MinSize, 100, 333, qr.DefaultSize} {
		p := picture(t, code, size)
		var inked image.Rectangle
		dark := func(x, y int) bool { return color.GrayModel.Convert(p.At(x, y)) == color.Gray{} }
		for y := range size {
			for x := range size {
				if dark(x, y) {
					inked = inked.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		scale := size / (modules + 2*quiet)
		if p.Bounds() != image.Rect(0, 0, size, size) || inked.Dx() != modules*scale || !inked.In(p.Bounds().Inset(quiet*scale)) {
			t.Fatalf("size %d: the code covers %v of %v", size, inked, p.Bounds())
		}
		for y := range inked.Dy() {
			for x := range inked.Dx() {
				if dark(inked.Min.X+x, inked.Min.Y+y) != dark(inked.Min.X+x/scale*scale, inked.Min.Y+y/scale*scale) {
					t.Fatalf("size %d: the module at %d,%d is not of one colour", size, x, y)
				}
			}
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	if _, err := encode(t, strings.Repeat("a", 500)).PNG(t.Context(), qr.MinSize); err == nil || !strings.Contains(err.Error(), "needs 93") {
		t.Errorf("a small picture: %v", err)
	}
	if _, err := qr.Encode(strings.Repeat("a", 5000)); err == nil {
		t.Error("5,000 bytes were encoded")
	}
}
