// Package warmcmd has the command "ringlet edge warm".
package warmcmd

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
)

type options struct {
	tag                    string
	ttl                    time.Duration
	noWait, status, cancel bool
}

// Warm returns the command "ringlet edge warm".
func Warm(env console.Env) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "warm --tag TAG",
		Short: "Load a campaign's links into the edges before the send",
		Long: `Load a campaign's links into every edge, so that a recipient's first click is served nearby.

It waits until each connected edge is done, and fails unless all edges hold all the links.
The order stands for a time: edits are followed, and an edge that starts later loads the
links by itself. Run it again after adding links.`,
		Example: `  ringlet edge warm --tag spring
  ringlet edge warm --tag spring --for 7d
  ringlet edge warm --tag spring --cancel`,
		Args: flags.Takes(),
	}
	f := cmd.Flags()
	f.Var(flags.Text(&o.tag), "tag", "the campaign's `TAG`")
	f.Var(flags.Duration(&o.ttl), "for", "`DURATION` for which the edges keep the links, at most 30d (default 2d)")
	f.BoolVar(&o.noWait, "no-wait", false, "give the order, and do not wait for the edges")
	f.BoolVar(&o.status, "status", false, "only show how far each edge is")
	f.BoolVar(&o.cancel, "cancel", false, "end the order, which gives its room in the edges back")
	flags.TypedOnly(f, "tag", "status", "cancel")
	flags.Exclusive(f, "status", "cancel")
	flags.Exclusive(f, "for", "status")
	flags.Exclusive(f, "for", "cancel")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		o.tag = strings.TrimSpace(o.tag)
		if o.tag == "" {
			return flags.Usagef(`missing --tag; "ringlet tag list" shows the campaigns`)
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		switch {
		case o.cancel:
			return cancel(ctx, s, o.tag)
		case o.status:
			return status(ctx, s, o.tag)
		}
		return warm(ctx, s, o)
	})
}

func warm(ctx context.Context, s remote.Session, o options) error {
	warming, err := s.API.WarmTag(ctx, o.tag, o.ttl)
	if err != nil {
		return err
	}
	if o.noWait {
		return printWarming(s, warming)
	}
	if warming, err = await(ctx, s, o.tag); err != nil {
		return err
	}
	if err := printWarming(s, warming); err != nil {
		return err
	}
	return failure(warming)
}

// await waits out short outages. Its error says how to go on, since the edges do.
func await(ctx context.Context, s remote.Session, tag string) (*wire.Warming, error) {
	bar := console.NewProgress(s.Env)
	defer bar.Clear()
	warming, err := s.API.With(client.WithRetries(bar.WaitNotice())).WaitWarming(ctx, tag, func(w *wire.Warming) {
		if w.Busy() {
			bar.Update("%s", progress(w))
		}
	})
	if err == nil {
		return warming, nil
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return nil, fmt.Errorf("%w; the edges go on loading: run the command with --status to see how far they are, or with --cancel", err)
}

func status(ctx context.Context, s remote.Session, tag string) error {
	warming, err := s.API.GetWarming(ctx, tag)
	if err != nil {
		return err
	}
	return printWarming(s, warming)
}

func cancel(ctx context.Context, s remote.Session, tag string) error {
	warming, err := s.API.CancelWarming(ctx, tag)
	if err != nil {
		return err
	}
	return printWarming(s, warming)
}
