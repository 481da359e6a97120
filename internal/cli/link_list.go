package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/internal/client"
)

const defaultListLimit = 50

type listing struct {
	query client.Query
	all   bool
}

func newLinkList(env Env) *cobra.Command {
	l := &listing{query: client.Query{Limit: defaultListLimit}}
	cmd := &cobra.Command{
		Use:        "list",
		SuggestFor: []string{"ls", "search", "find"},
		Short:      "List links, newest first",
		Example: `  ringlet link list
  ringlet link list --search example.com --limit 10
  ringlet link list --tag spring --all --json`,
		Args: takes(),
	}
	f := cmd.Flags()
	f.Var(textValue(&l.query.Tag), "tag", "only links with this `TAG`")
	f.Var(textValue(&l.query.Ref), "ref", "only links with this `ID` as their ref")
	f.Var(textValue(&l.query.Search), "search", "only links whose code, ref, tag, destination, destination's host or title words match this `TEXT`")
	f.Var(parsed(&l.query.Limit, fmt.Sprint(defaultListLimit), between(1, client.MaxPageSize)), "limit",
		"show at most `N` links, up to 1000; with --all, fetch N at a time")
	f.Var(textValue(&l.query.Cursor), "cursor", "go on from the `CURSOR` at which an earlier list stopped")
	f.BoolVar(&l.all, "all", false, "show every link, however many")

	return clientCommand(env, cmd, func(ctx context.Context, s session) error {
		if l.all && !f.Changed("limit") {
			l.query.Limit = client.MaxPageSize
		}
		if unseen := filterVariables(f); unseen != "" {
			fmt.Fprintf(s.Stderr, "Filtered by %s.\n", unseen)
		}
		switch {
		case !s.asJSON:
			return l.printTable(ctx, s)
		case l.all:
			return l.printJoinedJSON(ctx, s)
		}
		reply, err := s.api.ListLinks(ctx, l.query)
		if err != nil {
			return err
		}
		return printJSON(s.Stdout, reply.JSON)
	})
}

// filterVariables names the variables that narrow the list. They are shared
// with link create, and would otherwise hide links without a word.
func filterVariables(flags *pflag.FlagSet) string {
	var set []string
	for _, name := range []string{"tag", "ref", "search"} {
		if f := flags.Lookup(name); origin(f) == variable(name) {
			set = append(set, fmt.Sprintf("%s=%q", origin(f), f.Value))
		}
	}
	return strings.Join(set, " and ")
}

// pages yields pages until the list ends or, without --all, the limit is met.
// One page is not enough for that, as the server may cut it short.
func (l *listing) pages(ctx context.Context, api *client.Client) iter.Seq2[client.Reply[client.Page], error] {
	return func(yield func(client.Reply[client.Page], error) bool) {
		for q := l.query; q.Limit > 0; {
			reply, err := api.ListLinks(ctx, q)
			next := reply.Value.Next
			if next != "" && next == q.Cursor {
				err = errors.New("the server's list does not advance: it returned the cursor that it was given")
			}
			if !yield(reply, err) || err != nil || next == "" {
				return
			}
			q.Cursor = next
			if !l.all {
				q.Limit -= len(reply.Value.Links)
			}
		}
	}
}

func (l *listing) printTable(ctx context.Context, s session) error {
	table := newLinkTable(s.Stdout, s.Now())
	var next string
	for reply, err := range l.pages(ctx, s.api) {
		if err != nil {
			_ = table.flush() // the rows so far are still of use, and err matters more
			return err
		}
		if err := table.add(reply.Value.Links); err != nil {
			return err
		}
		next = reply.Value.Next
	}
	if err := table.flush(); err != nil {
		return err
	}
	switch {
	case next != "":
		fmt.Fprintf(s.Stderr, "There may be more: add --all, or go on with --cursor %s\n", printable(next))
	case table.rows == 0 && l.query == client.Query{Limit: l.query.Limit}:
		fmt.Fprintln(s.Stderr, `No links yet. Make one with "ringlet link create URL".`)
	case table.rows == 0:
		fmt.Fprintln(s.Stderr, "No links match.")
	}
	return nil
}

// printJoinedJSON prints all pages as one, each link as the server sent it. It
// holds a page at a time, and a failure leaves the document visibly unfinished.
func (l *listing) printJoinedJSON(ctx context.Context, s session) error {
	out := bufio.NewWriter(s.Stdout)
	fmt.Fprint(out, `{"links":[`)
	separator := ""
	for reply, err := range l.pages(ctx, s.api) {
		if err != nil {
			return err
		}
		var page struct{ Links []json.RawMessage }
		if err := json.Unmarshal(reply.JSON, &page); err != nil {
			return fmt.Errorf("read the list: %w", err)
		}
		for _, raw := range page.Links {
			fmt.Fprintf(out, "%s%s", separator, raw)
			separator = ","
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, `],"next":null}`)
	return out.Flush()
}
