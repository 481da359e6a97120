package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

func newRing(env Env) *cobra.Command {
	return group(&cobra.Command{
		Use:        "ring",
		SuggestFor: []string{"cluster", "nodes"},
		Short:      "See how the nodes share the cache",
		Example: `  ringlet ring status --all-regions
  ringlet ring locate sale
  ringlet ring check
  ringlet ring plan --add 2`,
	},
		newRingStatus(env),
		newRingLocate(env),
		newRingCheck(env),
		newRingPlan(env),
	)
}

func allRegionsFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("all-regions", false, "cover every region, not only the server's")
}

// ownJSON corrects the help of a client command whose JSON is not the API's.
func ownJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Lookup("json").Usage = "print JSON"
	return cmd
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// counted returns "1 node" or "2,000 nodes".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
