package linkcmd

import (
	"context"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newEdit(env console.Env) *cobra.Command {
	var (
		change          wire.LinkEdit
		many            tagEdit
		tags            []string
		retag           tagChanges
		disable, enable bool
		password        passwordFlags
	)
	cmd := &cobra.Command{
		Use:        "edit CODE | --tag TAG",
		Aliases:    []string{"update"},
		SuggestFor: []string{"set", "disable", "enable", "retarget"},
		Short:      "Change, disable or enable a link, or all links with a tag",
		Long: `Change a link, given its code or its short URL, and show the result.

Only what you name changes: once one change is typed, the variables of the others are ignored.

` + rulesHelp + `

With --tag in place of the code, every link with that tag gets a new destination or expiry, or is
disabled or enabled. Try it with --dry-run first. Visitors follow the change within two seconds, while
a job on the server rewrites the links. Ctrl-C leaves that running, and "ringlet job undo" undoes it.`,
		Example: `  ringlet link edit sale --url https://example.com/summer-sale
  ringlet link edit sale --tags summer,email --expires-at never
  ringlet link edit sale --add-tag print
  ringlet link edit sale --disable
  ringlet link edit sale --rule 'os=ios https://apps.example/ios' --split none
  ringlet link edit sale --ask-password --max-clicks none
  ringlet link edit --tag spring --ttl 7d
  ringlet link edit --tag spring --replace-prefix https://old.example/ --with https://new.example/ --dry-run`,
	}
	f := cmd.Flags()
	f.Var(flags.OptionalText(&change.LongURL), "url", "send visitors to this `URL`")
	f.Var(flags.OptionalText(&change.Title), "title", "replace the title with this `TEXT`; \"\" removes it")
	f.Var(flags.List(&tags), "tags", "replace the tags with this `LIST`, such as a,b; \"\" removes them")
	retag.addFlags(f)
	f.Var(flags.OptionalText(&change.Ref), "ref", "replace your own `ID` for the link; \"\" removes it")
	flags.Expiry(cmd, &change.TTL, &change.ExpiresAt)
	redirect := redirectFlag(cmd)
	settings := addSettings(f, allSettings(wordings), &change.Settings)
	settings = append(settings, password.addWithRemoval(cmd)...)
	f.BoolVar(&disable, "disable", false, "answer 410 Gone until the link is enabled again")
	f.BoolVar(&enable, "enable", false, "undo --disable")
	flags.Exclusive(f, "disable", "enable")
	many.addFlags(f)
	// A RINGLET_TTL meant for new links must not put an end to one whose title is being fixed, nor to a whole tag.
	oneLinkOnly := append([]string{"title", "tags", "add-tag", "remove-tag", "ref", "redirect"}, settings...)
	others := []string{"url", "ttl", "expires-at", "disable", "enable", "tag", "replace-prefix", "with"}
	flags.Together(f, slices.Concat(oneLinkOnly, others)...)
	name := remote.LinkOrTag(cmd)
	cmd.Args = cobra.MatchAll(func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 || !f.Changed("tag"):
			return nil
		case f.Changed("replace-prefix") && !f.Changed("with"):
			return flags.Usagef("unexpected argument %q; the new prefix goes after --with", args[0])
		default:
			return flags.Usagef("give a link or --tag, not both: --tag changes every link with that tag, and --add-tag tags one link")
		}
	}, cmd.Args)
	password.guardArguments(cmd)

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if disable || enable {
			change.Disabled = &disable
		}
		if tags != nil {
			change.Tags = &tags
		}
		change.Redirect = unlessZero(*redirect)
		if f.Changed("tag") {
			return many.check(f, oneLinkOnly, change, env.Now())
		}
		if name.Code == "" {
			return flags.Usagef("missing %s, or --tag for all links with a tag", remote.CodeArgument)
		}
		if flag := flags.FirstChanged(f, "replace-prefix", "with", "dry-run"); flag != "" {
			return flags.Usagef("%s works only with --tag, and not on one link", flag)
		}
		if err := password.read(cmd, env, &change.Password); err != nil {
			return err
		}
		if reflect.ValueOf(change).IsZero() && retag.isEmpty() {
			return flags.Usagef("nothing to change; give a flag such as --url, --title, --tags, --ttl, --disable or --enable")
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		if f.Changed("tag") {
			return many.run(ctx, s)
		}
		target, err := name.Target(ctx, s)
		if err != nil {
			return err
		}
		l, err := retag.edit(ctx, s.API, target, change)
		if err != nil {
			return explainDeleted(s, target, err)
		}
		if disable || change.LongURL != nil {
			tellIfPermanent(s, l.Redirect)
		}
		return printChanged(s, target, l)
	})
}
