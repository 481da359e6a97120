package webhookcmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newTest(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "test ID",
		SuggestFor: []string{"ping", "check"},
		Short:      "Send a webhook a test, and say how it went",
		Long:       "Send a webhook a signed delivery of the type webhook.test. It is tried once, and the exit code is 1 if that fails.",
		Example:    "  ringlet webhook test ID",
	}
	return webhookCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		queued, err := s.API.TestWebhook(ctx, id)
		if err != nil {
			return err
		}
		waiting := console.NewProgress(s.Env).WaitNotice()
		d, err := s.API.With(client.WithRetries(waiting)).WaitAttempt(ctx, id, queued)
		if err != nil {
			return stoppedWaiting(ctx, id, err)
		}
		if s.JSON {
			if err := s.PrintResponse(); err != nil {
				return err
			}
		}
		if d.State != wire.DeliveryDelivered {
			return fmt.Errorf("the test failed: %s", d.Error)
		}
		s.Tell("Delivered the test: the receiver answered %s.", answer(d))
		return nil
	})
}

func newResend(env console.Env) *cobra.Command {
	var failed bool
	cmd := &cobra.Command{
		Use:        "resend ID DELIVERY...",
		SuggestFor: []string{"retry", "redeliver", "replay"},
		Short:      "Send deliveries again, and say how it went",
		Long: `Send deliveries again under their own IDs, and wait for an attempt of each. The exit code is 1 unless all arrive.

One that fails is retried for another day. Ctrl-C leaves those that are queued to the server.`,
		Example: `  ringlet webhook resend ID DELIVERY
  ringlet webhook resend ID --failed`,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return flags.Usagef("missing the webhook's ID")
			case len(args) == 1 && !failed:
				return flags.Usagef("missing a delivery's ID, or --failed")
			case len(args) > 1 && failed:
				return flags.Usagef("give deliveries or --failed, not both")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&failed, "failed", false, "send again all deliveries that have failed, oldest first")
	flags.TypedOnly(cmd.Flags(), "failed")

	return remote.OwnJSON(webhookCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) (err error) {
		r := resending{webhook: id, progress: console.NewProgress(s.Env)}
		r.api = s.API.With(client.WithRetries(r.progress.WaitNotice()))
		// A wrong ID must fail once, and not for each delivery.
		if _, err := r.api.GetWebhook(ctx, id); err != nil {
			return err
		}
		ids := s.Args[1:]
		if failed {
			if ids, err = r.findFailed(ctx); err != nil {
				return err
			}
		}
		tried, err := r.run(ctx, ids)
		if err != nil {
			return err
		}
		return report(s, tried, len(ids))
	}))
}

// resending sends some of one webhook's deliveries again.
type resending struct {
	api      *client.Client
	webhook  string
	progress *console.Progress
}

// findFailed returns the IDs of the deliveries that have failed, oldest first.
func (r resending) findFailed(ctx context.Context) (ids []string, _ error) {
	query := client.DeliveryQuery{State: wire.DeliveryFailed, Paging: client.Paging{Limit: client.MaxPageSize}}
	for d, err := range r.api.Deliveries(ctx, r.webhook, query) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, d.ID)
	}
	slices.Reverse(ids)
	return ids, nil
}

// run returns the deliveries after an attempt of each, and tells of those that fail or cannot be sent.
// It queues all before it waits, so that the server sends them side by side.
func (r resending) run(ctx context.Context, ids []string) ([]*wire.Delivery, error) {
	defer r.progress.Clear()
	deliveries := []*wire.Delivery{}
	for i, id := range ids {
		r.progress.Update("Queued %s of %s.", console.Commas(i), console.Commas(len(ids)))
		queued, err := r.api.ResendDelivery(ctx, r.webhook, id)
		switch status := remote.Status(err); {
		case status == http.StatusNotFound, status == http.StatusGone:
			r.progress.Note("%s: %v", id, err)
		case err != nil:
			return nil, fmt.Errorf("stopped with %s of %s queued: %w", console.Commas(len(deliveries)), console.Commas(len(ids)), err)
		default:
			deliveries = append(deliveries, queued)
		}
	}
	for i, queued := range deliveries {
		r.progress.Update("Tried %s of %s.", console.Commas(i), console.Commas(len(deliveries)))
		d, err := r.api.WaitAttempt(ctx, r.webhook, queued)
		if err != nil {
			return nil, stoppedWaiting(ctx, r.webhook, err)
		}
		switch d.State {
		case wire.DeliveryPending:
			r.progress.Note("%s: %s; it will be tried again", d.ID, d.Error)
		case wire.DeliveryFailed:
			r.progress.Note("%s: %s", d.ID, d.Error)
		}
		deliveries[i] = d
	}
	return deliveries, nil
}

// stoppedWaiting explains that an outcome is not known, although the server still sends what is queued.
func stoppedWaiting(ctx context.Context, webhook string, err error) error {
	advice := fmt.Sprintf(`stopped waiting; "ringlet webhook deliveries %s" shows how it goes on`, console.ShellWord(webhook))
	if ctx.Err() != nil {
		return errors.New(advice)
	}
	return fmt.Errorf("%w; %s", err, advice)
}

// report fails unless all the deliveries that were asked for have arrived.
func report(s remote.Session, tried []*wire.Delivery, asked int) error {
	if s.JSON {
		if err := console.PrintJSON(s.Stdout, wire.Deliveries{Deliveries: tried}); err != nil {
			return err
		}
	}
	delivered := 0
	for _, d := range tried {
		if d.State == wire.DeliveryDelivered {
			delivered++
		}
	}
	tally := console.Commas(delivered) + " of " + console.Commas(asked)
	switch {
	case asked == 0:
		s.Tell("No delivery has failed in the last seven days. Those that are pending are retried by the server.")
	case delivered < asked:
		return errors.New("delivered " + tally)
	default:
		s.Tell("Delivered %s.", tally)
	}
	return nil
}
