package linkcmd

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
)

func newGet(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "get CODE",
		Aliases:    []string{"show"},
		SuggestFor: []string{"info"},
		Short:      "Show a link",
		Long:       "Show a link, given its code or its short URL. An operator gets it from whichever workspace has it.",
		Example: `  ringlet link get sale
  ringlet link get https://short.example/sale --json`,
	}
	name := remote.LinkArgument(cmd)
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		l, err := getLink(ctx, s, name)
		if err != nil {
			return err
		}
		return s.PrintDetails(details(l, allSettings(wordings)))
	})
}

// getLink reads a link, from whichever workspace has it.
func getLink(ctx context.Context, s remote.Session, name *remote.LinkName) (l *wire.Link, err error) {
	target, err := name.Read(ctx, &s, func(target client.Target) (err error) {
		l, err = s.API.GetLink(ctx, target)
		return err
	})
	return l, explainDeleted(s, target, err)
}

// printChanged shows a link that has just been changed, as far as the key may read it.
func printChanged(s remote.Session, target client.Target, l *wire.Link) error {
	if l.CreatedAt.IsZero() && !s.JSON {
		s.Tell("Changed %s. This key may not read links, so the result is not shown.", remote.Label(target))
		return nil
	}
	return s.PrintDetails(details(l, allSettings(wordings)))
}

// details returns the labels and values that describe a link.
func details(l *wire.Link, settings []setting) [][2]string {
	clicks := console.Commas(valueOf(l.Clicks))
	if l.ImportedClicks > 0 {
		clicks += ", and " + console.Commas(l.ImportedClicks) + " imported"
	}
	var changed string
	if l.UpdatedAt != nil && !l.UpdatedAt.Equal(l.CreatedAt) {
		changed = whenAndWho(*l.UpdatedAt, l.UpdatedBy)
	}
	fields := [][2]string{
		{"Short URL", l.ShortURL},
		{"Destination", ownDestination(l)},
		{"Title", l.Title},
		{"Tags", strings.Join(l.Tags, ", ")},
		{"Ref", l.Ref},
		{"Workspace", l.Workspace},
		{"Status", string(l.State)},
		{"Clicks", clicks},
		{"First click", clickTime(l.FirstClickAt)},
		{"Last click", clickTime(l.LastClickAt)},
		{"Redirect", strconv.Itoa(l.Redirect)},
		{"Created", whenAndWho(l.CreatedAt, l.CreatedBy)},
		{"Changed", changed},
		{"Expires", console.FormatTime(valueOf(l.ExpiresAt), time.RFC3339)},
	}
	for _, s := range settings {
		fields = appendLines(fields, s.label, s.show(l))
	}
	return fields
}

// appendLines adds a field of several lines, of which only the first has the label.
func appendLines(fields [][2]string, label string, lines []string) [][2]string {
	for _, line := range lines {
		fields = append(fields, [2]string{label, line})
		label = ""
	}
	return fields
}

// clickTime is empty for a link that nobody has clicked.
func clickTime(at *time.Time) string {
	if at == nil {
		return ""
	}
	return console.FormatTime(*at, time.RFC3339)
}

// whenAndWho writes a time, and the actor if one was recorded.
func whenAndWho(at time.Time, actor *wire.Actor) string {
	text := console.FormatTime(at, time.RFC3339)
	if actor != nil {
		text += " by " + console.FormatActor(actor)
	}
	return text
}
