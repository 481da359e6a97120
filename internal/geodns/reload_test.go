package geodns

import (
	"os"
	"path/filepath"
	"testing"

	"ringlet/test/mmdb"
	"ringlet/test/rig"
)

func TestTheConfigurationIsReloaded(t *testing.T) {
	t.Parallel()
	f := start(t, zoneKeys+twoRegions("", ""))
	f.now(german, euAddress)
	write(t, f.options.ConfigFile, zoneKeys+twoRegions("", "drained: true"))
	f.soon(german, usAddress)
	f.awaitMetric(`region_drained{region="eu"} 1`)

	write(t, f.options.ConfigFile, zoneKeys+twoRegions("networks: ["+german+"]", ""))
	f.awaitMetric(`region_drained{region="eu"} 0`)
	write(t, f.options.ConfigFile, zoneKeys+twoRegions("", "draind: true"))
	f.awaitMetric(`reload_failed{file="config"} 1`)
	// A new database is put in force together with the last good configuration.
	mmdb.Write(t, f.options.GeoIP, 6, mmdb.Records{american: mmdb.Flat("FR"), german: mmdb.Flat("DE")})
	f.soon(american, euAddress)
	f.now(german, usAddress)

	write(t, f.options.ConfigFile, fastKeys+twoRegions("", newRegion(t, 503).key))
	f.soon(american, usAddress)
	f.awaitMetric(`reload_failed{file="config"} 0`)
}

func TestTheDatabaseIsReloaded(t *testing.T) {
	t.Parallel()
	f := start(t, zoneKeys+twoRegions("", "")+"geoip: overridden-by-the-flag.mmdb")
	f.now(american, usAddress)
	mmdb.Write(t, f.options.GeoIP, 6, mmdb.Records{american: mmdb.Flat("FR")})
	f.soon(american, euAddress)

	rig.Check(t, os.Truncate(f.options.GeoIP, 10))
	f.awaitMetric(`reload_failed{file="geoip"} 1`)
	write(t, f.options.ConfigFile, zoneKeys+twoRegions("", "networks: ["+japanese+"]"))
	f.soon(japanese, euAddress)
	f.now(american, euAddress)
}

func TestASwappedLinkIsNoticed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	point := func(version, config string) {
		write(t, filepath.Join(dir, version), config)
		rig.Check(t, os.Symlink(version, filepath.Join(dir, "next")))
		rig.Check(t, os.Rename(filepath.Join(dir, "next"), filepath.Join(dir, "current")))
	}
	point("1", zoneKeys+twoRegions("", ""))
	f := start(t, "", func(o *Options) { o.ConfigFile, o.GeoIP = filepath.Join(dir, "current"), "" })
	f.now(german, usAddress)
	mmdb.Write(t, filepath.Join(dir, "beside.mmdb"), 6, mmdb.Records{german: mmdb.Flat("DE")})
	point("2", zoneKeys+twoRegions("", "")+"geoip: beside.mmdb")
	f.soon(german, euAddress)
}
