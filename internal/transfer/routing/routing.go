// Package routing turns other shorteners' destinations by device, country and the like into Ringlet's rules and splits.
//
// A rule is carried over whole or not at all, since without one of its conditions it would take more visitors than it did.
package routing

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// A Source is a kind of column that holds rules.
type Source struct {
	// Name is the column's, in lower-case letters only.
	Name string
	// read may return some rules along with an error.
	read func(text string) ([]wire.Rule, error)
}

// Sources returns the kinds of column, in the order in which their shorteners try them.
func Sources() []Source {
	ios, android := wire.When{OS: []string{"ios"}}, wire.When{OS: []string{"android"}}
	desktop := wire.When{Device: []string{"desktop"}}
	return []Source{
		{"ios", oneURL(ios)},
		{"android", oneURL(android)},
		{"geo", byCountry},
		{"redirectrules", shlinkRules},
		{"dynamicrouting", bitlyRules},
		{"devicelongurls", byName(map[string]wire.When{"ios": ios, "android": android, "desktop": desktop})},
		{"devicelongurlsios", oneURL(ios)},
		{"devicelongurlsandroid", oneURL(android)},
		{"devicelongurlsdesktop", oneURL(desktop)},
	}
}

// Append adds the rules of a cell to a link's, and reports whether none had to be left out.
func (s Source) Append(rules []wire.Rule, text string) (_ []wire.Rule, complete bool) {
	found, err := s.read(text)
	complete = err == nil
	for _, rule := range found {
		if len(rules) < link.MaxRules && isValid(wire.Settings{Rules: wire.Some([]wire.Rule{rule})}) {
			rules = append(rules, rule)
		} else {
			complete = false
		}
	}
	return rules, complete
}

func isValid(settings wire.Settings) bool {
	_, err := link.ParseSettings(settings)
	return err == nil
}

// oneURL reads a cell that is the destination of some visitors.
func oneURL(when wire.When) func(string) ([]wire.Rule, error) {
	return func(text string) ([]wire.Rule, error) {
		if !strings.Contains(text, ":/") {
			return nil, errors.New("is no URL")
		}
		return []wire.Rule{{When: when, LongURL: text}}, nil
	}
}

// byName reads an object with a destination, or null, for each kind of visitor.
func byName(kinds map[string]wire.When) func(string) ([]wire.Rule, error) {
	return func(text string) (rules []wire.Rule, _ error) {
		var urls map[string]string
		if err := json.Unmarshal([]byte(text), &urls); err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(urls)) {
			if urls[name] != "" {
				rules = append(rules, wire.Rule{When: kinds[name], LongURL: urls[name]})
			}
		}
		return rules, nil
	}
}

// byCountry reads Dub's geo. Countries with one destination share a rule, since a link has only so many.
func byCountry(text string) (rules []wire.Rule, err error) {
	var urls map[string]string
	if err := json.Unmarshal([]byte(text), &urls); err != nil {
		return nil, err
	}
	for _, country := range slices.Sorted(maps.Keys(urls)) {
		url := urls[country]
		if url == "" {
			continue
		}
		if _, unknown := link.ParseCountry("geo", country); unknown != nil {
			err = unknown
			continue
		}
		at := slices.IndexFunc(rules, func(r wire.Rule) bool { return r.LongURL == url })
		if at < 0 {
			at = len(rules)
			rules = append(rules, wire.Rule{LongURL: url})
		}
		rules[at].When.Country = append(rules[at].When.Country, country)
	}
	return rules, err
}

// Variants reads Dub's testVariants. It returns nil if they make no split.
func Variants(text string) (sides []wire.Side) {
	var variants []struct {
		URL        string `json:"url"`
		Percentage int    `json:"percentage"`
	}
	if json.Unmarshal([]byte(text), &variants) != nil {
		return nil
	}
	for _, v := range variants {
		sides = append(sides, wire.Side{LongURL: v.URL, Weight: v.Percentage})
	}
	if !isValid(wire.Settings{Split: wire.Some(sides)}) {
		return nil
	}
	return sides
}
