package webhookcmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newEdit(env console.Env) *cobra.Command {
	var url string
	var events []wire.WebhookEvent
	var edit wire.WebhookEdit
	cmd := &cobra.Command{
		Use:        "edit ID",
		Aliases:    []string{"update"},
		SuggestFor: []string{"set"},
		Short:      "Change a webhook's URL or events",
		Long:       "Change a webhook's URL or events. Only what you name changes, and the secret stays.",
		Example: `  ringlet webhook edit ID --url https://example.com/hooks/v2
  ringlet webhook edit ID --events link.created,job.finished`,
	}
	urlFlag(cmd, &url, "send deliveries to this `URL`, also those that wait")
	eventsFlag(cmd, &events, "replace its events with this `LIST`, separated by commas")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if cmd.Flags().Changed("url") {
			edit.URL = &url
		}
		if events != nil {
			edit.Events = &events
		}
		if edit == (wire.WebhookEdit{}) {
			return flags.Usagef("nothing to change; give --url or --events")
		}
		return nil
	}
	return webhookCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		hook, err := s.API.EditWebhook(ctx, id, edit)
		if err != nil {
			return err
		}
		return s.PrintDetails([][2]string{
			{"Webhook", hook.ID},
			{"Workspace", hook.Workspace},
			{"URL", hook.URL},
			{"Events", joinEvents(hook.Events, ", ")},
		})
	})
}

// urlFlag adds --url. It has no variable, because RINGLET_URL is meant for links.
func urlFlag(cmd *cobra.Command, url *string, usage string) {
	f := cmd.Flags()
	flags.Conceal(f.VarPF(flags.Text(url), "url", "", usage)) // it may hold a password
	flags.TypedOnly(f, "url")
}

// eventsFlag adds --events, which can be repeated.
func eventsFlag(cmd *cobra.Command, events *[]wire.WebhookEvent, usage string) {
	known := wire.WebhookEvents()
	parse := func(list string) ([]wire.WebhookEvent, error) {
		chosen := *events
		for name := range strings.SplitSeq(list, ",") {
			event := wire.WebhookEvent(strings.ToLower(strings.TrimSpace(name)))
			if !slices.Contains(known, event) {
				return nil, fmt.Errorf("list some of %s", joinEvents(known, ", "))
			}
			chosen = append(chosen, event)
		}
		return chosen, nil
	}
	f := cmd.Flags()
	f.Var(flags.Parsed(events, "", parse), "events", usage)
	flags.TypedOnly(f, "events")
	flags.Spellings(f, map[string]string{"event": "events"})
	flags.Complete(cmd, "events", eventNames(known))
}

func eventNames(events []wire.WebhookEvent) (names []string) {
	for _, event := range events {
		names = append(names, string(event))
	}
	return names
}

func joinEvents(events []wire.WebhookEvent, separator string) string {
	return strings.Join(eventNames(events), separator)
}
