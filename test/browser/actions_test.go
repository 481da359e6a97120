package browser

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"ringlet/test/rig"
)

// What a person does in a tab, with real mouse and keyboard events, and what they then see.

// open goes to a URL, or to a path of the tab's server.
func (p *tab) open(target string) {
	p.t.Helper()
	if strings.HasPrefix(target, "/") {
		target = p.origin + target
	}
	// The mark tells the old page from the new one.
	read[bool](p, `() => window.stale = true`)
	rig.Check(p.t, p.page.Timeout(rig.Patience).Navigate(target))
	p.until(`() => window.stale ? "the old page is still there" : probe.busy()`)
}

func (p *tab) signIn(key string) {
	p.t.Helper()
	p.fill("API key", key)
	p.press(input.Enter)
	p.until(`() => document.querySelector(".app") ? probe.busy() : "not signed in"`)
}

// until waits for a function to find nothing wrong.
func (p *tab) until(check string, args ...any) {
	p.t.Helper()
	rig.Eventually(p.t, func() error {
		wrong, err := value[string](p, check, args...)
		if err == nil && wrong != "" {
			return errors.New(wrong)
		}
		return err
	})
}

func (p *tab) awaitIdle() {
	p.t.Helper()
	p.until(`() => probe.busy()`)
}

func (p *tab) click(name string) {
	p.t.Helper()
	p.awaitIdle()
	p.clickNow(name)
}

func (p *tab) clickNow(name string) {
	p.t.Helper()
	at := read[proto.Point](p, `name => probe.aim(name)`, name)
	for _, kind := range []proto.InputDispatchMouseEventType{"mousePressed", "mouseReleased"} {
		p.send(proto.InputDispatchMouseEvent{Type: kind, X: at.X, Y: at.Y, Button: "left", ClickCount: 1})
	}
}

func (p *tab) fill(label, text string) {
	p.t.Helper()
	p.awaitIdle()
	read[bool](p, `label => (probe.field(label).focus(), probe.field(label).select(), true)`, label)
	p.send(proto.InputInsertText{Text: text})
}

// within looks for controls only in the group with a legend, such as "Rule 2", while act runs.
func (p *tab) within(legend string, act func()) {
	p.t.Helper()
	read[string](p, `legend => probe.group = legend`, legend)
	act()
	read[string](p, `() => probe.group = ""`)
}

// pick sets a value without typing, as for a list or a date, whose pop-ups are the browser's own.
func (p *tab) pick(label, choice string) {
	p.t.Helper()
	p.awaitIdle()
	read[bool](p, `(label, choice) => {
		const control = probe.field(label);
		control.value = control.options ? [...control.options].find((option) => option.text === choice).value : choice;
		return ["input", "change"].every((type) => control.dispatchEvent(new Event(type, {bubbles: true})));
	}`, label, choice)
}

func (p *tab) press(keys ...input.Key) {
	p.t.Helper()
	rig.Check(p.t, p.page.Keyboard.Type(keys...))
}

func (p *tab) upload(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), name)
	rig.Check(p.t, os.WriteFile(path, []byte(content), 0o600))
	p.awaitIdle()
	control, err := p.page.Timeout(rig.Patience).Element("input[type=file]")
	rig.Check(p.t, err)
	rig.Check(p.t, control.SetFiles([]string{path}))
}

func (p *tab) downloaded(name string) string {
	p.t.Helper()
	var content []byte
	rig.Eventually(p.t, func() (err error) {
		// The file exists, empty, before the download is moved into it.
		content, err = os.ReadFile(filepath.Join(p.downloads, name))
		if err == nil && len(content) == 0 {
			return errors.New(name + " is empty")
		}
		return err
	})
	return string(content)
}

// pasted pastes into a field, and returns what arrived.
func (p *tab) pasted(label string) string {
	p.t.Helper()
	read[bool](p, `label => (probe.field(label).focus(), probe.field(label).select(), true)`, label)
	p.send(proto.InputDispatchKeyEvent{Type: "keyDown", Commands: []string{"paste"}})
	return p.entered(label)
}

// entered returns what a field holds.
func (p *tab) entered(label string) string {
	p.t.Helper()
	return read[string](p, `label => probe.field(label).value`, label)
}

// back presses the browser's Back button.
func (p *tab) back() {
	p.t.Helper()
	read[bool](p, `() => (history.back(), true)`)
}

// comeBack returns to the window from another, at which a page refreshes.
func (p *tab) comeBack() {
	p.t.Helper()
	read[bool](p, `() => dispatchEvent(new Event("focus"))`)
}

func (p *tab) sees(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until(`text => probe.says(text) ? "" : "the page does not say: " + text`, text)
	}
}

// reads waits until a function of the probe gives exactly want.
func (p *tab) reads(function, name, want string) {
	p.t.Helper()
	p.until(`(f, name, want) => probe[f](name) === want ? "" : name + " reads " + probe[f](name) + ", want " + want`, function, name, want)
}

// rows waits until a table has n rows, and returns them with " | " between cells.
func (p *tab) rows(caption string, n int) (rows []string) {
	p.t.Helper()
	p.awaitIdle()
	rig.Eventually(p.t, func() error {
		rows = read[[]string](p, `caption => probe.rows(caption)`, caption)
		if len(rows) != n {
			return fmt.Errorf("%s has %d rows, want %d: %.300q", caption, len(rows), n, rows)
		}
		return nil
	})
	return rows
}

func (p *tab) lacks(names ...string) {
	p.t.Helper()
	p.awaitIdle()
	for _, offered := range read[[]string](p, `() => probe.controls().map(probe.words)`) {
		if slices.Contains(names, offered) {
			p.t.Errorf("the page offers %q", offered)
		}
	}
}

func (p *tab) hasFocus(name string) {
	p.t.Helper()
	p.until(`name => {
		const focused = probe.words(document.activeElement.labels?.[0] ?? document.activeElement);
		return focused === name ? "" : "the focus is on " + focused + ", want " + name;
	}`, name)
}
