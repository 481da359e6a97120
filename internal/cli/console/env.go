// Package console writes for a person or a pipe: safe text, tables, JSON and progress.
package console

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"
)

// Env is what a command takes from its process.
type Env struct {
	// Stdout gets results, and Stderr everything else.
	Stdout, Stderr io.Writer
	// Keyboard is standard input if a person types at it, and otherwise nil.
	Keyboard io.Reader
	// Getenv reads RINGLET_* variables and those that locate the user's folders.
	Getenv func(string) string
	// IsTerminal reports whether a person sees what is written to Stdout or Stderr.
	IsTerminal func(io.Writer) bool
	// Now is the wall clock, also of the node that serve starts.
	Now func() time.Time
	// Version is the binary's. The root command sets it.
	Version string
}

// Tell prints a [Printable] line that is not a result.
func (e Env) Tell(format string, args ...any) {
	fmt.Fprintln(e.Stderr, Printable(fmt.Sprintf(format, args...)))
}

const defaultColumns = 80

// CanRedraw reports whether w is a terminal that follows escape sequences.
func (e Env) CanRedraw(w io.Writer) bool { return e.IsTerminal(w) && e.Getenv("TERM") != "dumb" }

// Width returns how many columns a line on w may fill: the terminal's, else $COLUMNS, else 80.
func (e Env) Width(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if n, _, err := term.GetSize(int(file.Fd())); err == nil && n > 0 {
			return n
		}
	}
	if n, err := strconv.Atoi(e.Getenv("COLUMNS")); err == nil && n > 0 {
		return n
	}
	return defaultColumns
}

// Wrap breaks text between words, so that it fits a terminal after an indent. For a pipe, it stays one line.
func (e Env) Wrap(w io.Writer, text string, indent int) []string {
	if !e.IsTerminal(w) {
		return []string{text}
	}
	return wrap(strings.Fields(text), " ", e.Width(w)-indent)
}

// LocalZone returns the IANA name of this machine's time zone, which Go knows
// only as "Local". It is UTC where neither TZ nor the folder etc names one.
func LocalZone(getenv func(string) string, etc string) string {
	name := strings.TrimPrefix(getenv("TZ"), ":")
	if name == "" {
		name = filepath.Join(etc, "localtime")
	}
	if filepath.IsAbs(name) {
		if target, err := os.Readlink(name); err == nil && !strings.Contains(name, "zoneinfo/") {
			name = target
		}
		_, name, _ = strings.Cut(name, "zoneinfo/")
		if name == "" {
			text, _ := os.ReadFile(filepath.Join(etc, "timezone")) // Debian's, for a localtime that is a copy
			name = strings.TrimSpace(string(text))
		}
	}
	name = strings.TrimPrefix(name, "posix/")
	if _, err := time.LoadLocation(name); err != nil || name == "" || name == "Local" {
		return "UTC"
	}
	return name
}
