// Package tagcmd has the commands below "ringlet tag".
package tagcmd

import (
	"context"
	"iter"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

// Tag returns the command "ringlet tag".
func Tag(env console.Env) *cobra.Command {
	return flags.Group(&cobra.Command{
		Use:     "tag",
		Aliases: []string{"tags", "campaign", "campaigns"},
		Short:   "Find campaigns, which are the tags of links, and see who clicked",
		Example: `  ringlet tag list --search spring`,
	},
		newList(env),
		newClicks(env),
	)
}

func newList(env console.Env) *cobra.Command {
	var query client.TagQuery
	cmd := &cobra.Command{
		Use:        "list",
		Aliases:    []string{"ls"},
		SuggestFor: []string{"search", "find"},
		Short:      "List tags with their links and clicks, last used first",
		Example: `  ringlet tag list
  ringlet tag list --search spring
  ringlet tag list --all --json`,
		Args: flags.Takes(),
	}
	f := cmd.Flags()
	f.Var(flags.Text(&query.Search), "search", "only tags that contain each word of this `TEXT`, whatever the case and accents")
	listing := remote.ListFlags(f, "tags")
	f.BoolVar(&query.Partial, "partial", false, "while a region does not answer, show the tags that the server's region has")

	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		query.Paging = listing.Paging()
		s.TellVariables("Filtered by", "search")
		incomplete := func(page *wire.Tags) bool { return page.Incomplete }
		pages := remote.WarnOnce(s, s.API.TagPages(ctx, query), incomplete, "A region does not answer, so tags used there may be missing.")
		if s.JSON {
			return remote.PrintPages(s, pages, "tags", listing.All)
		}
		rows, next, err := printTable(s, pages)
		switch {
		case err != nil:
			return err
		case next != nil:
			s.TellMore(*next)
		case rows > 0:
		case query.Search != "" || query.Cursor != "":
			s.Tell("No tags match.")
		default:
			s.Tell(`No tags yet. Give a link one with "ringlet link create URL --tag NAME".`)
		}
		return nil
	})
}

// printTable prints each page as it comes, under one heading. next is the cursor of the page after the last.
func printTable(s remote.Session, pages iter.Seq2[*wire.Tags, error]) (rows int, next *string, _ error) {
	t := s.NewTable("LAST USED")
	for page, err := range pages {
		if err != nil {
			return rows, nil, err
		}
		for _, tag := range page.Tags {
			if rows == 0 {
				t.Row("TAG", "LINKS", "CLICKS", "CLICKED", "RATE", "LAST USED")
			}
			rate := console.Percent(float64(tag.ClickedLinks) / float64(max(tag.Links, 1)))
			t.Row(tag.Name, console.Commas(tag.Links), console.Commas(tag.Clicks), console.Commas(tag.ClickedLinks), rate,
				console.FormatTime(tag.LastUsedAt, time.DateOnly))
			rows++
		}
		next = page.Next
		if err := t.Flush(); err != nil {
			return rows, nil, err
		}
	}
	return rows, next, nil
}
