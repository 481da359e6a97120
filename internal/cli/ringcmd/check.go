package ringcmd

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

// Verdict is what `ring check --json` prints.
type Verdict struct {
	OK       bool          `json:"ok"`
	Regions  []string      `json:"regions"`
	Nodes    int           `json:"nodes"`
	Problems []ringProblem `json:"problems"`
}

func newCheck(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "check",
		SuggestFor: []string{"verify", "health"},
		Short:      "Fail unless all nodes see the same ring",
		Long: `Ask every node of the server's region for its view of the ring.

It exits with 1, and names the nodes, if a view differs from the most common one, a node does not
answer, or a node is outside the ring. That is normal for some seconds after a node starts or stops.`,
		Example: `  ringlet ring check
  ringlet ring check --all-regions --edges --json`,
		Args: flags.Takes(),
	}
	allRegions := allRegionsFlag(cmd)
	edges := cmd.Flags().Bool("edges", false, "also fail if an edge is lagging or silent")
	return remote.OwnJSON(remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		overview, err := s.API.Ring(ctx, *allRegions)
		if err != nil {
			return err
		}
		regions := splitByRegion(overview)
		verdict := Verdict{Regions: overview.Regions, Nodes: len(overview.Nodes), Problems: []ringProblem{}}
		for _, v := range regions {
			verdict.Problems = append(verdict.Problems, v.problems()...)
		}
		if *edges {
			verdict.Problems = append(verdict.Problems, edgeProblems(overview.Edges)...)
		}
		verdict.OK = len(verdict.Problems) == 0
		if s.JSON {
			return cmp.Or(console.PrintJSON(s.Stdout, verdict), verdict.failure())
		}
		out := bufio.NewWriter(s.Stdout)
		for _, v := range regions {
			fmt.Fprintln(out, console.Printable("Region "+v.name+": "+v.summary()))
			printProblems(out, v.problems())
		}
		if *edges {
			fmt.Fprintln(out, edgeSummary(overview.Edges))
			printProblems(out, edgeProblems(overview.Edges))
		}
		return cmp.Or(out.Flush(), verdict.failure())
	}))
}

func (v Verdict) failure() error {
	if v.OK {
		return nil
	}
	var names []string
	for _, p := range v.Problems {
		names = append(names, cmp.Or(p.Node, "region "+p.Region))
	}
	return fmt.Errorf("the check failed for %s", strings.Join(names, ", "))
}
