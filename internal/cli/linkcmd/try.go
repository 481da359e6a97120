package linkcmd

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/visitor/useragent"
)

func newTry(env console.Env) *cobra.Command {
	var trial wire.Trial
	cmd := &cobra.Command{
		Use:        "try CODE",
		SuggestFor: []string{"test", "preview"},
		Short:      "Show where a visitor would go, without counting a click",
		Long: `Show where a link would send the visitor whom you describe. Nothing is changed, counted or used up.

What you leave out is unknown, and matches no condition: an iPhone is --os ios --device mobile.
With --rule, --rules, --side or --split, those are tried in place of the link's own, and not saved.`,
		Example: `  ringlet link try app --os ios --device mobile --country DE
  ringlet link try sale --query source=qr --at 2030-01-31T09:00:00Z --json
  ringlet link try app --language de-AT --rule 'language=de https://example.com/de'`,
	}
	f := cmd.Flags()
	as := &trial.As
	flags.Choice(cmd, &as.OS, "os", "the visitor's `SYSTEM`", useragent.Systems()...)
	flags.Choice(cmd, &as.Device, "device", "the visitor's `DEVICE`", useragent.Devices()...)
	f.Var(flags.Text(&as.Country), "country", "the visitor's country as an ISO `CODE`, if not that of --address")
	f.Var(flags.Text(&as.Language), "language", "the `LANGUAGE` that the visitor's browser asks for first, such as de-AT")
	f.Var(flags.Text(&as.Address), "address", "the visitor's IP `ADDRESS`")
	f.Var(flags.Parsed(&as.Query, "", parseQuery), "query", "the `QUERY` after the short URL, such as source=qr")
	f.Var(flags.Parsed(&as.At, "", parseVisitTime), "at", "the `TIME` of the visit, such as 2030-01-31T09:00:00Z, or now")
	flags.TypedOnly(f, "os", "device", "country", "language", "address", "query", "at")
	addRuleFlags(f, &trial.Edit.Settings)
	addSplitFlags(f, &trial.Edit.Settings)
	name := remote.LinkArgument(cmd)
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		var result *wire.TrialResult
		target, err := name.Read(ctx, &s, func(target client.Target) (err error) {
			trial.Domain, trial.Code = target.Domain, target.Code
			result, err = s.API.Try(ctx, trial)
			return err
		})
		if err != nil {
			return explainDeleted(s, target, err)
		}
		return s.PrintDetails(trialFields(result))
	})
}

func parseQuery(text string) (string, error) { return flags.ParseText(strings.TrimPrefix(text, "?")) }

func parseVisitTime(text string) (wire.Time, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "now") {
		return "", nil
	}
	return wire.Time(text), flags.CheckTime(text, "now")
}

func trialFields(result *wire.TrialResult) [][2]string {
	var lines []string
	for _, d := range result.Destinations {
		line := d.LongURL
		if len(result.Destinations) > 1 {
			line = console.Percent(d.Share) + " " + line
		}
		if d.Blocked {
			line += blockedNote
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		lines = []string{"none"}
	}
	fields := appendLines([][2]string{{"Status", string(result.State)}}, "Destination", lines)
	fields = append(fields, [2]string{"Chosen by", chosenBy(result)})
	if result.AsksPassword {
		fields = append(fields, [2]string{"Password", "asked for first"})
	}
	if result.UsesClick {
		fields = append(fields, [2]string{"Limit", "a real visit uses up one click"})
	}
	return fields
}

// chosenBy numbers rules from 1, as a link's details do.
func chosenBy(result *wire.TrialResult) string {
	switch {
	case result.Rule != nil:
		return "rule " + strconv.Itoa(*result.Rule+1)
	case len(result.Destinations) > 1:
		return "the split, since no rule matches"
	case len(result.Destinations) == 1 && result.State != wire.StateFallback:
		return "default, since no rule matches"
	}
	return ""
}
