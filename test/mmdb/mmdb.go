// Package mmdb writes small address databases for tests.
package mmdb

import (
	"bytes"
	"net"
	"os"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

// Records maps networks that do not overlap to what the database says of them.
type Records map[string]mmdbtype.Map

// Nested is a record as MaxMind and DB-IP lay it out, with a latitude and a longitude or neither.
func Nested(country string, at ...float64) mmdbtype.Map {
	record := mmdbtype.Map{"country": mmdbtype.Map{"iso_code": mmdbtype.String(country)}}
	if len(at) == 2 {
		record["location"] = mmdbtype.Map{"latitude": mmdbtype.Float64(at[0]), "longitude": mmdbtype.Float64(at[1])}
	}
	return record
}

// Flat is [Nested] as ip-location-db lays it out.
func Flat(country string, at ...float64) mmdbtype.Map {
	record := mmdbtype.Map{"country_code": mmdbtype.String(country)}
	if len(at) == 2 {
		record["latitude"], record["longitude"] = mmdbtype.Float32(at[0]), mmdbtype.Float32(at[1])
	}
	return record
}

// Write saves a database of IP version 4, or of 6, which holds both families.
func Write(t testing.TB, path string, version int, records Records) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "test", IPVersion: version, IncludeReservedNetworks: true})
	check(err)
	for cidr, record := range records {
		_, network, err := net.ParseCIDR(cidr)
		check(err)
		check(tree.Insert(network, record))
	}
	var file bytes.Buffer
	_, err = tree.WriteTo(&file)
	check(err)
	check(os.WriteFile(path, file.Bytes(), 0o600))
}
