package cli

import (
	"net"
	"os"
	"path/filepath"
	"testing"
)

func TestGeoDNSChecksItsFilesAndPorts(t *testing.T) {
	u := newUser(t)
	contains(t, u.fails(ExitUsage, "geodns"), "missing --config")
	file := filepath.Join(t.TempDir(), "geodns.yaml")
	contains(t, u.fails(ExitFailure, "geodns", "--config", file), "no such file")

	config := "{domains: [short.test], nameservers: [ns1.short.test], regions: {us: {location: [38.9, -77], addresses: [192.0.2.1]}}}"
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	u = u.with("RINGLET_CONFIG=" + file)
	checked := u.run(ExitOK, "geodns", "--check")
	contains(t, checked.stdout, "Region us at [38.9, -77]")
	contains(t, checked.stderr, "Warning: the nameserver")
	contains(t, u.fails(ExitFailure, "geodns", "--geoip", file), "not a whole .mmdb file")
	contains(t, u.fails(ExitFailure, "geodns", "--listen", "53"), "not HOST:PORT")

	taken, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	contains(t, u.fails(ExitFailure, "geodns", "--listen", taken.LocalAddr().String()), "already in use")
}
