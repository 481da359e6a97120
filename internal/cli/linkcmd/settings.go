package linkcmd

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/link"
)

const blockedNote = " (blocked, so visitors are not sent there)"

// wording is how the command line presents a setting.
type wording struct {
	flag, help string
	// label names the line in a link's details. on is its text for a switch.
	label, on string
	// noTime is the word that clears a time.
	noTime string
	// ignoreEmpty keeps an empty value from clearing the setting.
	ignoreEmpty bool
	// addFlags and lines are for a setting that needs more than one flag with its text, and one line.
	addFlags func(f *pflag.FlagSet, given *wire.Settings) (names []string)
	lines    func(l *wire.Link) []string
}

// wordings go by a setting's name in the API. They are optional: without one, the name and its description there are used.
var wordings = map[string]wording{
	// The flag is not --cdn-ttl, whose variable sets the server's default.
	"cdnTtl": {flag: "cdn", label: "CDN", ignoreEmpty: true, help: "let a CDN keep the link for this `DURATION`, or off, or default"},
	"startsAt": {
		flag: "starts-at", label: "Starts", noTime: "now",
		help: "answer 404 until this `TIME`, such as 2030-01-31T09:00:00Z, or now",
	},
	"fallbackUrl": {
		flag: "fallback-url", label: "Fallback",
		help: "once the link has expired, send visitors to this `URL`; \"\" removes it",
	},
	"forwardQuery": {
		flag: "forward-query", label: "Query", on: "forwarded",
		help: "pass the short URL's query on to the destination; --forward-query=false stops that",
	},
	"rules":     {label: "Rules", addFlags: addRuleFlags, lines: ruleLines},
	"split":     {label: "Split", addFlags: addSplitFlags, lines: splitLines},
	"password":  {label: "Password", lines: passwordLines},
	"maxClicks": {label: "Limit", addFlags: addLimitFlag, lines: limitLines},
}

// setting is one of [link.AllSettings] with its wording.
type setting struct {
	link.Setting
	wording
}

func allSettings(wordings map[string]wording) (all []setting) {
	for _, s := range link.AllSettings() {
		flag := flags.ForField(s.Name)
		derived := wording{
			flag:   flag,
			help:   strings.TrimSuffix(s.Doc, "."),
			label:  strings.ToUpper(flag[:1]) + strings.ReplaceAll(flag[1:], "-", " "),
			on:     "yes",
			noTime: "none",
		}
		if own, ok := wordings[s.Name]; ok {
			derived = own
		}
		all = append(all, setting{s, derived})
	}
	return all
}

// addSettings adds a flag for each setting, which fills it in, and returns the flags' names. The password has [passwordFlags].
func addSettings(f *pflag.FlagSet, settings []setting, given *wire.Settings) (names []string) {
	for _, s := range settings {
		set := func(text string) error { return s.set(given, text) }
		switch {
		case s.Secret:
		case s.addFlags != nil:
			names = append(names, s.addFlags(f, given)...)
		case s.Kind == link.KindSwitch:
			f.BoolFunc(s.flag, s.help, set)
			names = append(names, s.flag)
		default:
			f.Func(s.flag, s.help, set)
			names = append(names, s.flag)
		}
	}
	return names
}

// set reads a flag's value into the setting. Empty text clears any but a switch.
func (s *setting) set(in *wire.Settings, text string) error {
	if text == "" && s.ignoreEmpty {
		return nil
	}
	switch s.Kind {
	case link.KindSwitch:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("use true or false")
		}
		text = strconv.FormatBool(on)
	case link.KindTime:
		text = strings.TrimSpace(text)
		if text == "" || strings.EqualFold(text, s.noTime) {
			text = ""
		} else if err := flags.CheckTime(text, s.noTime); err != nil {
			return err
		}
	}
	if s.SetText(in, text) != nil {
		return fmt.Errorf("use JSON, as the API takes it for %s", s.Name)
	}
	_, err := flags.ParseText(text)
	return err
}

// show returns the setting's lines in a link's details, or none if it has its default.
func (s *setting) show(l *wire.Link) []string {
	if s.lines != nil {
		return s.lines(l)
	}
	text := s.line(&l.Settings)
	if s.Name == "fallbackUrl" && l.FallbackBlocked {
		text += blockedNote
	}
	if text == "" {
		return nil
	}
	return []string{text}
}

func (s *setting) line(in *wire.Settings) string {
	text := s.Text(in)
	switch s.Kind {
	case link.KindSwitch:
		if text == "true" {
			return s.on
		}
		return ""
	case link.KindTime:
		if at, err := wire.Time(text).Parse(); err == nil {
			return console.FormatTime(at, time.RFC3339)
		}
	}
	return text
}

func redirectFlag(cmd *cobra.Command) *int {
	status := new(int)
	flags.Choice(cmd, status, "redirect", "HTTP `STATUS` of the redirect",
		http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect)
	return status
}

// unlessZero returns a field that is absent if value is zero.
func unlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
