// Package idgen makes short codes that are never issued twice.
//
// A [Generator] mints IDs inside ranges that it leases from a store, so
// uniqueness rests on compare-and-swap and never on a clock. A [Codec] turns
// an ID into a code with no visible order, and a code back into its ID.
package idgen

import (
	"fmt"
	"time"
)

// Style is a kind of generated code.
type Style string

const (
	// Snowflake codes hold a time, a datacenter, a worker and a sequence
	// number. They have 9 characters until 2052, then 10.
	Snowflake Style = "snowflake"
	// Compact codes count through a datacenter's sixteenth of the 7-character
	// codes. They are shorter, and easier to guess.
	Compact Style = "compact"
)

// ParseStyle returns the style with the given name.
func ParseStyle(name string) (Style, error) {
	if style := Style(name); style == Snowflake || style == Compact {
		return style, nil
	}
	return "", unknownStyle(Style(name))
}

func unknownStyle(style Style) error {
	return fmt.Errorf("unknown code style %q: use %q or %q", style, Snowflake, Compact)
}

const (
	// Datacenters is how many regions can mint codes. They are numbered from 0.
	Datacenters = 16
	// Workers is how many generators can run at once in one datacenter.
	Workers = 64
)

// The layout of an ID. Issued codes depend on all of it.
const (
	epochMilli = 1_767_225_600_000 // 2026-01-01T00:00:00Z

	sequenceBits   = 4
	workerBits     = 6
	datacenterBits = 4
	timeShift      = datacenterBits + workerBits + sequenceBits
	perMilli       = 1 << sequenceBits

	// lastMilli is the last Unix millisecond whose IDs all fit in 10 characters.
	lastMilli = epochMilli + pow10>>timeShift - 1

	// compactShare is one datacenter's count of compact IDs. It divides evenly.
	compactShare = pow7 / Datacenters
)

// ID is what a generated code holds.
type ID struct {
	Style      Style
	Datacenter int
	// Worker is zero in a compact ID.
	Worker int
	// Time is when the ID was minted, and zero in a compact ID. Codes wait in a
	// pool, so it can be long before the code was handed out. It can also be
	// ahead of the clock, after a crash, a clock set back or an [Advance].
	Time time.Time
	// Sequence counts within the millisecond, or for a compact ID within the
	// datacenter's sixteenth.
	Sequence int64
}

// number packs id into the integer that gets shuffled.
func (id ID) number() (int64, error) {
	if err := checkIndex("datacenter", int64(id.Datacenter), Datacenters); err != nil {
		return 0, err
	}
	switch id.Style {
	case Compact:
		if err := checkIndex("sequence", id.Sequence, compactShare); err != nil {
			return 0, err
		}
		return int64(id.Datacenter)*compactShare + id.Sequence, nil
	case Snowflake:
		if err := checkIndex("worker", int64(id.Worker), Workers); err != nil {
			return 0, err
		}
		if err := checkIndex("sequence", id.Sequence, perMilli); err != nil {
			return 0, err
		}
		if id.Time.Before(time.UnixMilli(epochMilli)) || !id.Time.Before(time.UnixMilli(lastMilli+1)) {
			return 0, timeOutOfRange(id.Time)
		}
		elapsed := id.Time.UnixMilli() - epochMilli
		return elapsed<<timeShift | nodeField(id.Datacenter, id.Worker)<<sequenceBits | id.Sequence, nil
	default:
		return 0, unknownStyle(id.Style)
	}
}

func nodeField(datacenter, worker int) int64 {
	return int64(datacenter<<workerBits | worker)
}

func snowflakeID(n int64) ID {
	return ID{
		Style:      Snowflake,
		Datacenter: int(n >> (workerBits + sequenceBits) % Datacenters),
		Worker:     int(n >> sequenceBits % Workers),
		Time:       time.UnixMilli(epochMilli + n>>timeShift).UTC(),
		Sequence:   n % perMilli,
	}
}

func compactID(n int64) ID {
	return ID{Style: Compact, Datacenter: int(n / compactShare), Sequence: n % compactShare}
}

func checkIndex(what string, n, limit int64) error {
	if n < 0 || n >= limit {
		return fmt.Errorf("%s %d is outside 0 to %d", what, n, limit-1)
	}
	return nil
}

func timeOutOfRange(t time.Time) error {
	return fmt.Errorf("time %s does not fit in a snowflake code, which runs from 2026 to %d",
		t.UTC().Format(time.RFC3339), time.UnixMilli(lastMilli).UTC().Year())
}
