package geodns

import (
	"net/netip"
	"slices"

	"ringlet/geo"
)

// view is everything that answers are made from. A reload replaces it whole.
type view struct {
	zones   *zones
	router  *geo.Router
	targets map[string]target
}

// target is a region with what is known of it now.
type target struct {
	region
	monitor *monitor
}

func (t target) currentAddresses() []netip.Addr {
	if t.hostname != "" {
		return *t.monitor.resolved.Load()
	}
	return t.addresses
}

// fitness says how fit a region is for visitors; more is better.
type fitness int

const (
	addressless fitness = iota
	drained
	down
	degraded
	healthy
)

func (t target) fitness() fitness {
	switch {
	case len(t.currentAddresses()) == 0:
		return addressless
	case t.drained:
		return drained
	case t.monitor.healthy.Load():
		return healthy
	case t.monitor.answers.Load():
		return degraded
	}
	return down
}

// offer is a region's addresses of one family.
type offer struct {
	region    string
	addresses []netip.Addr
}

// offers lists the regions of the best fitness that have addresses of a
// family. If there are none, clients do better with the other family than with
// a region that is less fit. That does not depend on the client, which
// matters because resolvers share negative answers among all their clients.
func (v *view) offers(ipv4 bool) (offers []offer, best fitness) {
	for name, t := range v.targets {
		s := t.fitness()
		if s < best {
			continue
		}
		if s > best {
			best = s
			offers = nil
		}
		addresses := slices.DeleteFunc(slices.Clone(t.currentAddresses()), func(a netip.Addr) bool { return a.Is4() != ipv4 })
		if len(addresses) > 0 {
			offers = append(offers, offer{name, addresses})
		}
	}
	return offers, best
}

// client is who a query is for.
type client struct {
	resolver netip.Addr
	// subnet is invalid unless the resolver passed on a part of its client's address.
	subnet netip.Prefix
}

// choose picks among the offers, if there are any. The choice holds for all subnets that
// share the first scope bits with the client's.
func (v *view) choose(offers []offer, c client) (chosen offer, scope int) {
	switch len(offers) {
	case 0:
		return offer{}, 0
	case 1:
		return offers[0], 0
	}
	var route geo.Route
	if c.subnet.IsValid() {
		route = v.router.Route(c.subnet.Addr())
		// Caches apply a scope of 0 to clients of the other family too.
		scope = max(route.Scope.Bits(), 1)
		if c.subnet.Addr().Is4In6() {
			scope += 96
		}
	}
	if !route.Known {
		route = v.router.Route(c.resolver)
	}
	return slices.MinFunc(offers, func(a, b offer) int {
		return slices.Index(route.Regions, a.region) - slices.Index(route.Regions, b.region)
	}), scope
}
