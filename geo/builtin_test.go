package geo

import (
	"math/rand/v2"
	"net/netip"
	"testing"

	"github.com/maxmind/mmdbwriter/mmdbtype"

	"ringlet/test/mmdb"
)

// Addresses of universities, which stay where they are.
const berkeley, munich, tokyo, munich6 = "128.32.0.1", "129.187.0.1", "133.11.0.1", "2001:4ca0::1"

func hasCountries(t *testing.T, d *Database, countries map[string]string) {
	t.Helper()
	for text, want := range countries {
		addr, _ := netip.ParseAddr(text)
		if got, place := d.Country(addr), d.Lookup(addr); got != want || place.Country != want || place.Located != (want != "") {
			t.Errorf("%s: got %q and %v, want %q", text, got, place, want)
		}
		if allocations := testing.AllocsPerRun(10, func() { d.Country(addr) }); allocations > 0 {
			t.Errorf("%s: %v allocations", text, allocations)
		}
	}
}

func TestBuiltinCountries(t *testing.T) {
	hasCountries(t, nil, map[string]string{
		berkeley: "US", munich: "DE", "::ffff:" + tokyo: "JP", munich6: "DE", munich6 + "%eth0": "DE",
		"no address": "", "0.0.0.0": "", "127.0.0.1": "", "10.0.0.1": "", "100.64.0.1": "", "192.0.2.1": "", "203.0.113.1": "",
		"255.255.255.255": "", "::": "", "::1": "", "fd00::1": "", "fe80::1": "", "2001:db8::1": "",
	})
}

func TestAFileComesBeforeTheBuiltinCountries(t *testing.T) {
	for _, version := range []int{4, 6} {
		d := database(t, version, mmdb.Records{
			"10.0.0.0/8": mmdb.Nested("BR"), "128.32.0.0/25": mmdb.Nested("CA"), "133.11.0.0/20": mmdb.Flat("ZZ"),
			"129.187.0.0/26": {"latitude": mmdbtype.Float64(48), "longitude": mmdbtype.Float64(11)},
		})
		hasCountries(t, d, map[string]string{
			"10.0.0.1": "BR", berkeley: "CA", "128.32.0.200": "US", tokyo: "JP", munich: "DE", munich6: "DE", "192.0.2.1": "", "no address": "",
		})
		for addr, want := range map[string]Place{
			"128.32.0.200": {"US", centres["US"], true, netip.MustParsePrefix("128.32.0.128/25")},
			munich:         {"DE", Point{48, 11}, true, netip.MustParsePrefix("129.187.0.0/26")},
		} {
			if got := d.Lookup(netip.MustParseAddr(addr)); got != want {
				t.Errorf("%s: got %v, want %v", addr, got, want)
			}
		}
	}
}

// The /8s are among those that change country most often.
func TestABuiltinNetworkHasOneCountry(t *testing.T) {
	var builtin *Database
	random := rand.New(rand.NewPCG(1, 2))
	sizes := map[int]bool{}
	for _, first := range []byte{45, 185} {
		var network Place
		for block := range 1 << 16 {
			addr := netip.AddrFrom4([4]byte{first, byte(block >> 8), byte(block), byte(random.Uint32())})
			if !network.Network.Contains(addr) {
				network = builtin.Lookup(addr)
				sizes[network.Network.Bits()] = true
			}
			start := netip.PrefixFrom(addr, blockBits4).Masked().Addr()
			if got := builtin.Country(addr); got != network.Country || !network.Network.Contains(start) {
				t.Fatalf("%v is in %q, but its network is %v", addr, got, network)
			}
		}
	}
	if !sizes[16] || !sizes[20] || !sizes[24] {
		t.Errorf("the networks have only the sizes %v", sizes)
	}
}

func BenchmarkCountry(b *testing.B) {
	file := database(b, 6, mmdb.Records{"129.187.0.0/16": mmdb.Nested("DE"), "2001:4ca0::/32": mmdb.Nested("DE")})
	for name, d := range map[string]*Database{"builtin": nil, "file": file} {
		for _, text := range []string{munich, munich6} {
			addr := netip.MustParseAddr(text)
			b.Run(name+"/"+text, func(b *testing.B) {
				for b.Loop() {
					d.Country(addr)
				}
			})
		}
	}
}
