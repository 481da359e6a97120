package linkcmd

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/link/shorturl"
)

// alignedRows is how many rows are held back to be aligned with each other.
const alignedRows = 1000

func newList(env console.Env) *cobra.Command {
	var query client.Query
	cmd := &cobra.Command{
		Use:        "list",
		Aliases:    []string{"ls"},
		SuggestFor: []string{"search", "find"},
		Short:      "List links, newest first",
		Example: `  ringlet link list
  ringlet link list --search 'annual report' --limit 10
  ringlet link list --state expired --created-from 30d
  ringlet link list --tag spring --all --json`,
		Args: flags.Takes(),
	}
	f := cmd.Flags()
	f.Var(flags.Text(&query.Tag), "tag", "only links with this `TAG`")
	f.Var(flags.Text(&query.Ref), "ref", "only links with this `ID` as their ref")
	f.Var(flags.Text(&query.Search), "search",
		"only links that this `TEXT` names, or whose title, alias, tags, host or path have words that start so")
	f.Var(flags.Text(&query.Domain), "domain", "only links on this `DOMAIN`")
	flags.Choice(cmd, &query.State, "state", "only links in this `STATE`", wire.StateActive, wire.StateScheduled, wire.StateExpired,
		wire.StateFallback, wire.StateDisabled, wire.StateBlocked, wire.StateDomainRemoved, wire.StateUsedUp)
	f.Var(flags.Moment(&query.CreatedFrom, env.Now), "created-from",
		"only links made since this `TIME`: a date, a time with its zone, or how long ago, such as 7d")
	f.Var(flags.Moment(&query.CreatedTo, env.Now), "created-to", "only links made before this `TIME`; a date counts in full")
	// RINGLET_DOMAIN says where new links go, and must not hide the others.
	flags.TypedOnly(f, "domain")
	f.Var(flags.OptionalSwitch(&query.Clicked), "clicked", "with --tag: only links that a person has opened, or has not: `true|false`")
	listing := remote.ListFlags(f, "links")
	f.BoolVar(&query.Partial, "partial", false, "while a region does not answer, show the links that the server's region has")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if query.Clicked != nil && query.Tag == "" {
			return flags.Usagef("--clicked needs --tag")
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		paging := listing.Paging()
		query.Limit, query.Total, query.Cursor = paging.Limit, paging.Total, paging.Cursor
		s.TellVariables("Filtered by", "tag", "ref", "search", "state", "created-from", "created-to", "clicked")
		if query.CreatedFrom != "" || query.CreatedTo != "" {
			query.Zone = console.LocalZone(env.Getenv, "/etc")
		}
		incomplete := func(page *wire.LinkPage) bool { return page.Incomplete }
		pages := remote.WarnOnce(s, s.API.Pages(ctx, query), incomplete, "A region does not answer, so links made there may be missing.")
		if s.JSON {
			return remote.PrintPages(s, pages, "links", listing.All)
		}
		return printTable(ctx, s, query, pages)
	})
}

func printTable(ctx context.Context, s remote.Session, query client.Query, pages iter.Seq2[*wire.LinkPage, error]) error {
	table := linkTable{Table: console.Table{Out: s.Stdout}, showClicks: query.Clicked != nil}
	// An operator's search for a short URL finds the link in any workspace.
	_, table.showWorkspace = shorturl.Parse(query.Search)
	next, err := table.addPages(ctx, s.API, pages)
	// The rows before a failure are still of use.
	err = cmp.Or(err, table.Flush())
	for _, l := range table.unlisted {
		if l.Deleted {
			s.Tell(`%s was deleted from the workspace %s; "ringlet link restore" brings it back.`, l.ShortURL, l.Workspace)
		} else {
			s.Tell("%s is in the workspace %s.", l.ShortURL, l.Workspace)
		}
	}
	switch {
	case err != nil:
		return err
	case next != nil:
		s.TellMore(*next)
	case table.rows == 0:
		tellNoLinks(ctx, s, query)
	}
	return nil
}

func tellNoLinks(ctx context.Context, s remote.Session, query client.Query) {
	filtered := query != client.Query{Limit: query.Limit, Total: query.Total}
	elsewhere := s.Elsewhere(ctx)
	switch {
	case filtered && elsewhere != "":
		s.Tell("No links match %s.", elsewhere)
	case filtered:
		s.Tell("No links match.")
	case elsewhere != "":
		s.Tell("No links yet %s.", elsewhere)
	default:
		s.Tell(`No links yet. Make one with "ringlet link create URL".`)
	}
}

// linkTable prints links, one a line, under a heading if there are any.
type linkTable struct {
	console.Table
	rows          int
	showWorkspace bool
	// showClicks makes it a list of recipients, with their refs and the times of their clicks.
	showClicks bool
	unlisted   []wire.UnlistedLink
	// defaultDomain is the one whose links are shown by their code alone. It is read for the first link that names a domain.
	defaultDomain string
}

// addPages adds every link, and returns the cursor of the page after the last.
func (t *linkTable) addPages(ctx context.Context, api *client.Client, pages iter.Seq2[*wire.LinkPage, error]) (next *string, _ error) {
	for page, err := range pages {
		if err != nil {
			return nil, err
		}
		next = page.Next
		t.unlisted = append(t.unlisted, page.Unlisted...)
		for _, link := range page.Links {
			if err := t.add(ctx, api, link); err != nil {
				return nil, err
			}
		}
	}
	return next, nil
}

func (t *linkTable) add(ctx context.Context, api *client.Client, l *wire.Link) error {
	if t.defaultDomain == "" && l.Domain != "" {
		list, err := api.ListDomains(ctx)
		if err != nil {
			return err
		}
		t.defaultDomain = list.Domains[0].Name
	}
	if t.rows == 0 {
		t.row("CODE", "WORKSPACE", t.headings()...)
	}
	target := client.Target{Code: l.Code}
	if l.Domain != t.defaultDomain {
		target.Domain = l.Domain
	}
	t.row(remote.Label(target), l.Workspace, t.cells(l)...)
	t.rows++
	if t.rows%alignedRows == 0 {
		return t.Flush()
	}
	return nil
}

func (t *linkTable) headings() []string {
	if t.showClicks {
		return []string{"REF", "CLICKS", "FIRST CLICK", "LAST CLICK", "DESTINATION"}
	}
	return []string{"STATUS", "CLICKS", "CREATED", "EXPIRES", "TITLE", "DESTINATION"}
}

func (t *linkTable) cells(l *wire.Link) []string {
	clicks := console.Commas(valueOf(l.Clicks))
	if t.showClicks {
		return []string{l.Ref, clicks, clickTime(l.FirstClickAt), clickTime(l.LastClickAt), l.LongURL}
	}
	created, expires := console.FormatTime(l.CreatedAt, time.DateOnly), console.FormatTime(valueOf(l.ExpiresAt), time.DateOnly)
	return []string{string(l.State), clicks, created, expires, console.Clip(l.Title, console.TitleWidth), destinationCell(l)}
}

// destinationCell follows a link's destination with what may keep a visitor from it.
func destinationCell(l *wire.Link) string {
	var notes []string
	if n := len(l.Rules.Value); n > 0 {
		notes = append(notes, console.Count(n, "rule"))
	}
	if n := len(l.Split.Value); n > 0 {
		notes = append(notes, "split in "+console.Commas(n))
	}
	if n := len(l.BlockedURLs); n > 0 {
		notes = append(notes, console.Commas(n)+" blocked")
	}
	if l.HasPassword {
		notes = append(notes, "password")
	}
	if l.MaxClicks.Value != 0 {
		notes = append(notes, limitText(l.MaxClicks.Value, l.ClicksUsed))
	}
	if len(notes) == 0 {
		return l.LongURL
	}
	return l.LongURL + " (" + strings.Join(notes, ", ") + ")"
}

func (t *linkTable) row(code, workspace string, rest ...string) {
	first := []string{code}
	if t.showWorkspace {
		first = append(first, workspace)
	}
	t.Row(slices.Concat(first, rest)...)
}
