package movecmd

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newStatus(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show how far the move is, and each node's clicks and webhook deliveries",
		Example: "  ringlet move status",
		Args:    flags.Takes(),
	}
	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		m, err := s.API.Move(ctx)
		if err != nil {
			return err
		}
		if s.JSON {
			return s.PrintResponse()
		}
		out := bufio.NewWriter(s.Stdout)
		fmt.Fprintln(out, console.Printable(summary(m)))
		if m.ID != "" {
			printNodes(out, m)
		}
		for _, reason := range m.WaitingFor {
			fmt.Fprintln(out, console.Printable("Waiting: "+reason))
		}
		return out.Flush()
	})
}

func summary(m *wire.MoveStatus) string {
	if m.StartedAt == nil {
		return "The server takes writes."
	}
	since := fmt.Sprintf("Read-only since %s, by %s.", console.FormatTime(*m.StartedAt, time.RFC3339), console.FormatActor(m.StartedBy))
	switch {
	case m.State == wire.MoveStarting:
		return since + " Not ready for the backup yet."
	case m.To == "":
		return since + ` Clicks are kept until "ringlet move clicks --to URL".`
	}
	return since + " Clicks go to " + m.To + "."
}

func printNodes(out *bufio.Writer, m *wire.MoveStatus) {
	t := console.Table{Out: out}
	t.Row("NODE", "REGION", "KEPT", "UNSENT", "CLICKS SENT", "WEBHOOK DELIVERIES", "FOLDER")
	deliveries := 0
	for _, n := range m.Nodes {
		kept, unsent := console.FormatSize(n.KeptBytes), console.FormatSize(n.UnsentBytes)
		t.Row(n.Name, n.Region, kept, unsent, console.Commas(n.SentClicks), console.Commas(n.WebhookDeliveries), cmp.Or(n.Folder, "none"))
		deliveries += n.WebhookDeliveries
	}
	for _, n := range m.Stopped {
		t.Row(n.Name+" (stopped)", n.Region, "?", "?", "?", "?", n.Folder)
	}
	_ = t.Flush() // out keeps the error
	if deliveries > 0 {
		fmt.Fprintf(out, "Webhook deliveries still to make: %s. They do not move: this server sends them until it is stopped.\n",
			console.Commas(deliveries))
	}
	for _, n := range m.Nodes {
		if n.Problem != "" {
			fmt.Fprintln(out, console.Printable("! "+n.Name+": "+n.Problem))
		}
	}
}
