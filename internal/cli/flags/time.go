package flags

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// Period adds --from and --to, whose values are stored as the API takes them: a date, or a time with its zone.
func Period(f *pflag.FlagSet, from, to *string, now func() time.Time) {
	f.Var(Moment(from, now), "from", "start at this `TIME`: a date, a time with its zone, or how long ago, such as 7d")
	f.Var(Moment(to, now), "to", "end at this `TIME`; a date counts in full")
}

// Moment is a date, a time or how long ago, which it keeps as the API takes it.
func Moment(target *string, now func() time.Time) pflag.Value {
	return Parsed(target, "", func(s string) (string, error) {
		s = strings.TrimSpace(s)
		for _, layout := range []string{time.DateOnly, time.RFC3339} {
			if _, err := time.Parse(layout, s); err == nil {
				return s, nil
			}
		}
		ago, err := ParseDuration(strings.TrimPrefix(s, "-"))
		if err != nil {
			return "", errors.New("use a date such as 2030-01-31, a time with its zone such as 2030-01-31T18:00:00Z, " +
				"or how long ago, such as 12h or 7d")
		}
		return now().Add(-ago).UTC().Format(time.RFC3339), nil
	})
}

// ParseZone reads the IANA name of a time zone.
func ParseZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(strings.TrimSpace(name))
	if err != nil {
		return nil, errors.New("use a zone such as UTC, Europe/Berlin or America/New_York")
	}
	return zone, nil
}
