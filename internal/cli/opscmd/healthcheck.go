package opscmd

import (
	"cmp"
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
	cmd := &cobra.Command{
		Use:   "healthcheck",
		Short: "Fail unless the server on this machine is ready",
		Long: `Ask /-/readyz on the server's internal port, and exit with 1 unless it is ready.

This is a container's health check, as the image has no curl. It needs no key, and reads the variable that the server does.`,
		Example:           "  ringlet healthcheck",
		Args:              flags.Takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, port, err := net.SplitHostPort(address)
			if err != nil {
				return flags.Usagef("--internal-listen %q is not HOST:PORT, as in 127.0.0.1:8081", address)
			}
			url := "http://" + net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port) + "/-/readyz"
			status, _, err := get(cmd.Context(), &http.Transport{DisableKeepAlives: true}, url, healthcheckTimeout)
			if err == nil && status != http.StatusOK {
				return fmt.Errorf("%s answers %d", url, status)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&address, "internal-listen", address, "`ADDRESS` of the server's internal port")
	return cmd
}
