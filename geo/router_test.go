package geo

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ringlet/test/mmdb"
)

func threeRegions() []Region {
	return []Region{
		{Name: "us", Location: Point{38.9, -77}},
		{Name: "eu", Location: Point{50.1, 8.7}},
		{Name: "ap", Location: Point{1.4, 103.8}},
	}
}

func prefixes(cidrs ...string) (all []netip.Prefix) {
	for _, cidr := range cidrs {
		all = append(all, netip.MustParsePrefix(cidr))
	}
	return all
}

func TestRoute(t *testing.T) {
	regions := threeRegions()
	regions[0].Networks = prefixes("10.1.7.0/24")
	regions[1].Countries = []string{"IN"}
	regions[2].Networks = prefixes("10.1.0.0/20", "10.4.4.0/24", "2001:db8:1::/48")
	r, err := NewRouter(regions, database(t, 6, mmdb.Records{
		"10.1.0.0/16": mmdb.Flat("DE"), "10.2.0.0/16": mmdb.Flat("BR"), "10.3.0.0/16": mmdb.Flat("WS"), "10.4.0.0/16": mmdb.Flat("IN"),
		"10.5.0.0/16": mmdb.Flat("RU"), "10.6.0.0/16": mmdb.Flat("RU", 43.1, 131.9), "2001:db8::/32": mmdb.Flat("FR"),
	}))
	if err != nil {
		t.Fatal(err)
	}
	for addr, want := range map[string]string{
		"10.2.0.1":        "{[us eu ap] true 10.2.0.0/16}",
		"10.3.0.1":        "{[ap us eu] true 10.3.0.0/16}", // across the date line
		"10.5.0.1":        "{[eu ap us] true 10.5.0.0/16}",
		"10.6.0.1":        "{[ap eu us] true 10.6.0.0/16}", // coordinates beat the centre
		"10.4.200.1":      "{[eu ap us] true 10.4.128.0/17}",
		"10.4.4.1":        "{[ap eu us] true 10.4.4.0/24}", // a network beats a country
		"10.1.200.1":      "{[eu us ap] true 10.1.128.0/17}",
		"10.1.6.1":        "{[ap eu us] true 10.1.6.0/24}",
		"10.1.7.1":        "{[us eu ap] true 10.1.7.0/24}",
		"::ffff:10.1.7.1": "{[us eu ap] true 10.1.7.0/24}",
		"2001:db8:1::1":   "{[ap eu us] true 2001:db8:1::/48}",
		"2001:db8:2::1":   "{[eu us ap] true 2001:db8:2::/47}",
		"192.168.2.1":     "{[us eu ap] false 192.168.0.0/16}",
	} {
		if got := fmt.Sprint(r.Route(netip.MustParseAddr(addr))); got != want {
			t.Errorf("%s: got %s, want %s", addr, got, want)
		}
	}
	if got := r.Route(netip.Addr{}); got.Known || len(got.Regions) != 3 {
		t.Errorf("no address: %v", got)
	}
}

func TestEveryAddressInAScopeHasTheSameRoute(t *testing.T) {
	d := database(t, 6, mmdb.Records{"10.0.0.0/26": mmdb.Flat("DE"), "10.0.0.64/28": mmdb.Flat("JP"), "10.0.0.128/25": mmdb.Flat("US")})
	address := func(last int) netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 0, byte(last)}) }
	rapid.Check(t, func(t *rapid.T) {
		regions := threeRegions()
		network := rapid.Custom(func(t *rapid.T) netip.Prefix {
			return netip.PrefixFrom(address(rapid.IntRange(0, 255).Draw(t, "last")), rapid.IntRange(24, 32).Draw(t, "bits")).Masked()
		})
		for i, n := range rapid.SliceOfNDistinct(network, 0, 8, netip.Prefix.String).Draw(t, "networks") {
			regions[i%3].Networks = append(regions[i%3].Networks, n)
		}
		r, err := NewRouter(regions, d)
		if err != nil {
			t.Fatal(err)
		}
		var routes [256]Route
		for i := range routes {
			routes[i] = r.Route(address(i))
		}
		for i, a := range routes {
			for j, b := range routes {
				inside := a.Scope.Contains(address(j))
				if i == j && !inside || inside && (a.Known != b.Known || !slices.Equal(a.Regions, b.Regions)) {
					t.Fatalf("%v has %v, but %v has %v", address(i), a, address(j), b)
				}
			}
		}
	})
}

func TestBadRegions(t *testing.T) {
	for want, spoil := range map[string]func(r []Region){
		"has this name":       func(r []Region) { r[1].Name = "us" },
		"not a latitude":      func(r []Region) { r[1].Location.Latitude = 91 },
		"/8 already belongs":  func(r []Region) { r[0].Networks, r[1].Networks = prefixes("10.0.0.0/8"), prefixes("10.1.0.0/8") },
		"not a plain":         func(r []Region) { r[0].Networks = []netip.Prefix{{}} },
		"DE already belongs":  func(r []Region) { r[0].Countries, r[1].Countries = []string{"DE"}, []string{"DE"} },
		"is not a country co": func(r []Region) { r[0].Countries = []string{"UK"} },
	} {
		regions := threeRegions()
		spoil(regions)
		if _, err := NewRouter(regions, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
