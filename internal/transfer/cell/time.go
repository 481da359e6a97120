package cell

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	errNoTime = errors.New("is not a date; write it as in 2024-01-31 or 2024-01-31T18:00:00Z")

	clock = regexp.MustCompile(`(?:^|[ t,_])(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\b\.?|uhr)?` +
		` ?([a-z]{1,4}\b)? ?(?:([+-])(\d\d?):?(\d\d)?\b(?: [a-z]{3,4}\b)?)?(?: ?[(\[].*[)\]])?`)
	compact = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t ]?(\d\d)(\d\d)(\d\d)(z|[+-]\d+)?)?$`)
	numeric = regexp.MustCompile(`^\d+([.,]\d+)?(e\+?\d+)?$`)
)

// Time reads a date, with or without a time of day. One without a zone is in
// the given zone, and a blank is the zero time. If the order is not known and
// matters, as in 01/02/2024 and 24/03/01, the error is [ErrAmbiguous].
func Time(text string, order Order, zone *time.Location) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	if t, err := time.ParseInLocation(time.DateTime, text, zone); err == nil {
		return t, nil
	}
	text = fold(text)
	if Blank(text) || text == "never" || text == "0" || strings.HasPrefix(text, "0000-00-00") {
		return time.Time{}, nil
	}
	if m := compact.FindStringSubmatch(text); m != nil {
		if text = m[1] + "-" + m[2] + "-" + m[3]; m[4] != "" {
			text += " " + m[4] + ":" + m[5] + ":" + m[6] + m[7]
		}
	} else if numeric.MatchString(text) {
		return fromNumber(text, zone)
	}

	text, m := cutClock(text)
	d, err := date(text, order)
	if err != nil {
		return time.Time{}, err
	}
	hour, minute, second := atoi(m[1]), atoi(m[2]), atoi(m[3])
	if hour > 23 || minute > 59 || second > 59 || m[5] != "" && hour > 12 {
		return time.Time{}, errNoTime
	}
	if m[5] != "" {
		if hour %= 12; m[5] == "p" {
			hour += 12
		}
	}
	if zone, err = zoneOf(m[6], m[7], m[8], m[9], zone); err != nil {
		return time.Time{}, err
	}
	return time.Date(d.year, time.Month(d.month), d.day, hour, minute, second, atoi((m[4] + "000000000")[:9]), zone), nil
}

// cutClock takes the time of day out of a text, and returns its parts.
func cutClock(text string) (rest string, parts []string) {
	if parts = clock.FindStringSubmatch(text); parts == nil {
		return text, make([]string, clock.NumSubexp()+1)
	}
	return strings.Replace(text, parts[0], " ", 1), parts
}

func zoneOf(name, sign, hours, minutes string, otherwise *time.Location) (*time.Location, error) {
	if sign != "" {
		if atoi(hours) > 14 || atoi(minutes) > 59 {
			return nil, errNoTime
		}
		return time.FixedZone("", atoi(sign+"1")*(atoi(hours)*3600+atoi(minutes)*60)), nil
	}
	if name == "" {
		return otherwise, nil
	}
	// CST, IST and BST are left out: each is several zones.
	offset, known := map[string]int{
		"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9,
		"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
	}[name]
	if !known {
		return nil, errors.New("has a zone that is unknown or stands for several; write an offset such as +02:00, or remove it and give --tz")
	}
	return time.FixedZone("", offset*3600), nil
}

// fromNumber tells a spreadsheet's day number from Unix time by its size.
func fromNumber(text string, zone *time.Location) (time.Time, error) {
	switch n, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); {
	case 25_569 <= n && n < 110_000: // 1970 to 2200
		t := time.Unix(int64(math.Round((n-25_569)*86_400)), 0).UTC()
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone), nil
	case 5e8 <= n && n < 1e10:
		return time.UnixMilli(int64(math.Round(n * 1000))), nil
	case 5e11 <= n && n < 1e13:
		return time.UnixMilli(int64(n)), nil
	}
	return time.Time{}, errNoTime
}

// atoi reads digits that a pattern has matched. None are zero.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
