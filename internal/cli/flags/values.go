// Package flags adds to cobra what every command needs: checked values, RINGLET_* variables, secrets and usage errors.
package flags

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// Never is the word for no expiry, wherever a lifetime or an end is asked for.
const Never = "never"

// value is a flag that a function reads. The function's error says what to write instead.
type value[T any] struct {
	target *T
	text   string
	parse  func(string) (T, error)
}

// Parsed returns a flag that stores in target. Help shows text, unless empty, as its default.
func Parsed[T any](target *T, text string, parse func(string) (T, error)) pflag.Value {
	return &value[T]{target: target, text: text, parse: parse}
}

func (v *value[T]) Type() string   { return "value" }
func (v *value[T]) String() string { return v.text }

func (v *value[T]) Set(text string) error {
	result, err := v.parse(text)
	if err != nil {
		return err
	}
	*v.target = result
	v.text = text
	return nil
}

// Text returns a flag for text that goes into a request.
func Text(target *string) pflag.Value { return Parsed(target, "", ParseText) }

// OptionalText is [Text] for a field in which empty and absent differ.
func OptionalText(target **string) pflag.Value {
	return Parsed(target, "", func(s string) (*string, error) {
		s, err := ParseText(s)
		return &s, err
	})
}

// OptionalSwitch returns a flag that takes true or false, and leaves target nil unless it is given.
func OptionalSwitch(target **bool) pflag.Value {
	return Parsed(target, "", func(s string) (*bool, error) {
		on, err := strconv.ParseBool(s)
		if err != nil {
			return nil, errors.New("use true or false")
		}
		return &on, nil
	})
}

// Number returns a flag for a whole number from low to high. Help shows target's value as its default.
func Number[N int | int64](target *N, low, high N) pflag.Value {
	return Parsed(target, fmt.Sprint(*target), func(s string) (N, error) {
		n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 64)
		if err != nil || n < int64(low) || n > int64(high) {
			return 0, fmt.Errorf("use a number from %d to %d", low, high)
		}
		return N(n), nil
	})
}

// Duration returns a flag for a duration above zero. Help shows target's value as its default.
func Duration(target *time.Duration) pflag.Value {
	return Parsed(target, link.FormatDuration(*target), ParseDuration)
}

// ParseText refuses bytes that JSON would silently turn into U+FFFD.
func ParseText(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", errors.New("use UTF-8 text")
	}
	return s, nil
}

// List returns a flag that can be repeated and takes items separated by commas.
// They replace target's, which help shows as the default. Once set, even to "", target is not nil.
func List(target *[]string) pflag.Value {
	items := []string{}
	return Parsed(target, strings.Join(*target, ","), func(s string) ([]string, error) {
		for item := range strings.SplitSeq(s, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
		_, err := ParseText(s)
		return items, err
	})
}

// Choice adds a flag that takes one of a few words, which the shell can complete.
func Choice[T comparable](cmd *cobra.Command, target *T, name, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = strings.ToLower(fmt.Sprint(choice))
	}
	listed := strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
	shown := ""
	if i := slices.Index(choices, *target); i >= 0 {
		shown = words[i]
	}
	cmd.Flags().Var(Parsed(target, shown, func(s string) (choice T, err error) {
		i := slices.Index(words, strings.ToLower(strings.TrimSpace(s)))
		if i < 0 {
			return choice, errors.New("use " + listed)
		}
		return choices[i], nil
	}), name, usage+": "+listed)
	Complete(cmd, name, words)
}

// Complete lets the shell offer words as a flag's value.
func Complete(cmd *cobra.Command, name string, words []string) {
	// This fails only for a flag that is missing or has completions already.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// ParseDuration reads a duration above zero, such as 12h or 30d.
func ParseDuration(s string) (time.Duration, error) {
	return link.ParseDuration(strings.TrimSpace(s))
}

// DurationOr is [Duration] that also takes a word for zero, or a plain zero. Help does not show a negative default.
func DurationOr(target *time.Duration, zero string) pflag.Value {
	shown := ""
	if *target == 0 {
		shown = zero
	} else if *target > 0 {
		shown = link.FormatDuration(*target)
	}
	return Parsed(target, shown, func(s string) (time.Duration, error) {
		s = strings.TrimSpace(s)
		if d, err := time.ParseDuration(s); (err == nil && d == 0) || strings.EqualFold(s, zero) {
			return 0, nil
		}
		d, err := ParseDuration(s)
		if err != nil {
			return 0, fmt.Errorf("%w (%q is allowed too)", err, zero)
		}
		return d, nil
	})
}

// CheckTime refuses what is not RFC 3339, and names the word that the flag takes too.
func CheckTime(s, word string) error {
	if _, err := time.Parse(time.RFC3339, s); err != nil {
		return errors.New("use a time with its zone, such as 2030-01-31T18:00:00Z or 2030-01-31T18:00:00+02:00, or " + word)
	}
	return nil
}

// CodeStyles returns the styles of generated codes.
func CodeStyles() []string { return []string{"snowflake", "compact"} }

// Expiry adds --ttl and --expires-at, which fill in the request fields of the same names.
func Expiry(cmd *cobra.Command, ttl **string, at *wire.Optional[wire.Time]) {
	parseTTL := func(s string) (*string, error) {
		s = strings.TrimSpace(s)
		if strings.EqualFold(s, Never) {
			*at = wire.Null[wire.Time]()
			return nil, nil
		}
		*at = wire.Optional[wire.Time]{}
		if _, err := ParseDuration(s); err != nil {
			return nil, fmt.Errorf("%w (%q is allowed too)", err, Never)
		}
		return &s, nil
	}
	parseEnd := func(s string) (wire.Optional[wire.Time], error) {
		s = strings.TrimSpace(s)
		if strings.EqualFold(s, Never) {
			return wire.Null[wire.Time](), nil
		}
		return wire.Some(wire.Time(s)), CheckTime(s, Never)
	}
	f := cmd.Flags()
	f.Var(Parsed(ttl, "", parseTTL), "ttl", "expire after this `DURATION`, such as 90s, 12h or 30d, or never")
	f.Var(Parsed(at, "", parseEnd), "expires-at", "expire at this `TIME`, such as 2030-01-31T18:00:00Z, or never")
	Exclusive(f, "ttl", "expires-at")
}
