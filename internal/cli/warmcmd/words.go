package warmcmd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
)

// printWarming prints the session's latest answer.
func printWarming(s remote.Session, w *wire.Warming) error {
	if s.JSON {
		return s.PrintResponse()
	}
	if w.Order == nil {
		_, err := fmt.Fprintf(s.Stdout, "The tag %q is not being kept in the edges.\n", w.Tag)
		return err
	}
	t := s.NewTable()
	if len(w.Edges) > 0 {
		t.Row("EDGE", "LINKS", "STATE")
	}
	for _, e := range w.Edges {
		state := string(e.State)
		if e.Silent {
			state = "silent"
		}
		t.Row(e.Name, console.Commas(e.Loaded), state)
	}
	if err := t.Flush(); err != nil {
		return err
	}
	s.Tell("The order for the tag %q stands until %s UTC.", w.Tag, console.FormatTime(w.Order.ExpiresAt, time.DateTime))
	return nil
}

// progress tells of the slowest edge, of which there must be one.
func progress(w *wire.Warming) string {
	var slowest *wire.WarmEdge
	finished := 0
	for _, e := range w.Edges {
		switch {
		case e.Silent:
		case !e.Busy():
			finished++
		case slowest == nil || e.Loaded < slowest.Loaded:
			slowest = e
		}
	}
	text := fmt.Sprintf("%d of %s finished; %s has %s",
		finished, console.Count(len(w.Edges), "edge"), slowest.Name, console.Count(slowest.Loaded, "link"))
	if slowest.State == wire.WarmRetrying {
		text += ", and is trying again (its log says why)"
	}
	return text
}

// failure returns nil if every edge holds all the links, and otherwise why not.
func failure(w *wire.Warming) error {
	if w.Order == nil {
		return errors.New("the order was cancelled, or has run out")
	}
	if len(w.Edges) == 0 {
		return errors.New("no edge is connected to this server; one that connects while the order stands will load the links")
	}
	var problems []string
	for _, e := range w.Edges {
		switch {
		case e.Silent:
			problems = append(problems, fmt.Sprintf("the edge %s is silent, and will load the links when it is back", e.Name))
		case e.State == wire.WarmFull:
			problems = append(problems, fmt.Sprintf(
				"the edge %s has room for only the newest %s, and asks the server for the others (raise its --cache-size, or cancel another order)",
				e.Name, console.Count(e.Loaded, "link")))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems, "; "))
}
