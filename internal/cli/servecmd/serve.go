// Package servecmd has the commands that run a server or prepare its store: serve, edge, geodns, migrate and restore.
package servecmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/home"
	"ringlet/node"
)

// Serve returns the command "ringlet serve".
func Serve(env console.Env) *cobra.Command {
	cfg := node.DefaultConfig()
	cfg.DataDir, _ = home.For(env).Data()
	var serving servingFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server: redirects and the API on --listen, metrics on --internal-listen.

On a new data folder it makes an admin key and saves it where the other commands find it.
On a terminal it also shows the key, once.

Ctrl-C or SIGTERM stops it gracefully; a second one stops it at once.`,
		Example: `  ringlet serve
  ringlet serve --code-style compact --default-ttl 30d
  ringlet serve --listen :8080 --base-url https://short.example \
      --data-dir /var/lib/ringlet --admin-key-file /etc/ringlet/admin-key
  ringlet serve --cassandra 127.0.1.1 --region us`,
		Args:              flags.Takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := serving.apply(env, &cfg.Serving); err != nil {
				return err
			}
			return serve(cmd.Context(), env, cfg, serving.log)
		},
	}
	addNodeFlags(cmd, &cfg)
	serving.add(cmd, &cfg.Serving)
	return cmd
}

func serve(ctx context.Context, env console.Env, cfg node.Config, log logOptions) error {
	if cfg.DataDir == "" && len(cfg.Cassandra.Hosts) == 0 {
		if _, err := home.For(env).Data(); err != nil {
			return flags.Usagef("there is no default data folder, as %w; give --data-dir", err)
		}
		return flags.Usagef("--data-dir is empty; name a folder, or leave it out")
	}
	first := &firstStart{env: env, asJSON: log.format == "json", dataDir: cfg.DataDir}
	cfg.NewAdminKey = first.newAdminKey

	n, err := node.New(ctx, cfg)
	if errors.Is(err, context.Canceled) {
		return nil // told to stop while starting
	}
	if err != nil {
		return err
	}
	first.suggest(clientURL(n, cfg.BaseURL))
	return n.Run(ctx)
}
