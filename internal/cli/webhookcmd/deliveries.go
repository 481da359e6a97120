package webhookcmd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newDeliveries(env console.Env) *cobra.Command {
	var query client.DeliveryQuery
	cmd := &cobra.Command{
		Use:        "deliveries ID",
		SuggestFor: []string{"log", "logs", "history"},
		Short:      "List a webhook's deliveries of the last seven days, newest first",
		Example: `  ringlet webhook deliveries ID
  ringlet webhook deliveries ID --state failed --all --json`,
	}
	f := cmd.Flags()
	flags.Choice(cmd, &query.State, "state", "only deliveries in this `STATE`",
		wire.DeliveryPending, wire.DeliveryDelivered, wire.DeliveryFailed)
	// RINGLET_STATE is a link's.
	flags.TypedOnly(f, "state")
	listing := remote.ListFlags(f, "deliveries")

	return webhookCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		query.Paging = listing.Paging()
		pages := s.API.DeliveryPages(ctx, id, query)
		if s.JSON {
			return remote.PrintPages(s, pages, "deliveries", listing.All)
		}
		return printDeliveries(s, pages, query.State)
	})
}

// printDeliveries holds a page at a time, since a week may have millions.
func printDeliveries(s remote.Session, pages iter.Seq2[*wire.Deliveries, error], state wire.DeliveryState) error {
	table := s.NewTable("ANSWER", "SUBJECT", "NEXT ATTEMPT", "TIME")
	var shown int
	var next *string
	for page, err := range pages {
		if err != nil {
			return err
		}
		for _, d := range page.Deliveries {
			if shown == 0 {
				table.Row("ID", "TIME", "TYPE", "SUBJECT", "STATE", "ATTEMPTS", "NEXT ATTEMPT", "ANSWER")
			}
			shown++
			table.Row(d.ID, console.FormatTime(d.Timestamp, time.RFC3339), string(d.Type), subject(d),
				string(d.State), console.Commas(d.Attempts), nextAttempt(d), answer(d))
		}
		if err := table.Flush(); err != nil {
			return err
		}
		next = page.Next
	}
	switch {
	case next != nil:
		s.TellMore(*next)
	case shown == 0 && state != "":
		s.Tell("No %s deliveries in the last seven days.", state)
	case shown == 0:
		s.Tell("No deliveries in the last seven days.")
	}
	return nil
}

func subject(d *wire.Delivery) string {
	switch d.Type {
	case wire.EventClicksCounted:
		return console.Count(d.Count, "click")
	case wire.EventLinksCreated:
		return console.Count(d.Count, "link")
	}
	return d.Subject
}

func nextAttempt(d *wire.Delivery) string {
	if d.NextAttemptAt == nil {
		return ""
	}
	return console.FormatTime(*d.NextAttemptAt, time.RFC3339)
}

// answer says how the last attempt ended, and is empty before the first.
func answer(d *wire.Delivery) string {
	if d.Status == 0 {
		return d.Error
	}
	status := strings.TrimSpace(fmt.Sprintf("%d %s", d.Status, http.StatusText(d.Status)))
	return cmp.Or(strings.TrimPrefix(d.Error, "the receiver answered "), status)
}
