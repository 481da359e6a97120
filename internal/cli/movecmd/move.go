// Package movecmd has the commands that hand a server over to another.
package movecmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/concurrency/wait"
)

const pollEvery = 250 * time.Millisecond

// Move returns the command "ringlet move".
func Move(env console.Env) *cobra.Command {
	return flags.Group(&cobra.Command{
		Use:        "move",
		SuggestFor: []string{"read-only", "readonly"},
		Short:      "Hand over to another server, and lose no click",
		Example: `  ringlet move start
  ringlet backup --out move.backup    # restore it, start the new server, and send visitors there
  ringlet move clicks --to https://new.short.example`,
	},
		newStart(env),
		newStatus(env),
		newClicks(env),
		newLoad(env),
		newCancel(env),
	)
}

func newStart(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start",
		Short: "Make the server read-only, ready for its backup",
		Long: `Make every node of the server read-only, until "ringlet move cancel".

Links still redirect, and their clicks are kept on each node's disk. Writes get 503, and so do visits to links with a click limit.
The command ends when the store has all that was acknowledged or counted before. It is safe to repeat.`,
		Example: "  ringlet move start",
		Args:    flags.Takes(),
	}
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		m, err := s.API.StartMove(ctx)
		if err == nil {
			m, err = await(ctx, s, m, func(m *wire.MoveStatus) bool { return m.State != wire.MoveStarting })
		}
		switch {
		case ctx.Err() != nil:
			return errors.New(`interrupted; the server may be read-only, so run this again before the backup, or "ringlet move cancel"`)
		case err != nil:
			return err
		case m.State != wire.MoveReadOnly:
			return errCancelled
		}
		return conclude(s, `The server is read-only, on %s. Next, run "ringlet backup --out FILE".`, console.Count(len(m.Nodes), "node"))
	})
}

var errCancelled = errors.New("the move was cancelled meanwhile, so the server takes writes")

func newCancel(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel",
		Short: "Take writes again, and store the clicks that were kept",
		Long: `End the move: the server takes writes again, and stores the clicks that it kept, also those that it has sent on.

Nothing that the new server has changed or counted comes back. For that, move the other way.`,
		Example: "  ringlet move cancel",
		Args:    flags.Takes(),
	}
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		m, err := s.API.CancelMove(ctx)
		if err == nil {
			m, err = await(ctx, s, m, func(m *wire.MoveStatus) bool { return m.State != wire.MoveCancelling })
		}
		if err != nil {
			return err
		}
		if m.State != wire.MoveNone {
			return errors.New("another move has started meanwhile, so the server is read-only")
		}
		return conclude(s, "The server takes writes, and its running nodes have stored the clicks that they kept.")
	})
}

// await asks about the move until it is done, and says meanwhile what it waits for.
func await(ctx context.Context, s remote.Session, m *wire.MoveStatus, done func(*wire.MoveStatus) bool) (_ *wire.MoveStatus, err error) {
	progress := console.NewProgress(s.Env)
	defer progress.Clear()
	api := s.API.With(client.WithRetries(progress.WaitNotice()))
	for !done(m) {
		if len(m.WaitingFor) > 0 {
			progress.Update("Waiting: %s", strings.Join(m.WaitingFor, "; "))
		}
		if !wait.For(ctx, pollEvery) {
			return nil, fmt.Errorf(`interrupted; the nodes go on, and "ringlet move status" shows how far they are: %w`, ctx.Err())
		}
		if m, err = api.Move(ctx); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// conclude says what was done, or with --json prints the latest answer.
func conclude(s remote.Session, format string, args ...any) error {
	if s.JSON {
		return s.PrintResponse()
	}
	s.Tell(format, args...)
	return nil
}
