package link

import (
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/visitor"
)

// Try returns what a visitor would meet, once past any guards. It lists all sides of a split, since facts do not tell one.
func (env *Env) Try(r *Record, facts visitor.Facts) (result wire.TrialResult) {
	unblocked := *env
	unblocked.Blocks = func(string) bool { return false }
	v := visitor.Imagine(facts)
	decide := func(r *Record) Decision { return Decide(new(r.Target()), &v, &unblocked) }

	d := decide(r)
	result.State = d.State()
	if d.Outcome == NeedsPassword || d.Outcome == NeedsClick {
		result.AsksPassword = r.Password != ""
		result.UsesClick = r.MaxClicks != 0
		v.Passed = visitor.Passed{Password: true, Limit: true}
		d = decide(r)
	}
	add := func(d Decision, share float64) {
		result.Destinations = append(result.Destinations, wire.TrialDestination{
			LongURL: d.Location, Share: share, Blocked: env.Blocks(d.Destination),
		})
	}
	switch {
	case d.Outcome != Redirect:
		return result
	case d.Rule != 0:
		result.Rule = new(int(d.Rule) - 1)
		add(d, 1)
	case d.Fallback || r.Split == nil:
		add(d, 1)
	default:
		for _, side := range r.Split {
			alone := *r
			alone.Split = []Side{side}
			add(decide(&alone), float64(side.Weight)/float64(totalWeight(r.Split)))
		}
	}
	if !slices.ContainsFunc(result.Destinations, func(d wire.TrialDestination) bool { return !d.Blocked }) {
		result.State = wire.StateBlocked
	}
	return result
}
