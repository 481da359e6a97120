package servecmd

import (
	"context"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/home"
	"ringlet/node"
)

// Edge returns the command "ringlet edge", with some commands below it.
func Edge(env console.Env, subcommands ...*cobra.Command) *cobra.Command {
	cfg := node.DefaultEdgeConfig()
	if data, err := home.For(env).Data(); err == nil {
		cfg.DataDir = data + "-edge"
	}
	var serving servingFlags
	cmd := &cobra.Command{
		Use:   "edge",
		Short: "Run an edge, which serves links from its own cache near the visitors",
		Long: `Run an edge: a server with no store, in front of a Ringlet server or cluster, its origin.

It serves every domain from its own cache, and sends the clicks to the origin. It passes
passwords, click limits, the API and the web app on. An operator makes its key:

  ringlet key create sydney --scopes edge`,
		Example: `  ringlet edge --origin http://127.0.0.1:8080 --key-file edge.key --name laptop \
      --listen 127.0.0.1:8090 --internal-listen 127.0.0.1:8091
  ringlet edge --origin https://us.short.example,https://eu.short.example --key-file edge.key \
      --name sydney --listen :443 --http-listen :80 --acme`,
		Args:              flags.Takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := serving.apply(env, &cfg.Serving); err != nil {
				return err
			}
			return runEdge(cmd.Context(), cfg)
		},
	}
	f := cmd.Flags()
	f.Var(flags.List(&cfg.Origins), "origin", "`URLS` of the server, or of each region, separated by commas; HTTPS unless on loopback")
	f.StringVar(&cfg.OriginHost, "origin-host", "", "`NAME` in the origins' Host header and certificates, if not that in their URLs")
	f.StringVar(&cfg.OriginCA, "origin-ca", "", "for the origins, trust only the authorities in this PEM `FILE`")
	flags.Secret(f, &cfg.Key, "key", "`KEY` with the scope edge")
	f.StringVar(&cfg.Name, "name", "", "`NAME` of this edge's place, which statistics show among the regions")
	f.StringVar(&cfg.DataDir, "data-dir", cfg.DataDir, "`FOLDER` in which clicks wait for the origin")
	_ = cmd.MarkFlagDirname("data-dir") // fails only for a missing flag
	f.Var(flags.Parsed(&cfg.ClicksDisk, console.FormatSize(cfg.ClicksDisk), parseSize), "clicks-disk",
		"`SIZE` that waiting clicks may take in that folder, beyond which new ones are lost")
	f.BoolVar(&cfg.ACME, "acme", false, "serve HTTPS with the certificates of the origin, which must have --acme too")
	serving.add(cmd, &cfg.Serving)
	cmd.AddCommand(subcommands...)
	return cmd
}

func runEdge(ctx context.Context, cfg node.EdgeConfig) error {
	edge, err := node.NewEdge(cfg)
	if err != nil {
		return err
	}
	return edge.Run(ctx)
}
