package linkcmd

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"ringlet/client/wire"
)

// The short forms of a rule and of a side, which people type and read.

// conditionWord matches NAME=VALUE, and no URL.
var conditionWord = regexp.MustCompile(`^[A-Za-z]+=`)

type listCondition struct {
	name    string
	entries *[]string
}

func listConditions(w *wire.When) []listCondition {
	return []listCondition{{"os", &w.OS}, {"device", &w.Device}, {"country", &w.Country}, {"language", &w.Language}, {"network", &w.Network}}
}

// parseRule reads conditions and then a URL, with spaces between them.
func parseRule(text string) (rule wire.Rule, _ error) {
	words := strings.Fields(text)
	last := len(words) - 1
	// A rule whose URL came from an unset variable ends in a condition, or in an entry of one.
	if last < 1 || conditionWord.MatchString(words[last]) || !strings.ContainsAny(words[last], ".:") {
		return rule, errors.New("give conditions and then a URL, all in one pair of quotes, as in 'os=ios,android https://example.com/'")
	}
	rule.LongURL = words[last]
	for _, word := range words[:last] {
		if !conditionWord.MatchString(word) {
			return rule, fmt.Errorf("%q is no condition; write one without spaces, as in country=DE,AT, and the URL last", word)
		}
		name, value, _ := strings.Cut(word, "=")
		if err := addCondition(&rule.When, strings.ToLower(name), value); err != nil {
			return rule, err
		}
	}
	return rule, checkRule(rule)
}

func addCondition(w *wire.When, name, value string) error {
	if value == "" {
		return fmt.Errorf("%s has no value", name)
	}
	for _, c := range listConditions(w) {
		if c.name == name {
			*c.entries = append(*c.entries, strings.Split(value, ",")...)
			return nil
		}
	}
	switch name {
	case "query":
		return addQuery(w, value)
	case "after":
		return setOnce(&w.After, name, value)
	case "before":
		return setOnce(&w.Before, name, value)
	}
	return fmt.Errorf("there is no condition %q; use country, os, device, language, network, query, after or before", name)
}

func setOnce(at *wire.Time, name, value string) error {
	if *at != "" {
		return fmt.Errorf("%s is given twice", name)
	}
	*at = wire.Time(value)
	return nil
}

// addQuery reads parameters as a URL has them.
func addQuery(w *wire.When, text string) error {
	parameters, err := url.ParseQuery(text)
	if err != nil || !strings.Contains(text, "=") {
		return errors.New("write query as in a URL, such as query=source=qr&city=New%20York")
	}
	if w.Query == nil {
		w.Query = map[string]string{}
	}
	for name, values := range parameters {
		if _, repeated := w.Query[name]; repeated || len(values) > 1 {
			return fmt.Errorf("query has two values for %q; give each a rule of its own", name)
		}
		w.Query[name] = values[0]
	}
	return nil
}

// formatWhen writes conditions as [parseRule] reads them.
func formatWhen(w *wire.When) string {
	var words []string
	add := func(name, value string) {
		if value != "" {
			words = append(words, name+"="+value)
		}
	}
	for _, c := range listConditions(w) {
		add(c.name, strings.Join(*c.entries, ","))
	}
	parameters := url.Values{}
	for name, value := range w.Query {
		parameters.Set(name, value)
	}
	add("query", parameters.Encode())
	add("after", string(w.After))
	add("before", string(w.Before))
	return strings.Join(words, " ")
}

func parseSide(text string) (wire.Side, error) {
	number, longURL, _ := strings.Cut(text, "=")
	weight, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(number), "%"))
	if err != nil || weight < 1 || strings.TrimSpace(longURL) == "" {
		return wire.Side{}, errors.New("give a whole weight from 1 and a URL, as in 70=https://example.com/a")
	}
	return wire.Side{LongURL: longURL, Weight: weight}, nil
}
