package link

import (
	"strings"
	"time"
	_ "time/tzdata" // the image has no zone files
)

// ParsePeriod reads the parameters from, to and tz. The first two are RFC 3339 times, or
// dates in that zone, and are zero if empty. A date in to is included.
func ParsePeriod(fromText, toText, tz string) (from, to time.Time, zone *time.Location, err error) {
	return ParseNamedPeriod("from", fromText, "to", toText, tz)
}

// ParseNamedPeriod is [ParsePeriod] for parameters with other names.
func ParseNamedPeriod(fromName, fromText, toName, toText, tz string) (from, to time.Time, zone *time.Location, err error) {
	zone, err = time.LoadLocation(tz)
	if err != nil || tz == "Local" {
		return from, to, nil, Invalidf("tz: %.60q is not a time zone; give an IANA name, such as Europe/Berlin", tz)
	}
	if to, err = parseBound(toName, toText, zone, 1); err != nil {
		return from, to, nil, err
	}
	if from, err = parseBound(fromName, fromText, zone, 0); err != nil {
		return from, to, nil, err
	}
	if !to.IsZero() && to.Before(from) {
		return from, to, nil, Invalidf("%s: is before %s; swap them", toName, fromName)
	}
	return from, to, zone, nil
}

// parseBound reads a time, or a date to which it adds days.
func parseBound(field, text string, zone *time.Location, days int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := time.Parse(time.DateOnly, text)
	if err == nil {
		t = startOfDay(t.AddDate(0, 0, days), zone)
	} else {
		// A + that was not escaped arrives as a space.
		t, err = time.Parse(time.RFC3339, strings.ToUpper(strings.ReplaceAll(text, " ", "+")))
	}
	if err != nil || t.Year() < 1970 || t.Year() > 9000 {
		return t, Invalidf("%s: %.40q is neither a date since 1970, as in 2027-03-01, nor a time, as in 2027-03-01T12:00:00Z", field, text)
	}
	return t, nil
}

func startOfDay(date time.Time, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	// Where the clocks skip midnight, Go gives a time in the day before.
	for t.Day() == date.AddDate(0, 0, -1).Day() {
		t = t.Add(15 * time.Minute)
	}
	return t
}
