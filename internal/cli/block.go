package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/internal/client"
)

// blockBatch hosts of the longest kind still fit in a request's 64 KiB.
const blockBatch = 200

func newBlock(env Env) *cobra.Command {
	return group(&cobra.Command{
		Use:        "block",
		Aliases:    []string{"blocklist"},
		SuggestFor: []string{"ban", "deny", "blacklist", "unblock"},
		Short:      "Refuse and stop links to certain hosts",
		Example: `  ringlet block add phish.example --reason 'reported on 3 March'
  ringlet block list
  ringlet block remove phish.example`,
	},
		newBlockAdd(env),
		newBlockList(env),
		newBlockRemove(env),
	)
}

// hostArguments makes cmd take hosts, as arguments or with commas between
// them. The result is filled in before cmd runs.
func hostArguments(cmd *cobra.Command) *[]string {
	hosts := new([]string)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		seen := map[string]bool{}
		for _, arg := range args {
			if _, err := parseText(arg); err != nil {
				return usagef("bad host %q: %w", arg, err)
			}
			listed := []string{arg}
			// A URL goes to the server whole, which refuses to block a host for one of its pages.
			if !strings.Contains(arg, "/") {
				listed = strings.Split(arg, ",")
			}
			for _, host := range listed {
				if host = strings.TrimSpace(host); host != "" && !seen[host] {
					seen[host], *hosts = true, append(*hosts, host)
				}
			}
		}
		if len(*hosts) == 0 {
			return usagef("missing a host, such as phish.example")
		}
		return nil
	}
	return hosts
}

func newBlockAdd(env Env) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "add HOST...",
		Aliases: []string{"create"},
		Short:   "Block destination hosts",
		Long: `Block hosts, with their subdomains, in every workspace.

New links to them are refused, and existing ones answer 410 Gone within 2 seconds.`,
		Example: `  ringlet block add phish.example malware.example --reason 'reported on 3 March'
  xargs ringlet block add < hosts.txt`,
	}
	hosts := hostArguments(cmd)
	cmd.Flags().Var(textValue(&reason), "reason", "`TEXT` that says why, for the list")
	return clientCommand(env, cmd, func(ctx context.Context, s session) error {
		var blocked struct {
			Hosts []json.RawMessage `json:"hosts"`
		}
		for batch := range slices.Chunk(*hosts, blockBatch) {
			reply, err := s.api.Block(ctx, batch, reason)
			if err != nil {
				return err
			}
			var page struct{ Hosts []json.RawMessage }
			if err := json.Unmarshal(reply.JSON, &page); err != nil {
				return fmt.Errorf("read the answer: %w", err)
			}
			blocked.Hosts = append(blocked.Hosts, page.Hosts...)
			for _, b := range reply.Value.Hosts {
				s.tell("Blocked %s and its subdomains.", b.Host)
			}
		}
		if s.asJSON {
			return json.NewEncoder(s.Stdout).Encode(blocked)
		}
		return nil
	})
}

func newBlockList(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the blocked hosts",
		Example: "  ringlet block list\n  ringlet block list --json",
		Args:    takes(),
	}
	return clientCommand(env, cmd, func(ctx context.Context, s session) error {
		reply, err := s.api.Blocklist(ctx)
		switch {
		case err != nil:
			return err
		case s.asJSON:
			return printJSON(s.Stdout, reply.JSON)
		case len(reply.Value.Hosts) == 0:
			s.tell("No host is blocked.")
			return nil
		}
		t := table{out: s.Stdout}
		t.row("HOST", "SINCE", "REASON")
		for _, b := range reply.Value.Hosts {
			t.row(b.Host, formatTime(b.CreatedAt, time.DateOnly), b.Reason)
		}
		return t.flush()
	})
}

func newBlockRemove(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "remove HOST...",
		Aliases:    []string{"delete", "rm"},
		SuggestFor: []string{"unblock", "allow"},
		Short:      "Unblock hosts, so that their links work again",
		Example:    "  ringlet block remove phish.example malware.example",
	}
	hosts := hostArguments(cmd)
	return clientCommand(env, cmd, func(ctx context.Context, s session) error {
		var absent []string
		for _, host := range *hosts {
			err := s.api.Unblock(ctx, host)
			if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Status == http.StatusNotFound {
				absent = append(absent, host)
			} else if err != nil {
				return err
			} else {
				s.tell("Unblocked %s.", host)
			}
		}
		if len(absent) > 0 {
			return fmt.Errorf(`not on the blocklist: %s; a subdomain stays blocked while its parent is, which "ringlet block list" shows`, strings.Join(absent, ", "))
		}
		return nil
	})
}
