package geo

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter/mmdbtype"
	"golang.org/x/text/language"

	"ringlet/test/mmdb"
)

func database(t testing.TB, version int, records mmdb.Records) *Database {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.mmdb")
	mmdb.Write(t, path, version, records)
	d, err := OpenDatabase(path)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestBothLayouts(t *testing.T) {
	for layout, record := range map[string]func(string, ...float64) mmdbtype.Map{"nested": mmdb.Nested, "flat": mmdb.Flat} {
		d := database(t, 6, mmdb.Records{
			"10.1.0.0/16": record("DE"), "10.2.0.0/24": record("US", 47.5, -122.25), "10.3.0.0/24": record("fr", 0, 0),
			"10.4.0.0/24": record("ZZ"), "2001:db8::/32": record("JP"),
		})
		for addr, want := range map[string]Place{
			"10.1.2.3":        {"DE", centres["DE"], true, netip.MustParsePrefix("10.1.0.0/16")},
			"::ffff:10.1.2.3": {"DE", centres["DE"], true, netip.MustParsePrefix("10.1.0.0/16")},
			"10.2.0.9":        {"US", Point{47.5, -122.25}, true, netip.MustParsePrefix("10.2.0.0/24")},
			"10.3.0.9":        {"FR", centres["FR"], true, netip.MustParsePrefix("10.3.0.0/24")},
			"10.4.0.9":        {"", Point{}, false, netip.MustParsePrefix("10.4.0.0/24")},
			"2001:db8::1":     {"JP", centres["JP"], true, netip.MustParsePrefix("2001:db8::/32")},
			"192.168.2.1":     {Network: netip.MustParsePrefix("192.168.0.0/16")},
		} {
			if got := d.Lookup(netip.MustParseAddr(addr)); got != want || d.Country(netip.MustParseAddr(addr)) != want.Country {
				t.Errorf("%s, %s: got %v, want %v", layout, addr, got, want)
			}
		}
	}
}

func TestRarerRecords(t *testing.T) {
	d := database(t, 4, mmdb.Records{
		"10.1.0.0/16": {"registered_country": mmdbtype.Map{"iso_code": mmdbtype.String("SE")}},
		"10.2.0.0/16": {"country": mmdbtype.String("US"), "latitude": mmdbtype.String("47.5"), "longitude": mmdbtype.String("-122")},
		"10.3.0.0/16": {"country": mmdbtype.String("Norway"), "country_code": mmdbtype.String("NO")},
	})
	for addr, want := range map[string]Point{
		"10.1.0.1": centres["SE"], "10.2.0.1": {47.5, -122}, "10.3.0.1": centres["NO"], "2001:db8::1": {},
	} {
		if got := d.Lookup(netip.MustParseAddr(addr)); got.Point != want {
			t.Errorf("%s: got %v, want %v", addr, got, want)
		}
	}
}

func TestUselessDatabasesAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.mmdb")
	mmdb.Write(t, path, 6, mmdb.Records{"10.0.0.0/8": {"autonomous_system_number": mmdbtype.Uint32(64500)}})
	if _, err := OpenDatabase(path); err == nil || !strings.Contains(err.Error(), "no countries") {
		t.Errorf("a database of network owners: %v", err)
	}
	if err := os.Truncate(path, 100); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenDatabase(path); err == nil || !strings.Contains(err.Error(), "not a whole") {
		t.Errorf("half a file: %v", err)
	}
}

func TestEveryCountryHasACentre(t *testing.T) {
	// Codes that are withdrawn, or reserved for places that ISO 3166-1 does not list.
	const unassigned = "AC AN BU CP CQ CS CT DD DG DY EA EZ FQ FX HV IC JT MI NH NQ NT PC PU PZ RH SU TA TP UK UN VD WK YD YU ZR"
	for i := range 26 * 26 {
		code := string([]byte{byte('A' + i/26), byte('A' + i%26)})
		region, err := language.ParseRegion(code)
		want := err == nil && region.IsCountry() && !strings.Contains(unassigned, code) || code == "EU" || code == "AP"
		if p, ok := CountryCentre(code); ok != want || !p.Valid() {
			t.Errorf("%s: %v, %v", code, p, ok)
		}
	}
}

// A wrong sign or a swapped pair would move a country off its part of the world.
func TestCentresAreInTheirSubregions(t *testing.T) {
	for subregion, middle := range map[string]Point{
		"154": {62, 5}, "155": {48, 7}, "039": {41, 10}, "151": {50, 28}, "145": {30, 44}, "143": {41, 68}, "034": {22, 74}, "030": {33, 120},
		"035": {6, 110}, "015": {28, 10}, "011": {8, -5}, "017": {0, 16}, "014": {-8, 42}, "018": {-26, 25}, "021": {47, -70},
		"013": {14, -88}, "029": {18, -68}, "005": {-20, -60}, "053": {-28, 135}, "054": {-13, 162}, "057": {7, 155}, "061": {-17, -162},
	} {
		for code, p := range centres {
			region, err := language.ParseRegion(code)
			remote := slices.Contains([]string{"BV", "CC", "GS", "HM", "IO", "TF"}, code)
			if err == nil && !remote && language.MustParseRegion(subregion).Contains(region) && p.Distance(middle) > 4000 {
				t.Errorf("%s at %v is %.0f km from the middle of %s", code, p, p.Distance(middle), subregion)
			}
		}
	}
}
