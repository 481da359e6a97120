package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/visitor"
)

// compare returns why what a visitor gets here is not what the row says, or nil.
func (v *verification) compare(l *planned, got *wire.Arrival) error {
	switch got.State {
	case "":
		return v.whyAbsent(l, got)
	case wire.StateDomainRemoved:
		return fmt.Errorf("the domain %s has been removed here", got.Domain)
	}
	source, err := sourceOf(l)
	if l.wasClosed || err == nil && isEnded(v.decide(&source).State()) {
		if isEnded(got.State) {
			return nil
		}
		return fmt.Errorf("%s here, but %s at the source", describe(got.State, got.Location), describe(v.decide(&source).State(), ""))
	}
	if err != nil {
		return err
	}
	want := v.decide(&source)
	switch {
	case got.BlockedURL != "":
		return fmt.Errorf("%.200s is on the blocklist here", got.BlockedURL)
	case l.passwordColumn != "" && !got.HasPassword && got.State == wire.StateDisabled:
		return errors.New("has a password at the source, and is disabled here until you give it one")
	case got.State != want.State():
		return fmt.Errorf("%s here, but %s at the source", describe(got.State, got.Location), describe(want.State(), want.Location))
	case l.passwordColumn != "" && !got.HasPassword:
		return errors.New("has a password at the source, and none here")
	case l.passwordColumn == "" && got.HasPassword:
		return errors.New("asks for a password here, and for none at the source")
	}
	return v.compareDestinations(&source, want, got)
}

// compareDestinations is for a link that has the same state here as at the source.
func (v *verification) compareDestinations(source *link.Record, want *link.Decision, got *wire.Arrival) error {
	wanted := source.Wire()
	served := wire.Settings{Rules: wire.Some(got.Rules), Split: wire.Some(got.Split)}
	differs := func(f field) bool { return fields[f].setting.Text(&wanted) != fields[f].setting.Text(&served) }
	switch {
	case want.Fallback:
	case source.Split == nil && got.LongURL != source.LongURL:
		return fmt.Errorf("leads to %.200s here, but to %.200s at the source", got.LongURL, source.LongURL)
	case v.file.states(rules) && differs(rules):
		return fmt.Errorf("has other rules here than at the source: %d here, and %d there", len(got.Rules), len(source.Rules))
	case differs(split):
		return errors.New("splits its visitors in another way here than at the source")
	case source.Split != nil:
		return nil // the side depends on the visitor
	}
	if got.Location != want.Location {
		return fmt.Errorf("leads to %.200s here, but to %.200s at the source", got.Location, want.Location)
	}
	return nil
}

// sourceOf returns a row's link as it is at the source, where a password does not disable it.
func sourceOf(l *planned) (r link.Record, err error) {
	r = link.Record{Redirect: http.StatusFound, Disabled: l.wasClosed, ClicksUsed: l.ClicksUsed}
	if r.LongURL, _, err = (anyDestination{}).Clean("", l.LongURL); err != nil {
		return r, fmt.Errorf("the source's destination is none that Ringlet takes: %w", err)
	}
	if l.ExpiresAt.Value != "" {
		if r.ExpiresAt, err = link.ParseTime("expiresAt", l.ExpiresAt.Value); err != nil {
			return r, err
		}
	}
	settings, err := link.ParseSettings(l.Settings)
	return r, cmp.Or(err, settings.Apply(&r.Settings, anyDestination{}))
}

// decide returns what a visitor whom no rule describes gets now.
func (v *verification) decide(r *link.Record) *link.Decision {
	env := link.Env{Now: v.Now, Blocks: func(string) bool { return false }}
	var plain visitor.Visitor
	d := link.Decide(new(r.Target()), &plain, &env)
	if d.Outcome == link.NeedsClick {
		plain.Passed.Limit = true
		d = link.Decide(new(r.Target()), &plain, &env)
	}
	return &d
}

// isEnded holds for the states in which a link leads nowhere, and is not waiting for its start.
func isEnded(state wire.State) bool {
	return state != wire.StateActive && state != wire.StateFallback && state != wire.StateScheduled
}

// describe completes "the link …".
func describe(state wire.State, location string) string {
	switch {
	case state == wire.StateFallback:
		return fmt.Sprintf("has ended, and leads to %.200s", location)
	case location != "":
		return fmt.Sprintf("leads to %.200s", location)
	case state == wire.StateScheduled:
		return "has not started"
	case state == wire.StateUsedUp:
		return "is used up"
	}
	return "is " + string(state)
}
