package ringcmd

import (
	"bufio"
	"fmt"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
)

// The kinds of [ringProblem] that an edge has.
const (
	problemEdgeLagging = "edge-lagging"
	problemEdgeSilent  = "edge-silent"
)

func printEdges(out *bufio.Writer, edges []wire.EdgeStatus) {
	if len(edges) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", edgeSummary(edges))
	t := console.Table{Out: out}
	t.Row("  EDGE", "HOST", "STATE", "FOLLOWS", "LAG", "LINKS", "CACHE", "HITS", "CLICKS WAITING", "VERSION")
	for _, e := range edges {
		t.Row("  "+e.Name, e.Host, e.State, e.Region, formatLag(e.LagSeconds), console.Commas(e.CacheLinks),
			cacheCell(e.CacheBytes, e.CacheLimitBytes), console.Percent(e.HitRate), console.Commas(e.WaitingClicks), e.Version)
	}
	_ = t.Flush() // out keeps the error
	printProblems(out, edgeProblems(edges))
}

func edgeSummary(edges []wire.EdgeStatus) string {
	problems := len(edgeProblems(edges))
	switch {
	case len(edges) == 0:
		return "Edges: none"
	case problems > 0:
		return fmt.Sprintf("Edges: %d of %d current", len(edges)-problems, len(edges))
	}
	return fmt.Sprintf("Edges: %d current", len(edges))
}

func edgeProblems(edges []wire.EdgeStatus) (found []ringProblem) {
	for _, e := range edges {
		p := ringProblem{Region: e.Region, Node: e.Name}
		switch e.State {
		case wire.EdgeSilent:
			p.Kind = problemEdgeSilent
			p.Detail = fmt.Sprintf("%s (%s) is silent: it has died, is cut off, or its key is refused", e.Name, e.Host)
		case wire.EdgeLagging:
			p.Kind = problemEdgeLagging
			p.Detail = fmt.Sprintf("%s (%s) may lack the changes of the last %s", e.Name, e.Host, formatLag(e.LagSeconds))
		default:
			continue
		}
		found = append(found, p)
	}
	return found
}

func formatLag(seconds float64) string {
	if seconds < 10 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}
