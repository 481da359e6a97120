// Package webhookcmd has the commands below "ringlet webhook".
package webhookcmd

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

// Webhook returns the command "ringlet webhook".
func Webhook(env console.Env) *cobra.Command {
	return flags.Group(&cobra.Command{
		Use:        "webhook",
		Aliases:    []string{"webhooks"},
		SuggestFor: []string{"hook", "hooks", "subscribe"},
		Short:      "Have a URL told of link changes, finished jobs and clicks",
		Example: `  ringlet webhook add https://example.com/hooks/ringlet --events link.created,link.updated
  ringlet webhook test ID
  ringlet webhook deliveries ID --state failed
  ringlet webhook resend ID --failed`,
	},
		newAdd(env),
		newList(env),
		newEdit(env),
		newRotate(env),
		newRemove(env),
		newTest(env),
		newDeliveries(env),
		newResend(env),
	)
}

// webhookCommand makes cmd one whose first argument is a webhook's ID. Unless cmd says otherwise, it is the only one.
func webhookCommand(env console.Env, cmd *cobra.Command, run func(ctx context.Context, s remote.Session, id string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = flags.Takes("the webhook's ID")
	}
	cmd.Args = cobra.MatchAll(cmd.Args, checkIDs)
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		return run(ctx, s, s.Args[0])
	})
}

// checkIDs refuses what would name another route of the API. It does not repeat the argument, which may be a secret or a URL with one.
func checkIDs(_ *cobra.Command, args []string) error {
	for _, arg := range args {
		if arg == "" || strings.ContainsAny(arg, "./ ") || strings.HasPrefix(arg, "whsec_") {
			return flags.Usagef(`give an ID, as "ringlet webhook list" and "ringlet webhook deliveries" show them`)
		}
	}
	return nil
}

func newList(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "list",
		Aliases:    []string{"ls"},
		SuggestFor: []string{"get", "show"},
		Short:      "List a workspace's webhooks, without their secrets",
		Example:    "  ringlet webhook list\n  ringlet webhook list --workspace acme --json",
		Args:       flags.Takes(),
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		list, err := s.API.ListWebhooks(ctx)
		if err != nil {
			return err
		}
		if s.JSON {
			return s.PrintResponse()
		}
		if len(list.Webhooks) == 0 {
			s.Tell(`This workspace has no webhooks. Add one with "ringlet webhook add URL --events LIST".`)
			return nil
		}
		t := s.NewTable("AUTHOR", "CREATED", "EVENTS", "URL")
		t.Row("ID", "URL", "EVENTS", "CREATED", "AUTHOR")
		for _, hook := range list.Webhooks {
			created := console.FormatTime(hook.CreatedAt, time.DateOnly)
			t.Row(hook.ID, hook.URL, joinEvents(hook.Events, ","), created, console.FormatActor(&hook.CreatedBy))
		}
		return t.Flush()
	})
}

func newRemove(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove ID",
		Aliases: []string{"delete", "rm"},
		Short:   "Remove a webhook",
		Long:    "Remove a webhook for good, with its secret and its deliveries. Those that wait are not sent, so the command asks first.",
		Example: "  ringlet webhook remove ID",
	}
	consent := remote.ConsentFlag(cmd.Flags(), "remove it without asking")
	return webhookCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		hook, err := s.API.GetWebhook(ctx, id)
		if err != nil {
			return err
		}
		if !consent.Given {
			s.Tell("%s will be told nothing more, and the deliveries that wait for it are dropped.", hook.URL)
		}
		if err := consent.Ask(ctx, s, "Remove the webhook?"); err != nil {
			return err
		}
		if err := s.API.DeleteWebhook(ctx, id); err != nil {
			return err
		}
		s.Tell("Removed the webhook %s.", id)
		return nil
	})
}
