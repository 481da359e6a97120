package geodns

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// Check reads the configuration and the database as [New] does, and describes
// them. It uses no network.
func Check(o Options) (summary string, warnings []string, err error) {
	s, err := readSources(o)
	if err != nil {
		return "", nil, err
	}
	z := s.config.zones
	var out strings.Builder
	fmt.Fprintf(&out, "Domains %v, with a TTL of %d s\n", z.domains, z.ttl)
	for _, r := range s.config.regions {
		fmt.Fprintf(&out, "Region %s at [%v, %v]: %s, networks %v, countries %v, drained %v\n", r.Name,
			r.Location.Latitude, r.Location.Longitude, cmp.Or(r.hostname, fmt.Sprint(r.addresses)), r.Networks, r.Countries, r.drained)
	}
	for _, name := range slices.Sorted(maps.Keys(z.names)) {
		records := z.names[name].records
		for _, kind := range slices.Sorted(maps.Keys(records)) {
			for _, record := range records[kind] {
				if kind != dns.TypeSOA {
					fmt.Fprintln(&out, record)
				}
			}
		}
	}
	return out.String(), s.warnings(), nil
}

// warnings lists what is allowed, but seldom meant.
func (s *sources) warnings() []string {
	var all []string
	warnf := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	z, regions := s.config.zones, s.config.regions
	for _, name := range z.nameservers {
		if z.authority(name) != nil && len(z.glue(name)) == 0 {
			warnf("the nameserver %s has no address, so resolvers may lose it; add an A or AAAA record under records", name)
		}
	}
	hasIPv6 := func(r region) bool { return slices.ContainsFunc(r.addresses, netip.Addr.Is6) }
	for _, r := range regions {
		if r.check.url == "" {
			warnf("the region %s counts as healthy whatever happens; set its health", r.Name)
		}
		if r.hostname == "" && !hasIPv6(r) && slices.ContainsFunc(regions, hasIPv6) {
			warnf("the region %s has no IPv6 address, so its IPv6 visitors go to another; give all regions one, or none", r.Name)
		}
	}
	if !slices.ContainsFunc(regions, func(r region) bool { return !r.drained }) {
		warnf("every region is drained, so all are answered as if none were")
	}
	return all
}
