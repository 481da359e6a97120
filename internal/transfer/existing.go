package transfer

import (
	"fmt"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/link/destination"
)

// warnOfOtherSettings follows a row whose link is there already. An import changes none of that link's
// settings, so whoever has added a limit or a rule to the file must not believe that it holds.
func (m *importer) warnOfOtherSettings(line int, l *planned) {
	stored := orZero(l.result.Link)
	if l.Disabled && !stored.Disabled && l.firstLine == 0 && (l.wasClosed || !stored.HasPassword) {
		m.Warning(line, fmt.Errorf(`%s is already there and not disabled, and an import changes no link; `+
			`to close it, run "ringlet link edit %s --disable"`, stored.ShortURL, pasteable(stored.ShortURL)))
	}
	m.warnOfLaterClicks(line, l)
	// A key that may not read links is shown no settings, and no status of the redirect either.
	if stored.Redirect == 0 {
		return
	}
	for _, f := range []field{rules, split, maxClicks} {
		setting := &fields[f].setting
		if !setting.Given(&l.Settings) || slices.Contains(m.warnedSettings, f) {
			continue
		}
		if wanted := asStored(l.Settings); setting.Text(&wanted) != setting.Text(&stored.Settings) {
			m.warnedSettings = append(m.warnedSettings, f)
			m.Warning(line, fmt.Errorf(`%s is already there, and does not get the row's %s, nor do any such links below; `+
				`an import sets that only on new links, so use "ringlet link edit"`, stored.ShortURL, setting.Name))
		}
	}
}

// warnOfLaterClicks follows a row that has used more of its limit than its link has, as in a later export of another server.
func (m *importer) warnOfLaterClicks(line int, l *planned) {
	stored := orZero(l.result.Link)
	if stored.ClicksUsed == nil || stored.Disabled || l.firstLine != 0 {
		return
	}
	used := *stored.ClicksUsed
	left := max(l.MaxClicks.Value-l.ClicksUsed, 0)
	if l.ClicksUsed <= used || stored.MaxClicks.Value-used <= left {
		return
	}
	flag := "--disable"
	if used+left > 0 {
		flag = fmt.Sprint("--max-clicks ", used+left)
	}
	m.Warning(line, fmt.Errorf(`%s is already there with %d clicks used, not the row's %d, and an import changes no link; `+
		`to let no more people through than the row does, run "ringlet link edit %s %s"`,
		stored.ShortURL, used, l.ClicksUsed, pasteable(stored.ShortURL), flag))
}

// pasteable names a link in a command. A code from someone else's file must not run anything when that is pasted.
func pasteable(shortURL string) string {
	if strings.ContainsAny(shortURL, "$&;'()*!") {
		return "CODE"
	}
	return shortURL
}

// asStored spells settings as the server does. It has accepted them already.
func asStored(sent wire.Settings) wire.Settings {
	var stored link.Settings
	edit, err := link.ParseSettings(sent)
	if err != nil || edit.Apply(&stored, anyDestination{}) != nil {
		return sent
	}
	return stored.Wire()
}

// anyDestination cleans a URL as a server does that blocks nothing.
type anyDestination struct{}

func (anyDestination) Clean(_, raw string) (location, host string, err error) {
	location, err = new(destination.Policy).Clean(raw)
	return location, destination.Host(location), err
}
