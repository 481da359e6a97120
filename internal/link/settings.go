package link

import (
	"time"

	"ringlet/client/wire"
)

// Settings are the optional fields of a link, as they are stored. Each is zero by default,
// has a field of the same name in [wire.Settings], and is defined in the list below.
type Settings struct {
	// CDNTTL is how long a CDN may keep the redirect: whole seconds, zero for the server's default, or [NoCDN].
	CDNTTL   time.Duration
	StartsAt time.Time
	// FallbackURL is where an expired link leads. Such a link is never purged.
	FallbackURL string
	// ForwardQuery adds a visit's query to the destination.
	ForwardQuery bool
	Rules        []Rule
	Split        []Side
	// Password is a hash, and never leaves the servers.
	Password  string
	MaxClicks int64
}

// DependOnVisitor reports whether two people who open the same short URL may get different answers.
func (s *Settings) DependOnVisitor() bool { return s.Rules != nil || s.Split != nil || s.Guarded() }

// settings says how each setting is handled, and gives it a number that is free in [Record.fields] and within [fieldList].
var settings = []Setting{
	define("CDNTTL", 16, handling[time.Duration, string]{parse: parseCDNTTL, format: formatCDNTTL, keepsShared: true}),
	define("StartsAt", 22, handling[time.Time, wire.Time]{parse: ParseTime, format: formatTime, check: checkStart}),
	define("FallbackURL", 23, handling[string, string]{check: checkFallback}),
	define("ForwardQuery", 18, handling[bool, bool]{}),
	define("Rules", 46, handling[[]Rule, []wire.Rule]{parse: parseRules, format: formatRules, check: checkRules}),
	define("Split", 47, handling[[]Side, []wire.Side]{parse: parseSplit, format: formatSplit, check: checkSplit}),
	define("Password", 40, handling[string, string]{parse: parsePassword, check: checkPassword, secret: true}),
	define("MaxClicks", 42, handling[int64, int64]{parse: parseMaxClicks, format: func(limit int64) int64 { return limit }}),
}

func parseCDNTTL(name, text string) (time.Duration, error) {
	if text == "default" {
		return 0, nil
	}
	if zero, err := time.ParseDuration(text); text == "off" || err == nil && zero == 0 {
		return NoCDN, nil
	}
	ttl, err := ParseDuration(text)
	if err != nil || ttl < time.Second || ttl > 365*day {
		return 0, Invalidf("%s: %.40q is not a duration from 1s to 365d, nor off or default", name, text)
	}
	return ttl.Truncate(time.Second), nil
}

func formatCDNTTL(ttl time.Duration) string {
	if ttl == NoCDN {
		return "off"
	}
	return FormatDuration(ttl)
}

// ParseTime reads the time in a request's field.
func ParseTime(name string, text wire.Time) (time.Time, error) {
	at, err := text.Parse()
	if err != nil {
		return at, Invalidf("%s: %.40q is not an RFC 3339 time; write it with its zone, as in 2030-01-01T12:00:00Z", name, text)
	}
	if at.IsZero() {
		return time.Time{}, nil // whatever its zone
	}
	return at, nil
}

func formatTime(at time.Time) wire.Time { return wire.At(at).Value }

func checkStart(name string, at time.Time, _ Destinations) (time.Time, error) {
	if year := at.UTC().Year(); !at.IsZero() && (year < 1970 || year > 9999) {
		return at, Invalidf("%s: must be in the years 1970 to 9999; use null for a link that works at once", name)
	}
	return FromMillis(Millis(at)), nil
}

func checkFallback(name, url string, destinations Destinations) (string, error) {
	location, _, err := destinations.Clean(name, url)
	return location, err
}
