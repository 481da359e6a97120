package movecmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newClicks(env console.Env) *cobra.Command {
	var to client.Server
	cmd := &cobra.Command{
		Use:   "clicks --to URL",
		Short: "Have the old server send its clicks to the new one",
		Long: `Have every node of the old server, which --server names, send the clicks that it has kept to the new one.

The command ends when those counted so far have arrived. Later ones follow by themselves within seconds.
It is safe to repeat: each click counts once.`,
		Example: "  ringlet move clicks --server https://old.short.example --to https://new.short.example",
		Args:    flags.Takes(),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("to") {
				return flags.Usagef("--to is missing; give the URL at which the old nodes reach the new server")
			}
			return nil
		},
	}
	flags.Conceal(cmd.Flags().VarPF(flags.Parsed(&to, "", client.ParseServer), "to", "", "`URL` at which the old nodes reach the new server"))
	flags.TypedOnly(cmd.Flags(), "to")
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		m, err := s.API.SetMoveTarget(ctx, wire.MoveTarget{URL: to.String()})
		if err == nil {
			m, err = await(ctx, s, m, func(m *wire.MoveStatus) bool { return m.State != wire.MoveReadOnly || len(m.WaitingFor) == 0 })
		}
		if err != nil {
			return err
		}
		if m.State != wire.MoveReadOnly {
			return errCancelled
		}
		// Nodes that share a folder each report all of it.
		byFolder := map[string]int64{}
		for _, n := range m.Nodes {
			byFolder[n.Folder] = max(byFolder[n.Folder], n.SentClicks)
		}
		var sent int64
		for _, clicks := range byFolder {
			sent += clicks
		}
		err = conclude(s, "%s has %s from the running nodes. Later ones follow by themselves.", m.To, console.Count(sent, "click"))
		return errors.Join(err, leftBehind(m))
	})
}

// leftBehind names the clicks that have not arrived although no node is waited for.
func leftBehind(m *wire.MoveStatus) error {
	var causes []string
	for _, n := range m.Stopped {
		causes = append(causes, fmt.Sprintf(`%s has stopped, so start it again or run "ringlet move load" on %s`, n.Name, n.Folder))
	}
	for _, n := range m.Nodes {
		if n.DamagedBatches > 0 {
			causes = append(causes, fmt.Sprintf("%s passed over %s, as its log says", n.Name, console.Count(n.DamagedBatches, "damaged line")))
		}
	}
	if len(causes) == 0 {
		return nil
	}
	return errors.New("some clicks may be missing: " + strings.Join(causes, "; "))
}
