package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
)

// A command that only groups others parses no flags. "edge" has both flags and a command below it.
const usageTemplate = `Usage:
{{- if not .DisableFlagParsing}}
  {{.UseLine}}{{end}}
{{- if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}
{{- if .HasExample}}

Examples:
{{.Example}}{{end}}

{{if not .DisableFlagParsing}}Flags:
{{.Flags.FlagUsagesWrapped 100}}{{if .HasAvailableSubCommands}}
{{end}}{{end}}
{{- if .HasAvailableSubCommands}}Run "{{.CommandPath}} COMMAND --help" for more about a command.
{{end}}`

// explainUsage sets how the commands below root show help and report bad flags.
func explainUsage(root *cobra.Command) {
	root.SetUsageTemplate(usageTemplate)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		var bad *pflag.InvalidValueError
		if errors.As(err, &bad) {
			return flags.BadValue("--"+bad.GetFlag().Name, bad.GetFlag(), bad.GetValue(), bad.Unwrap())
		}
		// After a mistyped name, the value may be a password.
		message, _, _ := strings.Cut(err.Error(), "=")
		return flags.Usagef("%s", message)
	})
	// Cobra's own help command succeeds on an unknown topic.
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Run = nil
	help.RunE = func(_ *cobra.Command, args []string) error {
		cmd, rest, _ := root.Find(args)
		if len(rest) > 0 {
			return flags.UnknownCommand(cmd, rest[0])
		}
		cmd.InitDefaultHelpFlag()
		return cmd.Help()
	}
}

// newCompletion stands in for cobra's own command, which answers an unknown
// shell with help on standard output, where the script should be.
func newCompletion(env console.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a completion script for bash, zsh, fish or powershell",
		Example: `  source <(ringlet completion bash)    # in ~/.bashrc; needs the bash-completion package
  source <(ringlet completion zsh)     # in ~/.zshrc, after compinit
  ringlet completion fish > ~/.config/fish/completions/ringlet.fish
  ringlet completion powershell | Out-String | Invoke-Expression    # in $PROFILE`,
		Args:      flags.Takes("the shell: bash, zsh, fish or powershell"),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(env.Stdout, true)
			case "zsh":
				return root.GenZshCompletion(env.Stdout)
			case "fish":
				return root.GenFishCompletion(env.Stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(env.Stdout)
			default:
				return flags.Usagef("unknown shell %q; use bash, zsh, fish or powershell", args[0])
			}
		},
	}
}
