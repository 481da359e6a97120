package links

import (
	"fmt"
	"slices"
	"time"

	"ringlet/internal/link"
)

// Edit changes the fields that are not nil.
type Edit struct {
	LongURL  *string
	Title    *string
	Tags     *[]string
	Ref      *string
	Expiry   *Expiry
	Redirect *int
	Disabled *bool
	Settings link.SettingsEdit

	// mayBePast allows an expiry that has come.
	mayBePast bool
}

// edited returns a stored link after an edit.
func (s *Service) edited(r link.Record, e *Edit, now time.Time) (link.Record, error) {
	r.Edited = true
	before := r.URLs()
	err := s.apply(&r, e, s.basisAt(now))
	if !slices.Equal(before, r.URLs()) {
		r.Retarget = 0
	}
	setsExpiry := e.Expiry != nil && *e.Expiry != Expiry{}
	if setsExpiry || r.Ref != "" || !r.AllowSharing() {
		// Whoever sends the bare URL later did not ask for these.
		r.Shared = false
	}
	return r, err
}

// apply checks fields and sets them. Creates go through it too, so an edit
// cannot store what a create would refuse.
func (s *Service) apply(r *link.Record, e *Edit, on basis) (err error) {
	if e.LongURL != nil {
		if r.LongURL, r.Host, err = s.cfg.Domains.Clean("longUrl", *e.LongURL); err != nil {
			return err
		}
	}
	if e.Title != nil {
		if err := link.CheckTitle(*e.Title); err != nil {
			return err
		}
		r.Title = *e.Title
	}
	if e.Tags != nil {
		if r.Tags, err = link.CleanTags(*e.Tags); err != nil {
			return err
		}
	}
	if e.Ref != nil {
		if err := link.CheckRef(*e.Ref); err != nil {
			return err
		}
		r.Ref = *e.Ref
	}
	if e.Redirect != nil {
		if err := link.CheckRedirect(*e.Redirect); err != nil {
			return err
		}
		r.Redirect = *e.Redirect
	}
	if e.Disabled != nil {
		r.Disabled = *e.Disabled
	}
	if err := e.Settings.Apply(&r.Settings, s.cfg.Domains); err != nil {
		return err
	}
	if e.Expiry != nil {
		if r.ExpiresAt, err = e.Expiry.resolve(on.at, e.mayBePast || e.Expiry.MayBePast); err != nil {
			return err
		}
	}
	r.PurgeAt = purgeTime(r, e.Expiry != nil, on)
	return checkSchedule(r)
}

// purgeTime returns when a link will be dropped. It keeps the time that it has unless its expiry is new.
func purgeTime(r *link.Record, newExpiry bool, on basis) time.Time {
	switch {
	case r.ExpiresAt.IsZero() || r.FallbackURL != "":
		return time.Time{}
	case !newExpiry && !r.PurgeAt.IsZero():
		return r.PurgeAt
	case r.Expired(on.at):
		return on.at.Add(on.expiredFor).UTC()
	}
	return r.ExpiresAt.Add(on.expiredFor)
}

func checkSchedule(r *link.Record) error {
	if r.ExpiresAt.IsZero() || r.StartsAt.Before(r.ExpiresAt) {
		return nil
	}
	starts, ends := r.StartsAt.Format(time.RFC3339), r.ExpiresAt.Format(time.RFC3339)
	return &link.Error{
		Kind:     link.ErrInvalid,
		Detail:   fmt.Sprintf("startsAt: %s is not before the expiry, %s; move one of them", starts, ends),
		Redacted: "startsAt: is not before the expiry; move one of them",
	}
}

// Resolve returns the time of an expiry that must be in the future, or the zero time for never.
func (e Expiry) Resolve(now time.Time) (time.Time, error) { return e.resolve(now, false) }

func (e Expiry) resolve(now time.Time, mayBePast bool) (time.Time, error) {
	if e == (Expiry{}) {
		return time.Time{}, nil
	}
	if e.After != 0 {
		e.At = now.Add(e.After)
	}
	at := e.At.Truncate(time.Millisecond).UTC()
	switch {
	case !at.After(now) && (!mayBePast || at.UnixMilli() <= 0):
		return at, link.Invalidf("expiresAt: %s is in the past; give a later time", at.Format(time.RFC3339))
	case at.Year() > 9999:
		return at, link.Invalidf("expiresAt: is after the year 9999; use null for never")
	}
	return at, nil
}
