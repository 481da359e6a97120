package transfer

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/transfer/cell"
)

// NoLimit is the word for no click limit.
const NoLimit = "none"

// ParseMaxClicks reads a limit as a person types it: a number, or [NoLimit] for null.
func ParseMaxClicks(text string) (wire.Optional[int64], error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, NoLimit) || strings.EqualFold(text, "unlimited") {
		return wire.Null[int64](), nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	limit := wire.Some(n)
	if _, refused := link.ParseSettings(wire.Settings{MaxClicks: limit}); err != nil || refused != nil {
		return limit, errors.New("use a number from 1 to 1000000000, or " + NoLimit)
	}
	return limit, nil
}

// limit gives a link the row's click limit with the clicks that are used up, or else the limit of the options.
func (r *rowReader) limit(ctx context.Context, l *wire.ImportRow) {
	text := r.exact(maxClicks)
	// Other shorteners write 0 or -1 for no limit. Someone who writes 0 for Ringlet may mean that nobody gets through.
	isForeign := !r.layout.recipients && r.layout.format != formatRinglet
	switch {
	case cell.Blank(text):
		if !r.opts.MaxClicks.Null {
			l.MaxClicks = r.opts.MaxClicks
		}
		return
	case isUnlimited(text), isForeign && !isLimit(text):
		return
	}
	limit := r.count(ctx, maxClicks)
	if limit == 0 && !isForeign {
		r.check(maxClicks, errors.New("is no limit; give a number from 1, or write unlimited"))
	}
	if limit == 0 {
		return
	}
	l.MaxClicks = wire.Some(limit)
	switch {
	case r.layout.at[clicksUsed] != absent || !isForeign:
		l.ClicksUsed = r.count(ctx, clicksUsed)
	case r.layout.at[clicks] != absent || r.layout.at[importedClicks] != absent:
		l.ClicksUsed = l.ImportedClicks
	default:
		r.limitRestarts = true
	}
}

func isLimit(text string) bool {
	return isSet(text) && !strings.HasPrefix(text, "-") && !isUnlimited(text)
}

func isUnlimited(text string) bool { return isOneOf(text, "unlimited nolimit infinite never") }
