package servecmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/geodns"
)

// GeoDNS returns the command "ringlet geodns".
func GeoDNS(env console.Env) *cobra.Command {
	var options geodns.Options
	var check bool
	var log logOptions
	cmd := &cobra.Command{
		Use:   "geodns",
		Short: "Run a DNS server that sends visitors to the nearest healthy region",
		Long: `Run an authoritative DNS server that sends visitors to the nearest healthy region.

Countries are built in. The configuration and any --geoip file are read again when they change.
The least configuration:

  domains: [short.example]
  nameservers: [ns1.short.example]
  regions:
    us: {location: [38.9, -77.0], addresses: [192.0.2.1], health: "http://192.0.2.1/-/region-health"}`,
		Example: `  ringlet geodns --config geodns.yaml --check
  ringlet geodns --listen :53 --config geodns.yaml`,
		Args:              flags.Takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.ConfigFile == "" {
				return flags.Usagef("missing --config, the file with the domains and regions")
			}
			if check {
				return describeGeoDNS(env, options)
			}
			options.Logger = log.logger(env.Stderr)
			server, err := geodns.New(options)
			if err != nil {
				return err
			}
			return server.Run(cmd.Context())
		},
	}
	f := cmd.Flags()
	f.StringVar(&options.Listen, "listen", "127.0.0.1:8053", "`ADDRESS` for DNS over UDP and TCP")
	f.StringVar(&options.ConfigFile, "config", "", "YAML `FILE` with the domains and regions")
	f.StringVar(&options.GeoIP, "geoip", "",
		"country or city database `FILE` (.mmdb) to ask before the built-in one; overrides the configuration's")
	f.StringVar(&options.InternalListen, "internal-listen", "", "`ADDRESS` of /-/healthz, /-/readyz and /metrics; off by default")
	f.BoolVar(&check, "check", false, "check and describe the files, and serve nothing")
	log.addFlags(cmd)
	return cmd
}

func describeGeoDNS(env console.Env, options geodns.Options) error {
	summary, warnings, err := geodns.Check(options)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		env.Tell("Warning: %s", warning)
	}
	_, err = fmt.Fprint(env.Stdout, summary)
	return err
}
