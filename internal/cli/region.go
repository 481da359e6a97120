package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
)

func newRegion(env Env) *cobra.Command {
	return group(&cobra.Command{
		Use:     "region",
		Short:   "Steer visitors away from a region, and back",
		Example: "  ringlet region drain eu\n  ringlet region resume eu",
	},
		newRegionSwitch(env, "drain", "Fail a region's /-/region-health, so that GeoDNS steers visitors away", true),
		newRegionSwitch(env, "resume", "End a region's drain", false),
	)
}

func newRegionSwitch(env Env, verb, short string, drained bool) *cobra.Command {
	cmd := &cobra.Command{
		Use:     verb + " REGION",
		Short:   short,
		Example: "  ringlet region " + verb + " eu",
		Args:    takes("the region's name"),
	}
	return clientCommand(env, cmd, func(ctx context.Context, s session) error {
		name := s.args[0]
		if err := s.api.SetDrained(ctx, name, drained); err != nil {
			return err
		}
		if s.asJSON {
			return json.NewEncoder(s.Stdout).Encode(map[string]any{"region": name, "drained": drained})
		}
		message := "The region %s is no longer drained.\n"
		if drained {
			message = "The region %s is drained. It still serves whoever reaches it.\n"
		}
		_, err := fmt.Fprintf(s.Stderr, message, printable(name))
		return err
	})
}
