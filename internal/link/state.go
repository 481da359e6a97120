package link

import (
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/visitor"
)

// State returns what a visitor of a link would meet now, if its domain is served. It is for a
// visitor whom no rule describes, and a split counts as blocked only if all its sides are.
func (env *Env) State(r *Record) wire.State {
	plain := *r
	plain.Rules, plain.Split = nil, nil
	if len(r.Split) > 0 {
		open := slices.IndexFunc(r.Split, func(side Side) bool { return !env.Blocks(side.URL) })
		plain.LongURL = r.Split[max(open, 0)].URL
	}
	target := plain.Target()
	d := Decide(&target, &visitor.Visitor{}, env)
	return d.State()
}

// State returns the API's name for the decision.
func (d *Decision) State() wire.State {
	if d.Fallback {
		return wire.StateFallback
	}
	switch d.Outcome {
	case Redirect, NeedsPassword, NeedsClick:
		return wire.StateActive
	case NotStarted:
		return wire.StateScheduled
	case Expired:
		return wire.StateExpired
	case UsedUp:
		return wire.StateUsedUp
	case Blocked:
		return wire.StateBlocked
	}
	return wire.StateDisabled
}
