package linkcmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/link"
	"ringlet/internal/transfer"
)

// No flag of a guard has a variable: an empty one counts as unset, and would leave the link open.

// maxPasswordFile has room for a password in UTF-16.
const maxPasswordFile = 4 * link.MaxPasswordBytes

func addLimitFlag(f *pflag.FlagSet, given *wire.Settings) []string {
	f.Var(flags.Parsed(&given.MaxClicks, "", transfer.ParseMaxClicks), "max-clicks", "let only `N` people through; none removes the limit")
	flags.TypedOnly(f, "max-clicks")
	return []string{"max-clicks"}
}

func limitLines(l *wire.Link) []string {
	if l.MaxClicks.Value == 0 {
		return nil
	}
	return []string{limitText(l.MaxClicks.Value, l.ClicksUsed)}
}

// limitText writes a limit, and how much of it is used unless that is nil.
func limitText(limit int64, used *int64) string {
	if used == nil {
		return console.Count(limit, "click")
	}
	return fmt.Sprintf("%s of %s used", console.Commas(*used), console.Commas(limit))
}

func passwordLines(l *wire.Link) []string {
	if !l.HasPassword {
		return nil
	}
	return []string{"yes"}
}

// passwordFlags are the ways to give a link's password. No message quotes their values, not even a path: it may be the password.
type passwordFlags struct {
	text, file  string
	ask, remove bool
	names       []string
}

func (p *passwordFlags) add(cmd *cobra.Command) {
	f := cmd.Flags()
	f.BoolVar(&p.ask, "ask-password", false, "ask here for a password that visitors must give")
	f.StringVar(&p.file, "password-file", "", "read that password from this `FILE`, or - for standard input")
	f.StringVar(&p.text, "password", "", "that password as `TEXT`, which your shell's history and the list of processes show")
	p.register(f, "ask-password", "password-file", "password")
}

// addWithRemoval is add for an edit. It returns the flags' names.
func (p *passwordFlags) addWithRemoval(cmd *cobra.Command) []string {
	p.add(cmd)
	cmd.Flags().BoolVar(&p.remove, "no-password", false, "remove the password")
	p.register(cmd.Flags(), "no-password")
	return p.names
}

func (p *passwordFlags) register(f *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.TypedOnly(f, name)
		flags.Conceal(f.Lookup(name))
		for _, other := range p.names {
			flags.Exclusive(f, other, name)
		}
		p.names = append(p.names, name)
	}
}

// guardArguments keeps the message about a stray argument from quoting it, since it may be a part of the password.
func (p *passwordFlags) guardArguments(cmd *cobra.Command) {
	cmd.Args = cobra.MatchAll(func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 && flags.FirstChanged(cmd.Flags(), p.names...) != "" {
			return flags.Usagef("too many arguments; a password goes only after --password, in quotes if it has spaces")
		}
		return nil
	}, cmd.Args)
}

// read fills in a request's password, if a flag is given.
func (p *passwordFlags) read(cmd *cobra.Command, env console.Env, field *wire.Optional[string]) (err error) {
	f := cmd.Flags()
	password := p.text
	switch {
	case p.remove:
		*field = wire.Null[string]()
		return nil
	case p.ask, p.file == "-" && env.CanAsk():
		password, err = askPassword(cmd, env)
	case f.Changed("password-file"):
		password, err = p.readFile(cmd)
	case !f.Changed("password"):
		return nil
	case strings.HasPrefix(password, "--"):
		// An unset variable without quotes leaves the next flag in its place.
		return flags.Usagef("--password is followed by another flag; give a password that starts with -- by --password-file")
	}
	if err != nil {
		return err
	}
	*field = wire.Some(password)
	return checkPassword(*field)
}

func (p *passwordFlags) readFile(cmd *cobra.Command) (text string, err error) {
	if p.file == "-" {
		text, err = flags.ReadText(cmd.InOrStdin(), maxPasswordFile)
	} else {
		text, err = flags.ReadFile(p.file, maxPasswordFile)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use --password-file: %w", err)
	}
	return strings.TrimRight(text, "\r\n"), nil
}

func askPassword(cmd *cobra.Command, env console.Env) (string, error) {
	if !env.CanAsk() {
		return "", flags.Usagef("there is no terminal to ask for the password at; give --password-file FILE, or - for standard input")
	}
	password, err := env.AskSecret(cmd.Context(), "Password for the link:")
	again := password
	if err == nil && password != "" {
		again, err = env.AskSecret(cmd.Context(), "The same again:")
	}
	switch {
	case err != nil:
		return "", errors.New("no password was given, so nothing was changed")
	case again != password:
		return "", errors.New("the two passwords differ, so nothing was changed")
	}
	return password, nil
}

func checkPassword(password wire.Optional[string]) error {
	if strings.TrimSpace(password.Value) == "" {
		return flags.Usagef(`the password is empty, so nothing was changed; to remove one, use "ringlet link edit --no-password"`)
	}
	if _, err := flags.ParseText(password.Value); err != nil {
		return flags.Usagef("password: %w", err)
	}
	if _, err := link.ParseSettings(wire.Settings{Password: password}); err != nil {
		return flags.Usagef("%w", err)
	}
	return nil
}
