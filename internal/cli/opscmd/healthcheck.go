package opscmd

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/flags"
	"ringlet/node"
)

const healthcheckTimeout = 5 * time.Second

// Healthcheck returns the command "ringlet healthcheck".
func Healthcheck() *cobra.Command {
	address := node.DefaultConfig().InternalListen
	var url string
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "healthcheck",
		Short: "Fail unless the server on this machine is ready",
		Long: `Ask /-/readyz on the server's internal port, and exit with 1 unless it is ready.

This is a container's health check, as the image has no curl. It needs no key, and reads the variable that the server does.
With --url, it asks any health route of any server or edge.`,
		Example: `  ringlet healthcheck
  ringlet healthcheck --url https://sydney.short.example/-/region-health --wait 1m`,
		Args:              flags.Takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, port, err := net.SplitHostPort(address)
			if err != nil {
				return flags.Usagef("--internal-listen %q is not HOST:PORT, as in 127.0.0.1:8081", address)
			}
			own := "http://" + net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port) + "/-/readyz"
			check := func(ctx context.Context) error { return checkHealth(ctx, cmp.Or(url, own)) }
			if wait > 0 {
				return await(cmd.Context(), wait, check)
			}
			return check(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&address, "internal-listen", address, "`ADDRESS` of the server's internal port")
	cmd.Flags().StringVar(&url, "url", "", "ask this `URL` instead")
	cmd.Flags().Var(flags.DurationOr(&wait, "0"), "wait", "try for up to this `DURATION`")
	flags.TypedOnly(cmd.Flags(), "url", "wait")
	return cmd
}

func checkHealth(ctx context.Context, url string) error {
	status, _, err := get(ctx, &http.Transport{DisableKeepAlives: true}, url, healthcheckTimeout)
	if err == nil && status != http.StatusOK {
		return fmt.Errorf("%s answers %d", url, status)
	}
	return err
}
