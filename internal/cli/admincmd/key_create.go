package admincmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

const operatorPowers = "it can act in every workspace, manage all keys and members, and change the domains and the blocklist"

// unintendedOperator refuses to make an operator of an admin, or an admin key, that was not asked to be one.
func unintendedOperator(what string) error {
	return flags.Usagef(`%s of the workspace "default" is an operator of the whole server: %s. `+
		"Add --operator if you mean that, or --workspace NAME for an admin of one workspace", what, operatorPowers)
}

func newKeyCreate(env console.Env) *cobra.Command {
	var request wire.NewKey
	var operator bool
	cmd := &cobra.Command{
		Use:     "create NAME",
		Aliases: []string{"add", "new"},
		Short:   "Make an API key",
		Long: `Make an API key and print it. The server keeps only a hash, so it is never shown again.

A key sees only the links of its workspace. Its scopes say what it may do:
  read    get and list links, see their stats, export
  write   create, edit, delete and import links, but not read them
  admin   both, and manage the workspace's keys and members
  edge    only run "ringlet edge", which serves all workspaces. It takes no other scope,
          no workspace and no limits, and only an operator can make it.

An admin key of the workspace "default" is an operator of the whole server: it also manages
all other keys, the domains and the blocklist. Ask for one with --operator.`,
		Example: `  ringlet key create newsletter
  ringlet key create dashboard --scopes read --ttl 90d > dashboard.key
  ringlet key create sms --scopes write --rate-per-minute 600 --monthly-quota 100000
  ringlet key create shop --workspace acme
  ringlet key create on-call --operator
  ringlet key create sydney --scopes edge > edge.key`,
	}
	f := cmd.Flags()
	f.Var(flags.Text(&request.Name), "name", "the key's `NAME`, in place of the argument")
	f.Var(flags.List(&request.Scopes), "scopes", "`LIST` of what the key may do: read, write, admin, or edge alone (default read,write)")
	flags.Complete(cmd, "scopes", append(scopes(), "read,write"))
	f.Var(flags.Text(&request.Workspace), "workspace", "the key's `WORKSPACE`, if not that of your own key")
	f.BoolVar(&operator, "operator", false, "make an operator, which controls the whole server")
	flags.TypedOnly(f, "operator")
	limitFlags(cmd, &request.RatePerMinute, &request.MonthlyQuota)
	expiryFlags(cmd, &request.TTL, &request.ExpiresAt)
	cmd.Args = flags.ArgumentOrFlag("name", "the key's name")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if strings.TrimSpace(request.Name) == "" {
			return flags.Usagef("missing the key's name, such as the program or person that it is for")
		}
		var err error
		request.Scopes, err = chooseScopes(request.Scopes, operator)
		if err != nil {
			return err
		}
		// A person at a terminal must not make an operator by leaving the workspace out. Only
		// the server knows the workspace of the caller's key, so it is told what is meant.
		typedWorkspace := request.Workspace != "" && flags.Typed(f.Lookup("workspace"))
		mayBeAccident := env.IsTerminal(env.Stderr) && slices.Contains(request.Scopes, "admin") && !typedWorkspace
		if operator || mayBeAccident {
			request.Operator = &operator
		}
		return nil
	}
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		s.TellVariables("Using", "workspace", "scopes", "rate-per-minute", "monthly-quota")
		tellIfNew := watchForNewWorkspace(ctx, s, request.Workspace)
		k, err := s.API.CreateKey(ctx, request)
		if problem, ok := errors.AsType[*wire.Problem](err); ok && !operator && strings.HasPrefix(problem.Detail, "operator:") {
			return unintendedOperator("an admin key")
		}
		if err != nil {
			return err
		}
		tellIfNew()
		if k.Operator {
			s.Tell("This key is an operator of the whole server: %s.", operatorPowers)
		}
		if s.JSON {
			return s.PrintResponse()
		}
		s.Tell("Made the key %s (%s) %s. Save it now: it is not shown again.", k.Name, k.ID, describeReach(k))
		if k.ExpiresAt != nil {
			s.Tell("It expires at %s.", console.FormatTime(*k.ExpiresAt, time.RFC3339))
		}
		_, err = fmt.Fprintln(s.Stdout, console.Printable(k.Key))
		return err
	})
}

func describeReach(k *wire.Key) string {
	if isForEdge(k) {
		return `for "ringlet edge", which serves all workspaces with it`
	}
	return fmt.Sprintf("in the workspace %s, with the scopes: %s", k.Workspace, strings.Join(k.Scopes, ", "))
}

func isForEdge(k *wire.Key) bool { return slices.Contains(k.Scopes, "edge") }

func scopes() []string { return []string{"read", "write", "admin", "edge"} }

// chooseScopes checks the value of --scopes, or supplies it if it is nil.
func chooseScopes(given []string, operator bool) ([]string, error) {
	switch {
	case given == nil && operator:
		return []string{"admin"}, nil
	case given == nil:
		return []string{"read", "write"}, nil
	case len(given) == 0:
		return nil, flags.Usagef("--scopes is empty; list some of read, write and admin, or edge alone")
	}
	for i, scope := range given {
		given[i] = strings.ToLower(scope)
		if !slices.Contains(scopes(), given[i]) {
			return nil, flags.Usagef("unknown scope %q in --scopes; use read, write, admin or edge", scope)
		}
	}
	return given, nil
}
