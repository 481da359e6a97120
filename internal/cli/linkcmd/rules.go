package linkcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/pflag"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/link"
)

// noList is the word that clears the rules or the split. An empty value does not, since it may come from an unset variable.
const noList = "none"

const rulesHelp = `A --rule is conditions, all of which must hold, and then a URL. The first rule that matches wins:
  country=DE,AT   os=ios,android,windows,macos,linux,chromeos   device=mobile,tablet,desktop,tv
  language=de,pt-BR   network=203.0.113.0/24   query=source=qr   after=TIME   before=TIME`

func addRuleFlags(f *pflag.FlagSet, given *wire.Settings) []string {
	list := listFlags[wire.Rule]{field: &given.Rules, parseItem: parseRule}
	f.Func("rule", "a `RULE` such as 'os=ios country=DE https://example.com/'; repeat the flag to give all the link's rules", list.add)
	f.Func("rules", "all rules as the API's `JSON`, or @FILE to read that, or none", list.replace)
	return typedEither(f, "rule", "rules")
}

func addSplitFlags(f *pflag.FlagSet, given *wire.Settings) []string {
	list := listFlags[wire.Side]{field: &given.Split, parseItem: parseSide}
	f.Func("side", "share out the visitors whom no rule matches: give `WEIGHT=URL` for each of 2 to 10 sides", list.add)
	f.Func("split", "all sides as the API's `JSON`, or @FILE to read that, or none", list.replace)
	return typedEither(f, "side", "split")
}

func typedEither(f *pflag.FlagSet, a, b string) []string {
	flags.TypedOnly(f, a, b)
	flags.Exclusive(f, a, b)
	return []string{a, b}
}

// listFlags fill in a setting that is a list, an item at a time or whole.
type listFlags[T any] struct {
	field     *wire.Optional[[]T]
	parseItem func(text string) (T, error)
}

func (l listFlags[T]) add(text string) error {
	if _, err := flags.ParseText(text); err != nil {
		return err
	}
	item, err := l.parseItem(text)
	*l.field = wire.Some(append(l.field.Value, item))
	return err
}

func (l listFlags[T]) replace(text string) error {
	if len(l.field.Value) > 0 {
		return errors.New("the list is given already; give it once, as JSON or in the short form")
	}
	if strings.EqualFold(strings.TrimSpace(text), noList) {
		*l.field = wire.Null[[]T]()
		return nil
	}
	if path, isFile := strings.CutPrefix(text, "@"); isFile {
		content, err := flags.ReadJSONFile(path)
		if err != nil {
			return err
		}
		text = string(content)
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "[") && strings.TrimSpace(text) != "null" {
		return errors.New("use a JSON list as the API takes it, or @FILE with one, or " + noList)
	}
	// A misspelt condition that was passed over would widen its rule.
	err := json.Unmarshal([]byte(text), l.field, json.RejectUnknownMembers(true))
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return fmt.Errorf("the API has no field %q here", mismatch.JSONPointer.LastToken())
		}
		return fmt.Errorf("the value at %s is not of the kind that the API takes", mismatch.JSONPointer)
	}
	if err != nil {
		return fmt.Errorf("this is not valid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return nil
}

// checkRule finds a mistake before the server does, whose message would name the rule by its index.
func checkRule(rule wire.Rule) error {
	_, err := link.ParseSettings(wire.Settings{Rules: wire.Some([]wire.Rule{rule})})
	if err != nil {
		return errors.New(strings.TrimLeft(strings.TrimPrefix(err.Error(), "rules[0].when"), ".: "))
	}
	return nil
}

// ownDestination says so if a split has taken the place of a link's destination, so that an edit of that moves nobody.
func ownDestination(l *wire.Link) string {
	isSide := slices.ContainsFunc(l.Split.Value, func(side wire.Side) bool { return side.LongURL == l.LongURL })
	if len(l.Split.Value) == 0 || isSide {
		return l.LongURL
	}
	return l.LongURL + " (not used while the link has a split)"
}

func ruleLines(l *wire.Link) (lines []string) {
	for i, rule := range l.Rules.Value {
		lines = append(lines, fmt.Sprintf("%d. %s %s", i+1, formatWhen(&rule.When), markBlocked(l, rule.LongURL)))
	}
	return lines
}

func splitLines(l *wire.Link) (lines []string) {
	total := 0
	for _, side := range l.Split.Value {
		total += side.Weight
	}
	for _, side := range l.Split.Value {
		share := console.Percent(float64(side.Weight) / float64(total))
		lines = append(lines, fmt.Sprintf("%s (weight %d) %s", share, side.Weight, markBlocked(l, side.LongURL)))
	}
	return lines
}

func markBlocked(l *wire.Link, url string) string {
	if slices.Contains(l.BlockedURLs, url) {
		return url + blockedNote
	}
	return url
}
