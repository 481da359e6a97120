package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/option"
	"ringlet/internal/transfer/table"
)

// rowReader reads the fields of one row, and keeps the first thing that is wrong.
type rowReader struct {
	*File
	row table.Row
	// problem fails the row, and fatal the import.
	problem, fatal error
	// notes are warnings, each of which completes "the link …".
	notes []string
	closure
	// limitRestarts is set if the link had a limit, and the file does not say how much of it is used.
	limitRestarts bool
}

// raw returns a field's cell without the apostrophe that keeps it from being a formula.
func (r *rowReader) raw(f field) string {
	text, err := r.layout.cell(r.row, f)
	if err != nil {
		r.fail(cellAt(r.layout.header, r.layout.at[f]), cellAt(r.row.Cells, r.layout.at[f]), err)
	}
	if r.table.Kind == table.JSON {
		return text
	}
	return cell.Unguard(text)
}

// text is for a title or a ref. A table from a database has NULL for one that is not set.
func (r *rowReader) text(f field) string {
	if r.isNull(f) {
		return ""
	}
	return r.tidy(r.raw(f))
}

func (r *rowReader) isNull(f field) bool {
	spelledOut := r.table.Kind != table.JSON && r.layout.format != formatRinglet && !r.layout.recipients
	return spelledOut && slices.Contains([]string{"null", "NULL", `\N`}, r.raw(f))
}

// tidy leaves Ringlet's own exports as they are, so that they come back exactly.
func (r *rowReader) tidy(text string) string {
	if r.layout.format == formatRinglet {
		return text
	}
	return cell.Text(text)
}

// exact is for codes and URLs, in which no character may change.
func (r *rowReader) exact(f field) string { return cell.Trim(r.raw(f)) }

func (r *rowReader) check(f field, err error) {
	if err != nil {
		r.fail(r.layout.name(f), r.raw(f), err)
	}
}

func (r *rowReader) fail(column, text string, err error) {
	if r.problem == nil {
		r.problem = option.Errorf("%.60s: %.60q %v", column, text, err)
	}
}

func (r *rowReader) time(ctx context.Context, f field) wire.Optional[wire.Time] {
	text := r.raw(f)
	if text == "" {
		return wire.Optional[wire.Time]{}
	}
	t, err := cell.Time(text, r.opts.DateOrder, r.opts.Zone)
	if errors.Is(err, cell.ErrAmbiguous) {
		order, fatal := r.dateOrder(ctx, f)
		r.fatal = cmp.Or(r.fatal, fatal)
		t, err = cell.Time(text, order, r.opts.Zone)
	}
	if year := t.UTC().Year(); year < 0 || year > 9999 {
		err = errors.New("is outside the years 0 to 9999")
	}
	r.check(f, err)
	return optionalTime(t)
}

func (r *rowReader) count(ctx context.Context, f field) int64 {
	text := r.raw(f)
	if text == "" {
		return 0
	}
	n, err := cell.Count(text, r.opts.Decimal)
	if errors.Is(err, cell.ErrAmbiguous) {
		mark, fatal := r.decimalMark(ctx, f)
		r.fatal = cmp.Or(r.fatal, fatal)
		n, err = cell.Count(text, mark)
	}
	r.check(f, err)
	return n
}

func (r *rowReader) isOn(f field) bool {
	if r.raw(f) == "" || r.isNull(f) {
		return f == forwardQuery && r.layout.forwardsQuery()
	}
	on, err := cell.Switch(r.raw(f))
	r.check(f, err)
	return on
}

// settingText returns a setting's cell as [link.Setting.SetText] takes it, or "" if the setting has its default.
func (r *rowReader) settingText(ctx context.Context, f field) string {
	switch fields[f].setting.Kind {
	case link.KindTime:
		return string(r.time(ctx, f).Value)
	case link.KindSwitch:
		if r.isOn(f) {
			return "true"
		}
	default:
		if text := r.exact(f); text != "" && !cell.Blank(text) {
			return text
		}
	}
	return ""
}

func (r *rowReader) setting(ctx context.Context, f field, into *wire.Settings) {
	text := r.settingText(ctx, f)
	if text == "" || fields[f].setting.SetText(into, text) == nil {
		return
	}
	advice := "write it as in the API"
	switch f {
	case rules:
		advice = `write JSON such as [{"when": {"os": ["ios"]}, "longUrl": "https://example.com/"}]`
	case split:
		advice = `write JSON such as [{"longUrl": "https://example.com/a", "weight": 70}, …]`
	}
	r.check(f, errors.New("is not a value of this setting; "+advice))
}

// link returns all of the row's link but its domain, code and key.
func (r *rowReader) link(ctx context.Context) (l wire.ImportRow) {
	l.LongURL = r.destination()
	if cell.Blank(l.LongURL) && r.row.Hyperlink(r.layout.at[longURL]).Fault == "" {
		r.problem = fmt.Errorf("%.60s: the destination is missing", cmp.Or(r.layout.name(longURL), "URL"))
	}
	l.Title = r.title()
	l.Ref = r.shownRef()
	l.Tags = r.tags()
	if status := r.count(ctx, redirect); status != 0 {
		l.Redirect = new(int(status))
	}
	l.CreatedAt = r.time(ctx, createdAt)
	for f := firstSetting; int(f) < len(fields); f++ {
		if f != maxClicks {
			r.setting(ctx, f, &l.Settings)
		}
	}
	l.ExpiresAt = r.time(ctx, expiresAt)
	if !l.ExpiresAt.Given {
		l.ExpiresAt, l.TTL = r.opts.ExpiresAt, r.opts.TTL
	}
	l.ImportedClicks = r.count(ctx, clicks) + r.count(ctx, importedClicks)
	r.limit(ctx, &l)
	r.route(&l)
	r.restrict(&l)
	return l
}

// title cuts a title that the server would refuse.
func (r *rowReader) title() string {
	text := r.text(title)
	if len(text) <= link.MaxTitleBytes {
		return text
	}
	r.notes = append(r.notes, fmt.Sprintf("has a title of %d bytes, which is cut to the limit of %d", len(text), link.MaxTitleBytes))
	return strings.ToValidUTF8(text[:link.MaxTitleBytes], "")
}

func (r *rowReader) tags() []string {
	if r.raw(tags) == "" || r.isNull(tags) {
		return r.opts.Tags
	}
	separators := cell.ListSeparators
	switch r.layout.format {
	case formatShlink:
		separators = "|"
	case formatDub:
		separators = ","
	}
	var all []string
	for _, tag := range slices.Concat(cell.List(r.raw(tags), separators), r.opts.Tags) {
		tag = strings.TrimSpace(r.tidy(tag))
		if tag != "" && len(all) < 100 && !slices.Contains(all, tag) {
			all = append(all, tag)
		}
	}
	return all
}
