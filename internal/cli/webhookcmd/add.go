package webhookcmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newAdd(env console.Env) *cobra.Command {
	var request wire.NewWebhook
	cmd := &cobra.Command{
		Use:     "add URL",
		Aliases: []string{"create", "new"},
		Short:   "Subscribe a URL to events",
		Long: `Subscribe a URL to a workspace's events, and print the secret that signs its deliveries. It is never shown again.

The events are:
  link.created    a link was made; those of a batch or a job come together, as links.created
  link.updated    a link was changed
  link.deleted    a link was deleted or erased
  link.restored   a deleted link was brought back
  job.finished    a job has ended
  clicks.counted  a batch of clicks

A URL on loopback or a private network needs "ringlet serve --webhook-networks".`,
		Example: `  ringlet webhook add https://example.com/hooks/ringlet --events link.created,link.updated
  ringlet webhook add https://crm.example.com/clicks --events clicks.counted --workspace acme > webhook.secret`,
	}
	urlFlag(cmd, &request.URL, "the receiver's `URL`, in place of the argument")
	eventsFlag(cmd, &request.Events, "`LIST` of the events to tell it of, separated by commas")
	cmd.Args = flags.ArgumentOrFlag("url", "the receiver's URL")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if request.URL == "" {
			return flags.Usagef("missing the receiver's URL")
		}
		if request.Events == nil {
			return flags.Usagef("missing --events; list some of %s", joinEvents(wire.WebhookEvents(), ", "))
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		hook, err := s.API.CreateWebhook(ctx, request)
		if err != nil {
			return err
		}
		if s.JSON {
			return s.PrintResponse()
		}
		s.Tell("Added the webhook %s in the workspace %s. Save its secret now: it is not shown again.", hook.ID, hook.Workspace)
		return printSecret(s, hook)
	})
}

func newRotate(env console.Env) *cobra.Command {
	overlap := 24 * time.Hour
	cmd := &cobra.Command{
		Use:        "rotate ID",
		SuggestFor: []string{"secret", "renew"},
		Short:      "Give a webhook a new secret",
		Long: `Give a webhook a new secret and print it. It is never shown again.

During the overlap, deliveries are signed with the old secret too, so the receiver can change over at any time.`,
		Example: `  ringlet webhook rotate ID > webhook.secret
  ringlet webhook rotate ID --overlap 0s    # the old secret has leaked`,
	}
	cmd.Flags().Var(flags.DurationOr(&overlap, "0s"), "overlap", "let the old secret sign too for this `DURATION`, from 0s to 30d")
	return webhookCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		s.TellVariables("Using", "overlap")
		hook, err := s.API.RotateWebhookSecret(ctx, id, overlap)
		if err != nil {
			return err
		}
		if s.JSON {
			return s.PrintResponse()
		}
		s.Tell("The webhook %s has a new secret. Save it now: it is not shown again.", hook.ID)
		if hook.OldSecretsUntil == nil {
			s.Tell("The old one no longer signs.")
		} else {
			s.Tell("The old one signs too until %s.", console.FormatTime(*hook.OldSecretsUntil, time.RFC3339))
		}
		return printSecret(s, hook)
	})
}

func printSecret(s remote.Session, hook *wire.Webhook) error {
	_, err := fmt.Fprintln(s.Stdout, console.Printable(hook.Secret))
	return err
}
