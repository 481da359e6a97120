package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// usageError marks a mistake in the command line, as against a failure to carry it out.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

const usageTemplate = `Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{- if .HasAvailableSubCommands}}

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}
{{- if .HasExample}}

Examples:
{{.Example}}{{end}}

{{if .HasAvailableSubCommands}}Run "{{.CommandPath}} COMMAND --help" for more about a command.
{{else}}Flags:
{{.Flags.FlagUsagesWrapped 100}}{{end}}`

// explainUsage sets how the commands below root show help and report bad flags.
func explainUsage(root *cobra.Command) {
	root.SetUsageTemplate(usageTemplate)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		var bad *pflag.InvalidValueError
		if errors.As(err, &bad) {
			return badValue("--"+bad.GetFlag().Name, bad.GetFlag(), bad.GetValue(), bad.Unwrap())
		}
		return usageError{err}
	})
	// Cobra's own help command succeeds on an unknown topic.
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Run = nil
	help.RunE = func(_ *cobra.Command, args []string) error {
		cmd, rest, _ := root.Find(args)
		if len(rest) > 0 {
			return unknownCommand(cmd, rest[0])
		}
		cmd.InitDefaultHelpFlag()
		return cmd.Help()
	}
}

// badValue reports a value that a flag refused. The source is the flag or its variable.
func badValue(source string, flag *pflag.Flag, value string, reason error) error {
	if flag.Value.Type() == "bool" {
		reason = errors.New("use true or false")
	}
	_, secret := flag.Annotations[secretAnnotation]
	if secret || strings.HasPrefix(reason.Error(), strconv.Quote(value)) {
		return usagef("bad value for %s: %w", source, reason)
	}
	return usagef("bad value %q for %s: %w", value, source, reason)
}

// group makes cmd a command that only holds others.
func group(cmd *cobra.Command, members ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(members...)
	cmd.SuggestionsMinimumDistance = 2
	cmd.Args = cobra.ArbitraryArgs
	// Otherwise a mistyped command is reported as its first flag being unknown.
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 || args[0] == "-h" || args[0] == "--help":
			return cmd.Help()
		case args[0] == "--version" && !cmd.HasParent():
			return currentBuild().print(cmd.OutOrStdout())
		case strings.HasPrefix(args[0], "-"):
			name, _, _ := strings.Cut(args[0], "=")
			return usagef("unknown flag %s; flags go after the command", name)
		default:
			return unknownCommand(cmd, args[0])
		}
	}
	return cmd
}

func unknownCommand(parent *cobra.Command, name string) error {
	if near := parent.SuggestionsFor(name); len(near) > 0 {
		return usagef("unknown command %q; did you mean \"%s %s\"?", name, parent.CommandPath(), near[0])
	}
	// Several groups have a create or a list, and the likeliest is meant for links.
	groups := parent.Commands()
	if links, _, _ := parent.Find([]string{"link"}); links != parent {
		groups = append([]*cobra.Command{links}, groups...)
	}
	for _, sub := range groups {
		if found, _, _ := sub.Find([]string{name}); found != sub {
			return usagef("unknown command %q; did you mean %q?", name, found.CommandPath())
		}
	}
	return usagef("unknown command %q", name)
}

// takes checks that a command has exactly the arguments described.
func takes(described ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch n := len(described); {
		case len(args) < n:
			return usagef("missing %s", described[len(args)])
		case len(args) > n:
			return usagef("unexpected argument %q", args[n])
		}
		return nil
	}
}

// argumentOrFlag lets a command's one argument stand for a flag, as if that were typed.
func argumentOrFlag(flag, described string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch f := cmd.Flags().Lookup(flag); {
		case len(args) == 0:
			return nil
		case len(args) > 1:
			return takes(described)(cmd, args)
		case f.Changed:
			return usagef("give %s as an argument or with --%s, not both", described, flag)
		default:
			if err := f.Value.Set(args[0]); err != nil {
				return badValue(described, f, args[0], err)
			}
			f.Changed = true
			return nil
		}
	}
}

// spellings lets flags be typed by other names too, which help does not show.
func spellings(flags *pflag.FlagSet, others map[string]string) {
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(others[name], name))
	})
}
