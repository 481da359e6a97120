package link

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"ringlet/client/wire"
	"ringlet/geo"
	"ringlet/internal/visitor/useragent"
)

// Limits on a link's rules.
const (
	MaxRules = 50
	// maxEntries bounds each list of a rule. There are about 250 countries.
	maxEntries    = 250
	maxParameters = 20
	// maxRulesBytes bounds the stored form of all rules, which every cache holds and every peer is sent.
	maxRulesBytes = 64 << 10
)

func parseRules(name string, sent []wire.Rule) ([]Rule, error) {
	if len(sent) > MaxRules {
		return nil, Invalidf("%s: %d is more than the limit of %d rules", name, len(sent), MaxRules)
	}
	rules := make([]Rule, len(sent))
	for i := range sent {
		conditions, err := parseWhen(fmt.Sprintf("%s[%d].when", name, i), &sent[i].When)
		if err != nil {
			return nil, err
		}
		rules[i] = Rule{Destination{URL: sent[i].LongURL}, &conditions}
	}
	return rules, nil
}

func parseWhen(name string, when *wire.When) (r Conditions, err error) {
	var errs [8]error
	r.Countries, errs[0] = parseEach(name+".country", when.Country, ParseCountry)
	r.Systems, errs[1] = parseEach(name+".os", when.OS, ParseSystem)
	r.Devices, errs[2] = parseEach(name+".device", when.Device, ParseDevice)
	r.Languages, errs[3] = parseEach(name+".language", when.Language, ParseLanguage)
	r.Networks, errs[4] = parseEach(name+".network", when.Network, parseNetwork)
	r.Query, errs[5] = parseQuery(name+".query", when.Query)
	r.After, errs[6] = parseMillis(name+".after", when.After)
	r.Before, errs[7] = parseMillis(name+".before", when.Before)
	entries := len(r.Countries) + len(r.Systems) + len(r.Devices) + len(r.Languages) + len(r.Networks) + len(r.Query)
	switch err := cmp.Or(errs[:]...); {
	case err != nil:
		return r, err
	case entries == 0 && r.After == 0 && r.Before == 0:
		return r, Invalidf("%s: has no condition; give country, os, device, language, network, query, after or before", name)
	case r.Before != 0 && r.After >= r.Before:
		return r, Invalidf("%s: after is not earlier than before, so the rule would never hold; move one of them", name)
	}
	return r, nil
}

// parseEach reads a list, and drops its repeats. It returns nil if there is none.
func parseEach[T comparable](name string, sent []string, parse func(name, text string) (T, error)) (list []T, _ error) {
	switch {
	case sent != nil && len(sent) == 0:
		return nil, Invalidf("%s: is empty; give at least one, or leave the condition out", name)
	case len(sent) > maxEntries:
		return nil, Invalidf("%s: %d is more than the limit of %d entries", name, len(sent), maxEntries)
	}
	for _, text := range sent {
		entry, err := parse(name, strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(list, entry) {
			list = append(list, entry)
		}
	}
	return list, nil
}

// ParseCountry returns an ISO 3166-1 code in capitals.
func ParseCountry(name, text string) (string, error) {
	code := strings.ToUpper(text)
	_, known := geo.CountryCentre(code)
	switch {
	case code == "UK":
		return "", Invalidf("%s: the code of the United Kingdom is GB", name)
	case code == "EU" || code == "AP":
		return "", Invalidf("%s: %s is not one country; list the countries that you mean", name, code)
	case !known:
		return "", Invalidf("%s: %.40q is not a country's two-letter ISO code, such as DE", name, text)
	}
	return code, nil
}

// ParseSystem returns one of [useragent.Systems].
func ParseSystem(name, text string) (string, error) {
	return parseChoice(name, text, useragent.Systems())
}

// ParseDevice returns one of [useragent.Devices].
func ParseDevice(name, text string) (string, error) {
	return parseChoice(name, text, useragent.Devices())
}

func parseChoice(name, text string, choices []string) (string, error) {
	if choice := strings.ToLower(text); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", Invalidf("%s: %.40q is not one of %s", name, text, strings.Join(choices, ", "))
}

// ParseLanguage returns a language tag in its usual letter case.
func ParseLanguage(name, text string) (string, error) {
	tag, err := language.Raw.Parse(text)
	if err != nil || tag.IsRoot() {
		return "", Invalidf("%s: %.40q is not a language code, such as de or pt-BR", name, text)
	}
	return tag.String(), nil
}

// parseNetwork takes a single address too.
func parseNetwork(name, text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	if address, notOne := netip.ParseAddr(text); notOne == nil {
		network, err = address.Prefix(address.BitLen())
	}
	if err != nil {
		return network, Invalidf("%s: %.60q is not a network, such as 203.0.113.0/24", name, text)
	}
	if network = network.Masked(); network.Addr().Is4In6() {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	return network, nil
}

func parseQuery(name string, sent map[string]string) (query []Parameter, _ error) {
	switch _, unnamed := sent[""]; {
	case sent != nil && len(sent) == 0:
		return nil, Invalidf("%s: is empty; give a name and its value, or leave the condition out", name)
	case len(sent) > maxParameters:
		return nil, Invalidf("%s: %d is more than the limit of %d parameters", name, len(sent), maxParameters)
	case unnamed:
		return nil, Invalidf("%s: a parameter has no name", name)
	}
	for _, parameter := range slices.Sorted(maps.Keys(sent)) {
		query = append(query, Parameter{Name: parameter, Value: sent[parameter]})
	}
	return query, nil
}

// parseMillis returns Unix milliseconds, or zero if no time is given.
func parseMillis(name string, sent wire.Time) (int64, error) {
	if sent == "" {
		return 0, nil
	}
	at, err := ParseTime(name, sent)
	if err == nil && (Millis(at) <= 0 || at.UTC().Year() > 9999) {
		err = Invalidf("%s: must be in the years 1970 to 9999", name)
	}
	return Millis(at), err
}

func checkRules(name string, rules []Rule, destinations Destinations) ([]Rule, error) {
	rules = slices.Clone(rules)
	for i := range rules {
		if err := rules[i].clean(urlField(name, i), destinations); err != nil {
			return nil, err
		}
	}
	return rules, checkRulesSize(rules)
}

func checkRulesSize(rules []Rule) error {
	if size := len(jsonText(rules)); size > maxRulesBytes {
		return Invalidf("rules: take %d bytes, and the limit is %d; use fewer or shorter ones", size, maxRulesBytes)
	}
	return nil
}

func formatRules(rules []Rule) []wire.Rule {
	shown := make([]wire.Rule, len(rules))
	for i, r := range rules {
		when := wire.When{
			Country: r.Countries, OS: r.Systems, Device: r.Devices, Language: r.Languages,
			After: formatMillis(r.After), Before: formatMillis(r.Before),
		}
		for _, network := range r.Networks {
			when.Network = append(when.Network, network.String())
		}
		if r.Query != nil {
			when.Query = map[string]string{}
		}
		for _, p := range r.Query {
			when.Query[p.Name] = p.Value
		}
		shown[i] = wire.Rule{When: when, LongURL: r.URL}
	}
	return shown
}

func formatMillis(millis int64) wire.Time {
	if millis == 0 {
		return ""
	}
	return formatTime(time.UnixMilli(millis))
}
