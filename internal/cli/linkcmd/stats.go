package linkcmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

const (
	defaultTop = 5
	// A period of fewDays or less is drawn by the hour.
	fewDays = 3
)

func newStats(env console.Env) *cobra.Command {
	var (
		tag    string
		period client.Period
		top    = defaultTop
	)
	cmd := &cobra.Command{
		Use:        "stats [CODE | --tag TAG]",
		Aliases:    []string{"clicks"},
		SuggestFor: []string{"statistics", "analytics", "visits"},
		Short:      "Show the clicks of a link, a tag or the whole workspace",
		Long: `Show when, from where and on what a link was clicked, or all links with a tag together.
With neither, it shows the workspace's clicks, top links and top campaigns.

Clicks are people's. Bots and chat previews are counted apart. A click shows within seconds.`,
		Example: `  ringlet link stats sale
  ringlet link stats --from 30d
  ringlet link stats sale --from 7d --unit hour
  ringlet link stats --tag spring --from 2030-03-01 --to 2030-03-31 --tz Asia/Kolkata --json`,
	}
	f := cmd.Flags()
	f.Var(flags.Parsed(&tag, "", parseTag), "tag", "count all links with this `TAG`, instead of one link")
	flags.Period(f, &period.From, &period.To, env.Now)
	flags.Choice(cmd, &period.Unit, "unit", "`UNIT` of the series, if not what suits the period", "hour", "day")
	f.Var(flags.Text(&period.Zone), "tz", "the time `ZONE` of days and dates, such as Europe/Paris or UTC, if not this machine's")
	f.Var(flags.Number(&top, 1, 1000), "top", "show the `N` largest entries of each list")
	name := remote.LinkOrTag(cmd)

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if name.Code == "" && flags.Typed(f.Lookup("domain")) {
			return flags.Usagef("missing %s; the workspace's clicks cover all domains", remote.CodeArgument)
		}
		if period.Zone == "" || strings.EqualFold(period.Zone, "local") {
			period.Zone = console.LocalZone(env.Getenv, "/etc")
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		view := statsView{top: top, width: s.Width(s.Stdout)}
		err := view.read(ctx, &s, name, tag, period)
		if err == nil && !s.JSON && period.Unit == "" && len(view.Series) <= fewDays && view.Clicks > 0 {
			period.Unit = "hour"
			err = view.read(ctx, &s, name, tag, period)
		}
		if err != nil {
			return err
		}
		if s.JSON {
			return s.PrintResponse()
		}
		return view.print(s.Stdout)
	})
}

// read gets the stats of the link if one is named, or else of the tag, or else of the workspace.
func (v *statsView) read(ctx context.Context, s *remote.Session, name *remote.LinkName, tag string, p client.Period) (err error) {
	if name.Code == "" && tag == "" {
		v.subject = [2]string{"Links:", "all of the workspace"}
		v.Stats, err = s.API.WorkspaceStats(ctx, p)
		return err
	}
	if name.Code == "" {
		v.Stats, err = s.API.TagStats(ctx, tag, p)
		if err != nil {
			return err
		}
		v.subject = [2]string{"Tag:", fmt.Sprintf("%s (%s)", tag, console.Count(valueOf(v.Links), "link"))}
		return nil
	}
	target, err := name.Read(ctx, s, func(target client.Target) (err error) {
		v.Stats, err = s.API.LinkStats(ctx, target, p)
		return err
	})
	v.subject = [2]string{"Link:", remote.Label(target)}
	return explainDeleted(*s, target, err)
}
