package link

import (
	"net/netip"
	"slices"
	"strings"

	"ringlet/internal/visitor"
)

// Rule is a [wire.Rule] as it is stored, in JSON. A condition that is zero holds for everyone.
type Rule struct {
	Destination
	Countries []string       `json:"countries,omitzero"`
	Systems   []string       `json:"systems,omitzero"`
	Devices   []string       `json:"devices,omitzero"`
	Languages []string       `json:"languages,omitzero"`
	Networks  []netip.Prefix `json:"networks,omitzero"`
	// Query is in the order of its names.
	Query []Parameter `json:"query,omitzero"`
	// After and Before are in Unix milliseconds.
	After  int64 `json:"after,omitzero"`
	Before int64 `json:"before,omitzero"`
}

// Parameter is a name in a query, and the value that it must have.
type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// matches asks the visitor only for the facts that the rule names, the cheapest first.
func (r *Rule) matches(v *visitor.Visitor, clock *clock) bool {
	switch {
	case r.After != 0 && clock.millis() < r.After,
		r.Before != 0 && clock.millis() >= r.Before,
		r.Systems != nil && !slices.Contains(r.Systems, v.Class().System),
		r.Devices != nil && !slices.Contains(r.Devices, v.Class().Device),
		r.Languages != nil && !anyLanguageCovers(r.Languages, v.Language()),
		r.Networks != nil && !anyNetworkHas(r.Networks, v.Address()):
		return false
	}
	for _, p := range r.Query {
		if !v.HasParameter(p.Name, p.Value) {
			return false
		}
	}
	return r.Countries == nil || slices.Contains(r.Countries, v.Country())
}

// anyLanguageCovers lets "de" stand for "de-AT", but not the reverse.
func anyLanguageCovers(languages []string, chosen string) bool {
	for _, language := range languages {
		n := len(language)
		endsThere := len(chosen) == n || len(chosen) > n && chosen[n] == '-'
		if endsThere && strings.EqualFold(chosen[:n], language) {
			return true
		}
	}
	return false
}

func anyNetworkHas(networks []netip.Prefix, address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	for _, network := range networks {
		if network.Contains(address) {
			return true
		}
	}
	return false
}
