package geo

import (
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Database is a country or city database in the MaxMind DB format, with nested
// records (country.iso_code) or flat ones (country_code). It is safe for
// concurrent use. A nil Database knows no address.
type Database struct{ reader *maxminddb.Reader }

// Place is what a [Database] knows of an address.
type Place struct {
	// Country is an ISO 3166-1 alpha-2 code in capitals, or empty.
	Country string
	// Point is the database's coordinates, or else the country's centre.
	// It means nothing unless Located is set.
	Point   Point
	Located bool
	// Network holds the address, and all its addresses have this same Place.
	Network netip.Prefix
}

// OpenDatabase reads a whole .mmdb file into memory, so the file may be
// replaced or overwritten afterwards and there is nothing to close.
func OpenDatabase(path string) (*Database, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole .mmdb file; unpack it if it is an archive: %w", path, err)
	}
	const sample = 10_000
	seen := 0
	for record := range reader.Networks() {
		if placeOf(record).Located {
			return &Database{reader}, nil
		}
		seen++
		if seen == sample {
			break
		}
	}
	return nil, fmt.Errorf("%s (%s) holds no countries or coordinates; use a country or city database", path, reader.Metadata.DatabaseType)
}

// Lookup finds an address. An IPv4-mapped one counts as IPv4.
func (d *Database) Lookup(addr netip.Addr) Place {
	addr = addr.Unmap().WithZone("")
	everything := netip.PrefixFrom(addr, 0).Masked()
	if d == nil || !addr.IsValid() || addr.Is6() && d.reader.Metadata.IPVersion == 4 {
		return Place{Network: everything}
	}
	record := d.reader.Lookup(addr)
	if record.Err() != nil {
		return Place{Network: netip.PrefixFrom(addr, addr.BitLen())}
	}
	place := placeOf(record)
	place.Network = record.Prefix()
	if !place.Network.Contains(addr) {
		place.Network = everything // One IPv6 record covers all of IPv4.
	}
	return place
}

// Country returns an address's [Place.Country].
func (d *Database) Country(addr netip.Addr) string { return d.Lookup(addr).Country }

func placeOf(record maxminddb.Result) Place {
	var place Place
	for _, path := range [][]any{{"country", "iso_code"}, {"country_code"}, {"country"}, {"registered_country", "iso_code"}} {
		var code string
		if record.DecodePath(&code, path...) == nil && len(code) == 2 {
			place.Country = strings.ToUpper(code)
			break
		}
	}
	place.Point, place.Located = coordinates(record, "location")
	if !place.Located {
		place.Point, place.Located = coordinates(record)
	}
	if !place.Located {
		place.Point, place.Located = CountryCentre(place.Country)
	}
	return place
}

func coordinates(record maxminddb.Result, under ...any) (Point, bool) {
	latitude, ok := degrees(record, append(under, "latitude"))
	if !ok {
		return Point{}, false
	}
	longitude, ok := degrees(record, append(under, "longitude"))
	p := Point{latitude, longitude}
	return p, ok && p.Valid() && p != Point{} // Some databases write 0, 0 for "unknown".
}

func degrees(record maxminddb.Result, path []any) (float64, bool) {
	var value any
	if record.DecodePath(&value, path...) != nil {
		return 0, false
	}
	switch v := value.(type) {
	case float64:
		return v, true
	case float32:
		return float64(v), true
	case string:
		number, err := strconv.ParseFloat(v, 64)
		return number, err == nil
	}
	return 0, false
}
