package link

import (
	"encoding/binary"
	"reflect"
	"time"
)

// Target is the part of a record that [Decide] reads. It is small, because every visit reads it.
type Target struct {
	LongURL string
	// Settings is nil if every setting has its default.
	Settings *TargetSettings

	expiresAt  int64 // Unix milliseconds; 0 is never
	cdnSeconds int32 // from longestCDNTTL
	status     uint16
	// stopped is Deleted, Disabled or zero.
	stopped Outcome
}

// TargetSettings are a link's settings, and what else is needed to follow them.
type TargetSettings struct {
	Settings
	// These are the record's.
	ClicksUsed, LaterClicksUsed int64
	// seed makes a visitor's side of one split independent of that of another.
	seed uint64
}

// Target returns what [Decide] needs of the record.
func (r *Record) Target() Target {
	t := Target{LongURL: r.LongURL, expiresAt: Millis(r.ExpiresAt), status: uint16(r.Redirect)}
	if !r.IsDefault() {
		t.Settings = &TargetSettings{
			Settings: r.Settings, ClicksUsed: r.ClicksUsed, LaterClicksUsed: r.LaterClicksUsed, seed: binary.BigEndian.Uint64(r.ID[8:]),
		}
	}
	if r.Deleted {
		t.stopped = Deleted
	} else if r.Disabled {
		t.stopped = Disabled
	}
	t.cdnSeconds = int32(t.longestCDNTTL() / time.Second)
	return t
}

// Record returns a record that has the target. The caller adds its ID.
func (t *Target) Record() Record {
	r := Record{
		LongURL: t.LongURL, ExpiresAt: FromMillis(t.expiresAt), Redirect: int(t.status),
		Disabled: t.stopped == Disabled, Deleted: t.stopped == Deleted,
	}
	if t.Settings != nil {
		r.Settings = t.Settings.Settings
		r.ClicksUsed = t.Settings.ClicksUsed
		r.LaterClicksUsed = t.Settings.LaterClicksUsed
	}
	return r
}

// longestCDNTTL bounds how long a CDN may keep any answer for the link: a time, zero for the server's default, or [NoCDN].
// Both [Decide] and the purges go by it. A setting keeps its link out of CDNs unless it is named here.
func (t *Target) longestCDNTTL() time.Duration {
	if t.stopped != 0 {
		return NoCDN
	}
	s := t.Settings
	if s == nil {
		return 0
	}
	sameForEveryVisitor := Settings{CDNTTL: s.CDNTTL, StartsAt: s.StartsAt, FallbackURL: s.FallbackURL}
	if !reflect.DeepEqual(s.Settings, sameForEveryVisitor) {
		return NoCDN
	}
	return s.CDNTTL
}

// Guarded is [Settings.Guarded].
func (t *Target) Guarded() bool { return t.Settings != nil && t.Settings.Guarded() }

// AnyURL reports whether a test holds for any of the link's destinations.
func (t *Target) AnyURL(test func(url string) bool) bool {
	if test(t.LongURL) {
		return true
	}
	if t.Settings == nil {
		return false
	}
	for url := range t.Settings.RoutedURLs() {
		if test(url) {
			return true
		}
	}
	return t.Settings.FallbackURL != "" && test(t.Settings.FallbackURL)
}
