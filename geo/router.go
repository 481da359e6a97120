// Package geo says where an IP address is, and ranks regions by their distance from it.
//
// It does no network I/O and knows nothing of health: the nearest healthy
// region is the first one in a [Route] that the caller finds healthy.
//
// Countries are built in, and whoever uses them must show this credit:
// This site or product includes IP2Location LITE data available from http://www.ip2location.com.
package geo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"net/netip"
	"slices"
)

// Region is a place that clients can be sent to.
type Region struct {
	Name     string
	Location Point
	// Networks get this region first, wherever they are. The longest prefix
	// of all regions wins.
	Networks []netip.Prefix
	// Countries, as [CountryCentre] spells them, get this region first unless
	// a network says otherwise.
	Countries []string
}

// Route is the regions in the order that suits one client.
type Route struct {
	// Regions has every region's name, best first. The caller owns it.
	Regions []string
	// Known is false if neither a network nor the database places the client.
	Known bool
	// Scope holds the client, and all its addresses have this same Route.
	Scope netip.Prefix
}

// Router ranks regions for clients. It is safe for concurrent use.
type Router struct {
	regions   []Region
	database  *Database
	networks  map[netip.Prefix]int
	prefixes  []netip.Prefix
	countries map[string]int
}

// NewRouter refuses regions that share a name, a network or a country. A nil
// database is the built-in one. Clients that cannot be placed get the first region.
func NewRouter(regions []Region, database *Database) (*Router, error) {
	if len(regions) == 0 {
		return nil, errors.New("there is no region")
	}
	r := &Router{regions: slices.Clone(regions), database: database, networks: map[netip.Prefix]int{}, countries: map[string]int{}}
	for i, region := range regions {
		if err := r.add(i, region); err != nil {
			return nil, fmt.Errorf("region %s: %w", region.Name, err)
		}
	}
	return r, nil
}

func (r *Router) add(i int, region Region) error {
	if slices.ContainsFunc(r.regions[:i], func(other Region) bool { return other.Name == region.Name }) {
		return errors.New("another region has this name")
	}
	if !region.Location.Valid() {
		return fmt.Errorf("%v is not a latitude and a longitude", region.Location)
	}
	for _, network := range region.Networks {
		if !network.IsValid() || network.Addr().Is4In6() {
			return fmt.Errorf("%v is not a plain IPv4 or IPv6 network", network)
		}
		network = network.Masked()
		if other, taken := r.networks[network]; taken && other != i {
			return fmt.Errorf("%v already belongs to %s", network, r.regions[other].Name)
		}
		r.networks[network] = i
		r.prefixes = append(r.prefixes, network)
	}
	for _, country := range region.Countries {
		if _, ok := CountryCentre(country); !ok {
			return fmt.Errorf("%q is not a country code", country)
		}
		if other, taken := r.countries[country]; taken && other != i {
			return fmt.Errorf("%s already belongs to %s", country, r.regions[other].Name)
		}
		r.countries[country] = i
	}
	return nil
}

// Route ranks the regions for a client. An IPv4-mapped address counts as IPv4.
// It takes time in proportion to the number of networks.
func (r *Router) Route(client netip.Addr) Route {
	client = client.Unmap().WithZone("")
	match, clearance := r.match(client)
	route := func(first int, from Point, known bool, network netip.Prefix) Route {
		scope := netip.PrefixFrom(client, max(network.Bits(), clearance)).Masked()
		return Route{Regions: r.rank(first, from), Known: known, Scope: scope}
	}
	if i, ok := r.networks[match]; ok {
		return route(i, r.regions[i].Location, true, match)
	}
	place := r.database.Lookup(client)
	if i, ok := r.countries[place.Country]; ok {
		return route(i, place.Point, true, place.Network)
	}
	if place.Located {
		return route(-1, place.Point, true, place.Network)
	}
	return route(0, r.regions[0].Location, false, place.Network)
}

// match returns the longest network that holds the client, and the prefix
// length that keeps the client clear of all networks that do not hold it.
func (r *Router) match(client netip.Addr) (longest netip.Prefix, clearance int) {
	for _, network := range r.prefixes {
		switch {
		case network.Addr().BitLen() != client.BitLen():
		case !network.Contains(client):
			clearance = max(clearance, sharedBits(client, network.Addr())+1)
		case network.Bits() > longest.Bits():
			longest = network
		}
	}
	return longest, clearance
}

// sharedBits counts the leading bits that two addresses of one family have in common.
func sharedBits(a, b netip.Addr) int {
	x, y := a.As16(), b.As16()
	for i := range x {
		if x[i] != y[i] {
			return 8*i + bits.LeadingZeros8(x[i]^y[i]) - (128 - a.BitLen())
		}
	}
	return a.BitLen()
}

// rank orders the regions by distance, after the one at index first if there is one.
func (r *Router) rank(first int, from Point) []string {
	type candidate struct {
		name     string
		distance float64
	}
	candidates := make([]candidate, len(r.regions))
	for i, region := range r.regions {
		candidates[i] = candidate{region.Name, from.Distance(region.Location)}
		if i == first {
			candidates[i].distance = -1
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	names := make([]string, len(candidates))
	for i, c := range candidates {
		names[i] = c.name
	}
	return names
}

// Point is a place on Earth, in degrees north and east.
type Point struct{ Latitude, Longitude float64 }

// Valid reports whether the latitude is within ±90 and the longitude within ±180.
func (p Point) Valid() bool { return math.Abs(p.Latitude) <= 90 && math.Abs(p.Longitude) <= 180 }

// Distance returns the great-circle distance to q in kilometres.
func (p Point) Distance(q Point) float64 {
	const earthRadius, radians = 6371, math.Pi / 180
	north := math.Sin((q.Latitude - p.Latitude) * radians / 2)
	east := math.Sin((q.Longitude - p.Longitude) * radians / 2)
	h := north*north + math.Cos(p.Latitude*radians)*math.Cos(q.Latitude*radians)*east*east
	return 2 * earthRadius * math.Asin(math.Sqrt(min(h, 1)))
}
