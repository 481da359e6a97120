package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"ringlet/internal/link"
)

// never is the word for no expiry, wherever a lifetime or an end is asked for.
const never = "never"

// value is a flag that a function reads. The function's error says what to write instead.
type value[T any] struct {
	target *T
	text   string
	parse  func(string) (T, error)
}

// parsed returns a flag that stores in target. Help shows text, unless empty, as its default.
func parsed[T any](target *T, text string, parse func(string) (T, error)) *value[T] {
	return &value[T]{target: target, text: text, parse: parse}
}

func (v *value[T]) Type() string   { return "value" }
func (v *value[T]) String() string { return v.text }

func (v *value[T]) Set(text string) error {
	result, err := v.parse(text)
	if err != nil {
		return err
	}
	*v.target, v.text = result, text
	return nil
}

// textValue returns a flag for text that goes into a request.
func textValue(target *string) *value[string] { return parsed(target, "", parseText) }

// parseText refuses bytes that JSON would silently turn into U+FFFD.
func parseText(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", errors.New("use UTF-8 text")
	}
	return s, nil
}

// listValue returns a flag that can be repeated and takes items separated by
// commas. Once set, even to "", target is not nil.
func listValue(target *[]string) *value[[]string] {
	return parsed(target, "", func(s string) ([]string, error) {
		items := append([]string{}, *target...)
		for item := range strings.SplitSeq(s, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		_, err := parseText(s)
		return items, err
	})
}

// choiceFlag adds a flag that takes one of a few words, which the shell can complete.
func choiceFlag[T comparable](cmd *cobra.Command, target *T, name, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = strings.ToLower(fmt.Sprint(choice))
	}
	listed := strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
	shown := ""
	if i := slices.Index(choices, *target); i >= 0 {
		shown = words[i]
	}
	cmd.Flags().Var(parsed(target, shown, func(s string) (choice T, err error) {
		i := slices.Index(words, strings.ToLower(strings.TrimSpace(s)))
		if i < 0 {
			return choice, errors.New("use " + listed)
		}
		return choices[i], nil
	}), name, usage+": "+listed)
	// This fails only for a flag that is missing or has completions already.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func parseSize(s string) (int64, error) {
	n, err := humanize.ParseBytes(strings.TrimSpace(s))
	// humanize drops commas, and so would read 1,5GB as 15GB.
	if err != nil || n == 0 || n > math.MaxInt64 || strings.Contains(s, ",") {
		return 0, errors.New("use a size such as 256MiB, 64MB or 1.5GiB")
	}
	return int64(n), nil
}

func formatSize(n int64) string { return strings.ReplaceAll(humanize.IBytes(uint64(n)), " ", "") }

func parseDuration(s string) (time.Duration, error) {
	return link.ParseDuration(strings.TrimSpace(s))
}

// durationOr returns a parser of durations that also takes a word for zero, or a plain zero.
func durationOr(zero string) func(string) (time.Duration, error) {
	return func(s string) (time.Duration, error) {
		s = strings.TrimSpace(s)
		if d, err := time.ParseDuration(s); (err == nil && d == 0) || strings.EqualFold(s, zero) {
			return 0, nil
		}
		d, err := parseDuration(s)
		if err != nil {
			return 0, fmt.Errorf("%w (%q is allowed too)", err, zero)
		}
		return d, nil
	}
}

// between returns a parser of whole numbers from low to high.
func between(low, high int) func(string) (int, error) {
	return func(s string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(s))
		if err != nil || n < low || n > high {
			return 0, fmt.Errorf("use a number from %d to %d", low, high)
		}
		return n, nil
	}
}

// parseOptionalText is [parseText] for a field in which empty and absent differ.
func parseOptionalText(s string) (*string, error) {
	s, err := parseText(s)
	return &s, err
}
