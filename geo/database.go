package geo

import (
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"sync"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Database is a country or city database in the MaxMind DB format, with nested
// records (country.iso_code) or flat ones (country_code). Where it names no country,
// the built-in data does, and a nil Database has that data alone. It is safe for concurrent use.
type Database struct {
	reader *maxminddb.Reader
	// countries has the country of each record that has been read, by its offset. Decoding one is slow and allocates.
	countries sync.Map
}

// Place is what a [Database] knows of an address.
type Place struct {
	// Country is a code that [CountryCentre] knows, or empty.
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
			return &Database{reader: reader}, nil
		}
		seen++
		if seen == sample {
			break
		}
	}
	return nil, fmt.Errorf("%s (%s) holds no countries or coordinates; use a country or city database", path, reader.Metadata.DatabaseType)
}

// Lookup finds an address. An IPv4-mapped one counts as IPv4.
// From the built-in data, all addresses of an IPv6 /56 get the place of the first.
func (d *Database) Lookup(addr netip.Addr) Place {
	if !addr.IsValid() {
		return Place{}
	}
	addr = addr.Unmap().WithZone("")
	place := d.placeInFile(addr)
	if place.Country != "" {
		return place
	}
	country, network := builtinNetwork(addr)
	place.Country = country
	if network.Bits() > place.Network.Bits() {
		place.Network = network
	}
	if !place.Located {
		place.Point, place.Located = CountryCentre(country)
	}
	return place
}

// Country returns the code of an address's country, or nothing. It is much faster than [Database.Lookup],
// and allocates only when it first meets a record of the file.
func (d *Database) Country(addr netip.Addr) string {
	addr = addr.Unmap()
	if country := d.countryInFile(addr); country != "" {
		return country
	}
	return builtinCountry(addr)
}

// ClaimedOrCountry returns the country that a trusted proxy has claimed for an address, if that is one, or else [Database.Country].
func (d *Database) ClaimedOrCountry(claimed []byte, addr netip.Addr) string {
	if country := CountryCode(claimed); country != "" {
		return country
	}
	return d.Country(addr)
}

// covers reports whether there is a file, and it has addresses of this one's family.
func (d *Database) covers(addr netip.Addr) bool {
	return d != nil && (addr.Is4() || addr.Is6() && d.reader.Metadata.IPVersion == 6)
}

func (d *Database) countryInFile(addr netip.Addr) string {
	if !d.covers(addr) {
		return ""
	}
	record := d.reader.Lookup(addr)
	if !record.Found() {
		return ""
	}
	if country, ok := d.countries.Load(record.Offset()); ok {
		return country.(string)
	}
	country := countryOf(record)
	d.countries.Store(record.Offset(), country)
	return country
}

func (d *Database) placeInFile(addr netip.Addr) Place {
	everything := netip.PrefixFrom(addr, 0).Masked()
	if !d.covers(addr) {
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

func countryOf(record maxminddb.Result) string {
	for _, path := range [][]any{{"country", "iso_code"}, {"country_code"}, {"country"}, {"registered_country", "iso_code"}} {
		var code string
		if record.DecodePath(&code, path...) == nil && len(code) == 2 {
			return CountryCode([]byte(code))
		}
	}
	return ""
}

func placeOf(record maxminddb.Result) Place {
	place := Place{Country: countryOf(record)}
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
