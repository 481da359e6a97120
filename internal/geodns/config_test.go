package geodns

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ringlet/test/rig"
)

const leastConfig = zoneKeys + `regions:
  us:
    location: [38.9, -77.0]
    addresses: [192.0.2.1]
    health: "http://127.0.0.1:1/-/region-health"
    networks: [198.51.100.0/24]
`

func check(t *testing.T, text string) (string, []string, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "geodns.yaml")
	write(t, file, text)
	return Check(Options{ConfigFile: file})
}

func TestMistakesNameThePlaceAndTheFix(t *testing.T) {
	const end, place = "[198.51.100.0/24]\n", "[38.9, -77.0]"
	records := func(items string) string { return end + "records: [" + items + "]" }
	for _, c := range []struct{ old, new, want string }{
		{"domains", "domain", `:1:1: unknown key "domain"; the keys here are domains, `},
		{"addresses", "adresses", `:6:5: regions.us: unknown key "adresses"`},
		{"domains: [short.test]\n", "", "domains: missing"},
		{"[ns1.short.test]", "[]", "nameservers: missing"},
		{"[ns1.short.test]", "[short.test]", "a name of its own"},
		{"[short.test]", "short.test", ":1:10: domains: expected a list; write it in brackets, as in [short.test]"},
		{"[short.test]", `["https://short.test"]`, "no scheme"},
		{"192.0.2.1", "192.0.2.256", `:6:17: regions.us.addresses[0]: "192.0.2.256" is not`},
		{"192.0.2.1", "lb.cloud.test", "as the region's hostname"},
		{"[192.0.2.1]", "[]", "give either addresses"},
		{"addresses: [192.0.2.1]", "hostname: short.test", "own name"},
		{place, "[-77.0, 38.9]", ":5:15: regions.us.location: [-77, 38.9] looks swapped; latitude comes first, as in [38.9, -77]"},
		{place, "[8.7, 50.1]", "looks swapped"},
		{place, "[103.8, 1.4]", "as in [1.4, 103.8]"},
		{place, "[10, 200]", "not on Earth"},
		{place, "[0, 0]", "Atlantic"},
		{place, "[38,9, -77,0]", "decimal points"},
		{place, "[38.9N, 77W]", "a minus for south and west"},
		{place, "[NaN, 1]", "not a number"},
		{place, "{latitude: 1}", "longitude: missing"},
		{"http://127", "127", "not an HTTP URL"},
		{":1/", ":99999/", "not an HTTP URL"},
		{"127.0.0.1:1", "Short.test", "leads to any region"},
		{"100.0/24", "100.7/24", "write 198.51.100.0/24"},
		{"100.0/24", "100.0/33", "not a network"},
		{end, end + "  eu: {location: [50, 8], addresses: [192.0.2.2], networks: [198.51.100.0/24]}",
			"already at regions.us.networks[0], line 8"},
		{end, end + "  us: {}", `"us" is already on line 4`},
		{end, end + "    countries: [UK]", "GB for"},
		{end, end + "    drained: maybe", "not true or false"},
		{end, end + "defaultRegion: eu", `no region "eu"`},
		{end, end + "ttl: soon", "as in 30s"},
		{end, end + "geoip: none.mmdb", "none.mmdb: no such file"},
		{end, end + "---\nttl: 5", "second YAML document"},
		{"    health", "\thealth", ":7: the line is indented with a tab"},
		{"regions:", "regions:\u00a0", ":3: the line has a no-break space"},
		{leastConfig, "# nothing", "is empty"},
		{end, records("{name: www, type: A, value: 192.0.2.9}"), "in full"},
		{end, records("{name: a.short.test, type: NS, value: x.test}"), "not supported"},
		{end, records(`{name: a.short.test, type: A, value: "2001:db8::1"}`), "not a value for A"},
		{end, records("{name: a.short.test, type: CAA, value: letsencrypt.org}"), "0 issue"},
		{end, records("{name: short.test, type: A, value: 192.0.2.9}"), "from the regions"},
		{end, records("{name: short.test, type: CNAME, value: x.test}"), "only record"},
		{end, records("{name: a.short.test, type: CNAME, value: b.short.test}, " +
			"{name: b.short.test, type: CNAME, value: a.short.test}"), "leads back"},
		{end, records("{name: short.test, type: TXT, value: a}, {name: short.test, type: TXT, value: b, ttl: 5}"), "share a ttl"},
	} {
		if _, _, err := check(t, strings.Replace(leastConfig, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"[short.test]", "[Bücher.TEST., short.test]", "[xn--bcher-kva.test. short.test.]"},
		{"[38.9, -77.0]", "{latitude: 8.7, longitude: 50.1}", "at [8.7, 50.1]"},
		{"[38.9, -77.0]", "[-4.05, 39.7]", "at [-4.05, 39.7]"},
		{"networks: [198.51.100.0/24]", "countries: [NO, de]", "countries [NO DE]"},
		{"100.0/24", "100.7", "198.51.100.7/32"},
		{"domains", "\ufeff---\r\nttl: 60\r\nrecords:\r\ndomains", "TTL of 60 s"},
	} {
		if got, _, err := check(t, strings.Replace(leastConfig, c.old, c.new, 1)); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("with %q: got %q, %v; want %q", c.new, got, err, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	_, warnings, err := check(t, leastConfig+`  eu: {location: [50, 8], addresses: ["2001:db8::2"]}`)
	rig.Check(t, err)
	for _, want := range []string{"ns1.short.test. has no address", "us has no IPv6", "eu counts as healthy"} {
		equal(t, want, strings.Contains(strings.Join(warnings, "\n"), want), true)
	}
}

func TestTheManualsExample(t *testing.T) {
	page, err := os.ReadFile("../../docs/operating/geodns.md")
	rig.Check(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	_, _, err = check(t, example)
	rig.Check(t, err)
}
