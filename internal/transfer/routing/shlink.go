package routing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"ringlet/client/wire"
)

type shlinkRule struct {
	LongURL    string            `json:"longUrl"`
	Priority   float64           `json:"priority"`
	Conditions []ShlinkCondition `json:"conditions"`
}

// ShlinkCondition is one condition of a rule, as Shlink's API has it.
type ShlinkCondition struct {
	Type  string `json:"type"`
	Key   string `json:"matchKey"`
	Value string `json:"matchValue"`
}

// shlinkRules reads the list redirectRules of Shlink's API.
func shlinkRules(text string) (rules []wire.Rule, err error) {
	var theirs []shlinkRule
	if err := json.Unmarshal([]byte(text), &theirs); err != nil {
		return nil, err
	}
	slices.SortStableFunc(theirs, func(a, b shlinkRule) int { return cmp.Compare(a.Priority, b.Priority) })
	for _, rule := range theirs {
		if when, ok := ShlinkWhen(rule.Conditions); ok {
			rules = append(rules, wire.Rule{When: when, LongURL: rule.LongURL})
		} else {
			err = errors.New("has a condition that Ringlet lacks")
		}
	}
	return rules, err
}

// ShlinkWhen reports whether Ringlet has a rule's conditions.
// It fails for two conditions of one kind: in Shlink both must hold, and in a list of Ringlet's either may.
func ShlinkWhen(conditions []ShlinkCondition) (when wire.When, ok bool) {
	seen := map[[2]string]bool{}
	for _, c := range conditions {
		kind := [2]string{c.Type}
		if strings.HasSuffix(c.Type, "query-param") {
			kind = [2]string{"query-param", c.Key}
		}
		if seen[kind] || !c.addTo(&when) {
			return when, false
		}
		seen[kind] = true
	}
	return when, true
}

// addTo reports whether Ringlet has such a condition.
func (c *ShlinkCondition) addTo(when *wire.When) bool {
	switch c.Type {
	case "device":
		when.OS = ShlinkSystems(c.Value)
	case "language":
		when.Language = []string{strings.ReplaceAll(c.Value, "_", "-")}
	case "geolocation-country-code":
		when.Country = []string{c.Value}
	case "ip-address":
		when.Network = []string{network(c.Value)}
	case "query-param", "valueless-query-param":
		if when.Query == nil {
			when.Query = map[string]string{}
		}
		when.Query[c.Key] = c.Value
	case "after-date":
		when.After = wire.Time(c.Value)
		return c.Value != ""
	case "before-date":
		when.Before = wire.Time(c.Value)
		return c.Value != ""
	default:
		return false
	}
	return true
}

// ShlinkSystems returns those of a device. Shlink tells mobile from desktop by the system alone.
func ShlinkSystems(device string) []string {
	switch device {
	case "mobile":
		return []string{"ios", "android"}
	case "desktop":
		return []string{"windows", "macos", "linux", "chromeos"}
	}
	return []string{device}
}

// network writes a pattern such as 10.1.*.* as a CIDR, and leaves anything else as it is.
func network(pattern string) string {
	wild := strings.Count(pattern, "*")
	fixed, trailing := strings.CutSuffix(pattern, strings.Repeat(".*", wild))
	if wild == 0 || !trailing {
		return pattern
	}
	return fmt.Sprintf("%s%s/%d", fixed, strings.Repeat(".0", wild), 32-8*wild)
}
