package link

import (
	"net/netip"
	"slices"
	"strings"

	"ringlet/internal/visitor"
)

// Rule is a [wire.Rule] as it is stored, in JSON.
type Rule struct {
	Destination
	*Conditions
}

// Conditions are those of one rule. One that is zero holds for everyone. They are never changed, so links can share them.
type Conditions struct {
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

// Name is the same for equal conditions, and only for those.
func (c *Conditions) Name() string { return jsonText([]*Conditions{c}) }

// hold asks the visitor only for the facts that the conditions name, the cheapest first.
func (c *Conditions) hold(v *visitor.Visitor, clock *clock) bool {
	switch {
	case c.After != 0 && clock.millis() < c.After,
		c.Before != 0 && clock.millis() >= c.Before,
		c.Systems != nil && !slices.Contains(c.Systems, v.Class().System),
		c.Devices != nil && !slices.Contains(c.Devices, v.Class().Device),
		c.Languages != nil && !anyLanguageCovers(c.Languages, v.Language()),
		c.Networks != nil && !anyNetworkHas(c.Networks, v.Address()):
		return false
	}
	for _, p := range c.Query {
		if !v.HasParameter(p.Name, p.Value) {
			return false
		}
	}
	return c.Countries == nil || slices.Contains(c.Countries, v.Country())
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
