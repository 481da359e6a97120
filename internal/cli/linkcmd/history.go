package linkcmd

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
)

func newHistory(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "history CODE",
		Aliases:    []string{"log"},
		SuggestFor: []string{"changes", "versions"},
		Short:      "Show who changed a link, and how, newest first",
		Long: `Show who changed a link, when, and from what to what, newest first. The link may be a deleted one.

To undo a change, give its ID to "ringlet link restore CODE --change ID".`,
		Example: `  ringlet link history sale
  ringlet link history https://short.example/sale --all --json`,
	}
	listing := remote.ListFlags(cmd.Flags(), "changes")
	name := remote.LinkArgument(cmd)
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		_, err := name.Read(ctx, &s, func(target client.Target) error {
			pages := s.API.HistoryPages(ctx, target, listing.Paging())
			if s.JSON {
				return remote.PrintPages(s, pages, "changes", listing.All)
			}
			return printHistory(s, target, pages)
		})
		return err
	})
}

func printHistory(s remote.Session, target client.Target, pages iter.Seq2[*wire.History, error]) error {
	var next *string
	var shown int
	var undoable bool
	for page, err := range pages {
		if err != nil {
			return err
		}
		var out bytes.Buffer
		for _, change := range page.Changes {
			if shown > 0 {
				out.WriteByte('\n')
			}
			writeChange(&out, change)
			shown++
			undoable = undoable || change.Before != nil && change.Action != wire.LinkMoved
		}
		if _, err := out.WriteTo(s.Stdout); err != nil {
			return err
		}
		next = page.Next
	}
	if undoable {
		s.Tell("To undo a change and all later ones, run: %s", commandLine(s, "restore", target, "--change", "ID"))
	}
	if next != nil {
		s.TellMore(*next)
	}
	return nil
}

// writeChange writes a change's ID, who made it, and the fields that it set or changed.
func writeChange(out *bytes.Buffer, c *wire.Change) {
	fmt.Fprintln(out, "Change", console.Printable(c.ID))
	t := console.Table{Out: out}
	t.Row("  Action:", strings.TrimPrefix(string(c.Action), "link.")+" "+whenAndWho(c.At, c.Actor))
	if c.After != nil {
		addDifferences(&t, c)
	}
	_ = t.Flush() // writes to memory
}

// addDifferences adds the fields that differ. A link that was not there before is compared with the defaults.
func addDifferences(t *console.Table, c *wire.Change) {
	oldFields := contentFields(cmp.Or(c.Before, &wire.Content{Redirect: http.StatusFound}))
	for i, field := range contentFields(c.After) {
		label, old := "  "+field.label+":", oldFields[i].lines
		switch {
		case slices.Equal(old, field.lines):
		case c.Before == nil:
			addLines(t, label, "", field.lines)
		default:
			addLines(t, label, "from  ", old)
			addLines(t, " ", "to    ", field.lines)
		}
	}
	if c.Before != nil && c.Before.HasPassword && c.After.HasPassword && slices.Contains(c.Fields, "password") {
		t.Row("  Password:", "changed")
	}
}

// addLines adds a row for each line. The first has the label and the prefix.
func addLines(t *console.Table, label, prefix string, lines []string) {
	if len(lines) == 0 {
		lines = []string{""}
	}
	for _, line := range lines {
		t.Row(label, prefix+cmp.Or(line, "-"))
		label, prefix = " ", strings.Repeat(" ", len(prefix))
	}
}

type contentField struct {
	label string
	lines []string
}

// contentFields returns the labels and values of all that a change can set, always in the same order.
func contentFields(c *wire.Content) (fields []contentField) {
	disabled := "no"
	if c.Disabled {
		disabled = "yes"
	}
	// Quotes tell one tag with a comma in it from two tags.
	var tags []string
	for _, tag := range c.Tags {
		if strings.ContainsAny(tag, `,"`) {
			tag = strconv.Quote(tag)
		}
		tags = append(tags, tag)
	}
	for _, field := range [][2]string{
		{"Destination", c.LongURL},
		{"Title", c.Title},
		{"Tags", strings.Join(tags, ", ")},
		{"Ref", c.Ref},
		{"Workspace", c.Workspace},
		{"Disabled", disabled},
		{"Redirect", strconv.Itoa(c.Redirect)},
		{"Expires", console.FormatTime(valueOf(c.ExpiresAt), time.RFC3339)},
		{"Imported clicks", console.Commas(c.ImportedClicks)},
	} {
		fields = append(fields, contentField{field[0], []string{field[1]}})
	}
	for _, s := range allSettings(wordings) {
		fields = append(fields, contentField{s.label, s.show(&wire.Link{Settings: c.Settings, HasPassword: c.HasPassword})})
	}
	return fields
}
