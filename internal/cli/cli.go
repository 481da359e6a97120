// Package cli is Ringlet's command line: it turns arguments and RINGLET_*
// variables into a running node or a call to the API, and prints the result.
//
// This package assembles the commands. Those named *cmd each hold a group of them, and the others what they share.
// To add a command, write a function that returns a *cobra.Command and list it
// in [NewRoot] or in its group. Each of its flags gets a variable by itself.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ringlet/internal/cli/admincmd"
	"ringlet/internal/cli/auditcmd"
	"ringlet/internal/cli/backupcmd"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/jobcmd"
	"ringlet/internal/cli/linkcmd"
	"ringlet/internal/cli/movecmd"
	"ringlet/internal/cli/opscmd"
	"ringlet/internal/cli/ringcmd"
	"ringlet/internal/cli/servecmd"
	"ringlet/internal/cli/tagcmd"
	"ringlet/internal/cli/transfercmd"
	"ringlet/internal/cli/warmcmd"
	"ringlet/internal/cli/webhookcmd"
)

// The exit codes that [Run] returns.
const (
	ExitOK      = 0
	ExitFailure = 1
	ExitUsage   = 2
)

// OSEnv returns the Env of this process.
func OSEnv() console.Env {
	env := console.Env{Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, IsTerminal: isTerminal, Now: time.Now}
	if isTerminal(os.Stdin) {
		env.Keyboard = os.Stdin
	}
	return env
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Run runs the command that args name, without the program's own name, and
// returns its exit code. Ending ctx stops a server gracefully.
func Run(ctx context.Context, args []string, env console.Env) int {
	root := NewRoot(env)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return ExitOK
	}
	env.Tell("ringlet: %v%s", err, flags.Origins(cmd.Flags(), err.Error()))
	if errors.As(err, new(flags.UsageError)) {
		env.Tell(`Run "%s --help" for usage.`, cmd.CommandPath())
		return ExitUsage
	}
	return ExitFailure
}

// NewRoot returns the tree of all commands, with their flags and help.
func NewRoot(env console.Env) *cobra.Command {
	env.Version = currentBuild().Version
	root := flags.Group(&cobra.Command{
		Use: "ringlet",
		Long: `Ringlet is a URL shortener. This binary is both its server and its client.

A flag can also be set by the RINGLET_* variable shown beside it.`,
		Example: `  ringlet serve                                 # in one terminal
  ringlet link create https://example.com/page  # in another
  ringlet link list`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			return flags.Resolve(cmd.Flags(), env.Getenv)
		},
	},
		servecmd.Serve(env),
		servecmd.Edge(env, warmcmd.Warm(env)),
		servecmd.Migrate(env),
		servecmd.Restore(env),
		linkcmd.Link(env),
		tagcmd.Tag(env),
		jobcmd.Job(env),
		jobcmd.Erase(env),
		admincmd.Key(env),
		admincmd.Workspace(env),
		admincmd.Member(env),
		admincmd.Domain(env),
		admincmd.Block(env),
		webhookcmd.Webhook(env),
		auditcmd.Audit(env),
		transfercmd.Import(env),
		transfercmd.Export(env),
		backupcmd.Backup(env),
		movecmd.Move(env),
		ringcmd.Region(env),
		ringcmd.Ring(env),
		servecmd.GeoDNS(env),
		opscmd.Smoke(env),
		opscmd.Healthcheck(),
		opscmd.KubeSecret(env),
		newVersion(env),
		newCompletion(env),
	)
	runGroup := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && args[0] == "--version" {
			return currentBuild().print(env.Stdout)
		}
		return runGroup(cmd, args)
	}
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	explainUsage(root)
	flags.ShowVariables(root)
	return root
}
