package cli

import (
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
