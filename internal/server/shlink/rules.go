package shlink

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
	"ringlet/internal/transfer/routing"
)

// maxRulesShown bounds the rules that a link's lists of countries and the like turn into.
const maxRulesShown = 1000

func (c *call) listRules(ctx context.Context) (any, error) {
	r, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	if r.Split != nil {
		return nil, cannotShow("splits its visitors among destinations")
	}
	return showRules(r)
}

func (c *call) setRules(ctx context.Context) (any, error) {
	name, err := c.linkName()
	if err != nil {
		return nil, err
	}
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	rules := readRules(body)
	if err := body.done(); err != nil {
		return nil, err
	}
	settings, err := link.ParseSettings(wire.Settings{Rules: wire.Some(rules)})
	if err != nil {
		return nil, err
	}
	// A client that adds a rule sends back those that it has read, and so would drop the ones that it could not.
	if current, err := c.Links.Get(ctx, c.caller, name); err == nil && len(rules) > 0 {
		if _, err := showRules(&current); err != nil {
			return nil, err
		}
	}
	result := c.Links.Update(ctx, c.caller, name, links.Edit{Settings: settings})
	if result.Err != nil {
		return nil, result.Err
	}
	shown, err := showRules(&result.Link)
	if result.Only != nil {
		delete(shown, "defaultLongUrl")
	}
	return shown, err
}

func readRules(body *fields) (rules []wire.Rule) {
	body.skip("defaultLongUrl") // clients send back what they have read
	if _, isList := body.values["redirectRules"].([]any); !isList {
		body.fail("redirectRules", "must be a list; an empty one removes all rules")
	}
	body.each("redirectRules", func(rule *fields) {
		rule.skip("priority") // the order of the list decides
		var conditions []routing.ShlinkCondition
		rule.each("conditions", func(condition *fields) { conditions = append(conditions, readCondition(condition)) })
		when, ok := routing.ShlinkWhen(conditions)
		if !ok || len(conditions) == 0 {
			rule.fail("conditions", "there must be at least one, and no two of one type")
		}
		rules = append(rules, wire.Rule{When: when, LongURL: rule.text("longUrl")})
	})
	return rules
}

func readCondition(from *fields) routing.ShlinkCondition {
	condition := routing.ShlinkCondition{Type: from.text("type"), Key: from.text("matchKey")}
	switch condition.Type {
	case "after-date", "before-date":
		if at := from.time("matchValue"); !at.IsZero() {
			condition.Value = at.Format(time.RFC3339Nano)
		}
	case "valueless-query-param":
		from.skip("matchValue")
	default:
		condition.Value = from.text("matchValue")
	}
	if condition.Value == "" && condition.Type != "valueless-query-param" && condition.Type != "any-value-query-param" {
		from.fail("matchValue", "is missing")
	}
	if _, known := routing.ShlinkWhen([]routing.ShlinkCondition{condition}); !known {
		from.fail("type", "Ringlet has no condition %.40q", condition.Type)
	}
	return condition
}

func cannotShow(what string) error {
	return plainProblem(http.StatusNotImplemented, "this link "+what+", which Shlink's API cannot show; use Ringlet's own")
}

// showRules gives a rule for each combination of a rule's lists, since a condition of Shlink's has one value.
func showRules(r *link.Record) (object, error) {
	var shown []object
	for _, rule := range r.Rules {
		choices, err := conditionChoices(rule.Conditions)
		if err != nil {
			return nil, err
		}
		combinations := [][]object{nil}
		for _, anyOf := range choices {
			if len(shown)+len(combinations)*len(anyOf) > maxRulesShown {
				return nil, cannotShow(fmt.Sprintf("has rules with more than %d combinations of values", maxRulesShown))
			}
			combinations = combine(combinations, anyOf)
		}
		for _, conditions := range combinations {
			shown = append(shown, object{"longUrl": rule.URL, "priority": len(shown) + 1, "conditions": conditions})
		}
	}
	return object{"defaultLongUrl": r.LongURL, "redirectRules": shown}, nil
}

func combine(combinations [][]object, anyOf []object) (longer [][]object) {
	for _, combination := range combinations {
		for _, condition := range anyOf {
			longer = append(longer, append(slices.Clone(combination), condition))
		}
	}
	return longer
}

// conditionChoices returns lists of conditions. A rule holds if one of each list does.
func conditionChoices(when *link.Conditions) (choices [][]object, _ error) {
	add := func(kind, key string, values ...string) {
		var anyOf []object
		for _, value := range values {
			anyOf = append(anyOf, object{"type": kind, "matchKey": orNull(key), "matchValue": orNull(value)})
		}
		if anyOf != nil {
			choices = append(choices, anyOf)
		}
	}
	if when.Devices != nil {
		return nil, cannotShow("has a rule for the devices " + strings.Join(when.Devices, ", "))
	}
	add("device", "", showSystems(when.Systems)...)
	add("language", "", when.Languages...)
	for _, p := range when.Query {
		if p.Value == "" {
			add("valueless-query-param", p.Name, "")
		} else {
			add("query-param", p.Name, p.Value)
		}
	}
	add("ip-address", "", showNetworks(when.Networks)...)
	add("geolocation-country-code", "", when.Countries...)
	if when.After != 0 {
		add("after-date", "", time.UnixMilli(when.After).UTC().Format(timeLayout))
	}
	if when.Before != 0 {
		add("before-date", "", time.UnixMilli(when.Before).UTC().Format(timeLayout))
	}
	return choices, nil
}

// showSystems returns Shlink's devices, which are systems or groups of them.
func showSystems(systems []string) []string {
	sorted := slices.Sorted(slices.Values(systems))
	for _, group := range []string{"mobile", "desktop"} {
		if slices.Equal(sorted, slices.Sorted(slices.Values(routing.ShlinkSystems(group)))) {
			return []string{group}
		}
	}
	return systems
}

func showNetworks(networks []netip.Prefix) (shown []string) {
	for _, network := range networks {
		if network.IsSingleIP() {
			shown = append(shown, network.Addr().String())
		} else {
			shown = append(shown, network.String())
		}
	}
	return shown
}
