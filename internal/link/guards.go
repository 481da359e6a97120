package link

import (
	"errors"
	"strings"
	"unicode"
)

// A link's guards are its password and its click limit. [Decide] names no destination until a visitor has passed them.

const (
	// MaxPasswordBytes bounds a password, and so a guess.
	MaxPasswordBytes = 256
	// HighestMaxClicks bounds a limit, and so the clicks used.
	HighestMaxClicks = 1_000_000_000
	// unhashed stands in [SettingsEdit.Values] for a password until [SettingsEdit.SetPasswordHash].
	unhashed = "unhashed"
)

// Guarded reports whether the link has a password or a click limit.
func (s *Settings) Guarded() bool { return s.Password != "" || s.MaxClicks != 0 }

// parsePassword never quotes its text. An empty one is refused, since an unset variable in a script must not leave a link open.
func parsePassword(name, text string) (string, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return "", Invalidf("%s: is empty; give one, or null for a link without", name)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", Invalidf("%s: has a line break or another control character, which nobody could type; remove it", name)
	}
	return unhashed, checkLength(name, text, MaxPasswordBytes)
}

func checkPassword(_, hash string, _ Destinations) (string, error) {
	if hash == unhashed {
		return "", errors.New("a password was to be stored before it was hashed")
	}
	return hash, nil
}

// NewPassword returns the password that the edit sets, until it has been hashed.
func (e *SettingsEdit) NewPassword() (password string, given bool) {
	if e.Values.Password != unhashed {
		return "", false
	}
	return e.password(), true
}

// SetPasswordHash replaces the edit's password with its hash. An edit with a password cannot be applied before.
func (e *SettingsEdit) SetPasswordHash(hash string) {
	e.Values.Password = hash
	e.password = nil
}

func parseMaxClicks(name string, limit int64) (int64, error) {
	if limit < 1 || limit > HighestMaxClicks {
		return 0, Invalidf("%s: must be from 1 to 1,000,000,000, or null for no limit", name)
	}
	return limit, nil
}
