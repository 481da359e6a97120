package ringcmd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	defaultWatchInterval = 2 * time.Second
	barWidth             = 10
)

func newStatus(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "status",
		SuggestFor: []string{"list", "ls", "show", "members"},
		Short:      "Show the nodes and their shares of the ring, and the edges",
		Long: `Show the nodes of the server's region, with each one's share of the ring and its cache.
The edges of all regions follow, each with its lag and hit rate.

It points out problems, but succeeds whatever it finds. "ringlet ring check" fails on them.`,
		Example: `  ringlet ring status
  ringlet ring status --all-regions --watch
  ringlet ring status --json`,
		Args: flags.Takes(),
	}
	allRegions := allRegionsFlag(cmd)
	watching := cmd.Flags().Bool("watch", false, "keep showing it until Ctrl-C")
	interval := defaultWatchInterval
	cmd.Flags().Var(flags.Duration(&interval), "interval", "`DURATION` between the updates of --watch")

	return remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		show := func(s remote.Session) error {
			overview, err := s.API.Ring(ctx, *allRegions)
			if err != nil {
				return err
			}
			if s.JSON {
				return s.PrintResponse()
			}
			return printRing(s.Stdout, overview)
		}
		if *watching {
			return watch(ctx, s, interval, show)
		}
		return show(s)
	})
}

func printRing(w io.Writer, r *wire.Overview) error {
	out := bufio.NewWriter(w)
	for i, v := range splitByRegion(r) {
		if i > 0 {
			fmt.Fprintln(out)
		}
		title := "Region " + v.name
		if v.url != "" {
			title += " (" + v.url + ")"
		}
		fmt.Fprintln(out, console.Printable(title+": "+v.summary()))
		t := console.Table{Out: out}
		if len(v.nodes) > 0 {
			t.Row("  NODE", "STATE", "WORKER", "SHARE", "LINKS", "CACHE", "HITS", "VERSION")
		}
		for _, n := range v.nodes {
			t.Row(nodeCells(n, v.largestShare)...)
		}
		_ = t.Flush() // out keeps the error
		printProblems(out, v.problems())
	}
	printEdges(out, r.Edges)
	return out.Flush()
}

func nodeCells(n wire.NodeStatus, largestShare float64) []string {
	share := fmt.Sprintf("%s %6s", bar(n.Share, largestShare), console.Percent(n.Share))
	if n.State == wire.NodeUnreachable {
		return []string{"  " + n.Name, n.State, "", share, "", "", "", ""}
	}
	state := n.State
	if n.ReadOnly {
		state += ", read-only"
	}
	return []string{
		"  " + n.Name, state, strconv.Itoa(n.Worker), share, console.Commas(n.CacheLinks),
		cacheCell(n.CacheBytes, n.CacheLimitBytes), console.Percent(n.HitRate), n.Version,
	}
}

func cacheCell(bytes, limit int64) string {
	return console.FormatSize(bytes) + "/" + console.FormatSize(limit)
}

// bar draws share to an eighth of a column, with full filling the width. On a
// scale of the whole ring, the nodes of a large region would all be slivers.
func bar(share, full float64) string {
	eighths := 0
	if share > 0 {
		eighths = int(math.Round(share / full * barWidth * 8))
	}
	drawn := strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	return fmt.Sprintf("%-*s", barWidth, drawn)
}

// clearScreen moves to the top left corner, and erases from there.
const clearScreen = "\x1b[H\x1b[J"

// watch prints what show writes, again and again until ctx ends. It outlasts a
// server that goes away, but not one that was never there or refuses the key.
func watch(ctx context.Context, s remote.Session, interval time.Duration, show func(remote.Session) error) error {
	out := s.Stdout
	redraw := !s.JSON && s.CanRedraw(out)
	// frame is the latest answer, and failure what went wrong in the latest try, if anything.
	var frame, frameAt, failure string
	for {
		var shown strings.Builder
		s.Stdout = &shown
		failed := show(s)
		now := console.FormatTime(s.Now(), time.RFC3339)
		status := remote.Status(failed)
		var err error
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl-C is how a watch ends.
		case failed == nil:
			frame = shown.String()
			frameAt = now
			failure = ""
			switch {
			case redraw:
				_, err = fmt.Fprintf(out, "%s%s, every %s. Ctrl-C stops.\n\n%s", clearScreen, now, link.FormatDuration(interval), frame)
			case s.JSON:
				_, err = fmt.Fprint(out, frame)
			default:
				_, err = fmt.Fprintf(out, "%s\n%s\n", now, frame)
			}
		case frame == "" || status == http.StatusUnauthorized || status == http.StatusForbidden:
			return failed
		case redraw:
			_, err = fmt.Fprintf(out, "%sStale since %s. Ctrl-C stops.\n\n%s\nStill trying: %s\n",
				clearScreen, frameAt, frame, console.Printable(failed.Error()))
		case failed.Error() != failure:
			failure = failed.Error()
			s.Tell("%s Still trying: %s", now, failure)
		}
		if err != nil || !wait.For(ctx, interval) {
			return err
		}
	}
}
