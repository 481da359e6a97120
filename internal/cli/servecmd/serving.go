package servecmd

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/link"
	"ringlet/node"
)

// servingFlags are those that "serve" and "edge" share.
type servingFlags struct {
	keyPairs keyPairFlags
	log      logOptions
}

func (s *servingFlags) add(cmd *cobra.Command, cfg *node.Serving) {
	f := cmd.Flags()
	f.StringVar(&cfg.Listen, "listen", cfg.Listen, "public `ADDRESS`, for redirects and the API")
	f.StringVar(&cfg.InternalListen, "internal-listen", cfg.InternalListen,
		"`ADDRESS` of /metrics, pprof and calls between nodes; never expose it")
	f.Var(flags.Number(&cfg.MaxConnections, 1, 10_000_000), "max-connections",
		"`NUMBER` of public connections, beyond which idle ones are closed and new ones wait")
	s.keyPairs.addFlags(f)
	f.StringVar(&cfg.HTTPListen, "http-listen", "", "beside HTTPS, serve short links over plain HTTP on this `ADDRESS`, such as :80")
	f.Var(flags.Parsed(&cfg.CacheSize, console.FormatSize(cfg.CacheSize), parseSize), "cache-size",
		"`SIZE` of the link cache, such as 64MB or 1GiB")
	f.Var(flags.DurationOr(&cfg.DrainDelay, "0"), "drain-delay",
		"`DURATION` for which a stopping server fails readiness but still serves")
	f.Lookup("drain-delay").DefValue = link.FormatDuration(cfg.DrainDelay) // pflag does not show a default of "0"

	f.Var(flags.List(&cfg.TrustedProxies), "trusted-proxies",
		"believe X-Forwarded-For and --country-header from this `LIST` of networks, or from none")
	f.Var(flags.List(&cfg.CountryHeaders), "country-header",
		"`LIST` of headers in which a trusted CDN names the visitor's country")
	f.StringVar(&cfg.GeoIP, "geoip", "", "look for visitors' countries in this .mmdb `FILE` before the built-in database")
	f.Var(flags.Number(&cfg.UnknownCodeRate, 0, 100_000_000), "unknown-code-rate",
		"`NUMBER` of unknown codes that one address may open in a minute; 0 is no limit")
	s.log.addFlags(cmd)
}

// apply completes the settings, and readies the process for serving.
func (s *servingFlags) apply(env console.Env, cfg *node.Serving) (err error) {
	if len(cfg.TrustedProxies) == 1 && strings.EqualFold(cfg.TrustedProxies[0], "none") {
		cfg.TrustedProxies = nil
	}
	if env.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // most of the heap is caches, which would otherwise cost twice their size
	}
	cfg.Logger = s.log.logger(env.Stderr)
	cfg.Version = env.Version
	cfg.Now = env.Now
	cfg.MoreTLS, err = s.keyPairs.pairs()
	return err
}
