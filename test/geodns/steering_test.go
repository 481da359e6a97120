package geodns

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

const (
	leavesWithin = 5 * time.Second
	// slack is for a starved machine.
	slack = 3 * time.Second
)

func TestThreeRegions(t *testing.T) {
	database := requireTools(t)
	regions := map[string]*rig.Node{"us": binaries.Serve(t), "eu": binaries.Serve(t), "ap": binaries.Serve(t)}
	n := startNameserver(t, regions)
	withFile := startNameserver(t, regions, "--geoip", database)

	for want, subnets := range map[string][]string{
		"us": {american, "18.9.0.0/24", "128.100.0.0/24", "143.107.0.0/24", "132.248.0.0/24", "2607:f140::/48"},   // US, US, CA, BR, MX, US
		"eu": {european, "131.111.0.0/24", "129.104.0.0/24", "130.237.0.0/24", "147.83.0.0/24", "2001:4ca0::/48"}, // DE, GB, FR, SE, ES, DE
		"ap": {asian, "137.132.0.0/24", "166.111.0.0/24", "147.46.0.0/24", "14.139.0.0/24", "2001:da8:200::/48"},  // JP, SG, CN, KR, IN, CN
	} {
		for _, subnet := range subnets {
			n.await(subnet, want)
			withFile.await(subnet, want)
		}
	}

	for query, want := range map[string]string{
		"short.test +subnet=" + european:            `(?s)flags: qr aa rd;.*CLIENT-SUBNET: 129.187.0.0/24/(1\d|2[0-4])\n`,
		"short.test +tcp +subnet=" + asian:          `IN\s+A\s+192.0.2.3`,
		"short.test +subnet=0":                      `(?s)NOERROR.*CLIENT-SUBNET: \S+/0/0\n`,
		"short.test SOA +subnet=" + european:        `CLIENT-SUBNET: 129.187.0.0/24/0\n`,
		"none.short.test":                           `(?s)NXDOMAIN.*IN\s+SOA`,
		"elsewhere.test":                            `REFUSED`,
		"short.test +edns=1 +noednsnegotiation":     `(?s)BADVERS.*EDNS: version: 0`,
		"short.test +header-only":                   `FORMERR`,
		"short.test +ednsopt=100 +ednsflags=0x0080": `(?s)NOERROR.*flags:; udp: 1232\n;; QUESTION`,
	} {
		if out := n.dig(strings.Fields(query)...); !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("dig %s does not match %s:\n%s", query, want, out)
		}
	}

	eu := regions["eu"]
	eu.Flags = []string{"--listen", strings.TrimPrefix(eu.URL, "http://")}
	for _, fault := range []struct {
		name       string
		begin, end func() error
	}{{"frozen", eu.Pause, eu.Resume}, {"stopped", eu.Stop, eu.Start}} {
		rig.Check(t, fault.begin())
		left := n.await(european, "us")
		if left > leavesWithin+slack {
			t.Errorf("a %s region left after %v, want %v", fault.name, left, leavesWithin)
		}
		n.await(asian, "ap")
		rig.Check(t, fault.end())
		t.Logf("a %s region left after %v, and was back %v after it recovered", fault.name, left, n.await(european, "eu"))
	}
}
