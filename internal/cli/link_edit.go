package cli

import (
	"context"
	"reflect"

	"github.com/spf13/cobra"

	"ringlet/internal/client"
)

func newLinkEdit(env Env) *cobra.Command {
	var (
		change          client.Change
		disable, enable bool
	)
	cmd := &cobra.Command{
		Use:        "edit CODE",
		SuggestFor: []string{"update", "set", "disable", "enable"},
		Short:      "Change, disable or enable a link",
		Long: `Change a link, given its code or its short URL, and show the result.

Only what you name changes: once one change is typed, the variables of the others are ignored.`,
		Example: `  ringlet link edit sale --url https://example.com/summer-sale
  ringlet link edit sale --tags summer,email --expires-at never
  ringlet link edit sale --disable`,
		PreRunE: func(*cobra.Command, []string) error {
			if disable || enable {
				change.Disabled = &disable
			}
			if reflect.ValueOf(change).IsZero() {
				return usagef("nothing to change; give --url, --title, --tags, --ttl, --expires-at, --redirect, --cdn, --disable or --enable")
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.Var(parsed(&change.LongURL, "", parseOptionalText), "url", "send visitors to this `URL`")
	f.Var(parsed(&change.Title, "", parseOptionalText), "title", "replace the title with this `TEXT`; \"\" removes it")
	f.Var(listValue(&change.Tags), "tags", "replace the tags with this `LIST`, such as a,b; \"\" removes them")
	expiryFlags(cmd, &change.TTL, &change.ExpiresAt)
	redirectFlag(cmd, &change.Redirect)
	cdnFlag(cmd, &change.CDNTTL)
	f.BoolVar(&disable, "disable", false, "answer 410 Gone until the link is enabled again")
	f.BoolVar(&enable, "enable", false, "undo --disable")
	exclusive(f, "disable", "enable")
	// A RINGLET_TTL meant for new links must not put an end to one whose title is being fixed.
	together(f, "url", "title", "tags", "ttl", "expires-at", "redirect", "cdn", "disable", "enable")
	target := targetArgument(cmd)

	return clientCommand(env, cmd, func(ctx context.Context, s session) error {
		reply, err := s.api.EditLink(ctx, *target, change)
		if err != nil {
			return err
		}
		return s.printLink(reply)
	})
}

func parseOptionalText(s string) (*string, error) {
	s, err := parseText(s)
	return &s, err
}
