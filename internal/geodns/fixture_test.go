package geodns

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"ringlet/test/mmdb"
	"ringlet/test/rig"
)

const (
	zoneKeys = "domains: [short.test]\nnameservers: [ns1.short.test]\n"
	fastKeys = zoneKeys + "healthCheck: {interval: 10ms, timeout: 30s}\n"

	american, german, japanese = "10.1.0.0/24", "10.2.0.0/24", "10.3.0.0/24"
	usAddress, euAddress       = "192.0.2.1", "192.0.2.2"
)

// twoRegions returns us and eu, each with more keys.
func twoRegions(us, eu string) string {
	return fmt.Sprintf("regions:\n  us: {location: [38.9, -77.0], addresses: [%s], %s}\n  eu: {location: [50.1, 8.7], addresses: [%s], %s}\n",
		usAddress, us, euAddress, eu)
}

// fixture is a running server on loopback.
type fixture struct {
	*Server
	t       *testing.T
	options Options
}

func write(t *testing.T, path, text string) {
	t.Helper()
	rig.Check(t, os.WriteFile(path+".new", []byte(text), 0o600))
	rig.Check(t, os.Rename(path+".new", path))
}

func start(t *testing.T, config string, changes ...func(*Options)) *fixture {
	t.Helper()
	dir := t.TempDir()
	o := Options{
		Listen: "127.0.0.1:0", InternalListen: "127.0.0.1:0", Resolver: &fakeResolver{},
		ConfigFile: filepath.Join(dir, "geodns.yaml"), GeoIP: filepath.Join(dir, "country.mmdb"),
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	write(t, o.ConfigFile, config)
	mmdb.Write(t, o.GeoIP, 6, mmdb.Records{
		"10.1.0.0/16": mmdb.Nested("US"), "10.2.0.0/16": mmdb.Nested("DE"), "10.3.0.0/16": mmdb.Nested("JP"), "2001:db8::/32": mmdb.Nested("DE"),
	})
	for _, change := range changes {
		change(&o)
	}
	s, err := New(o)
	rig.Check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		rig.Check(t, <-done)
	})
	return &fixture{s, t, o}
}

func question(name string, kind uint16, subnet string) *dns.Msg {
	query := new(dns.Msg).SetQuestion(name, kind)
	if subnet != "" {
		prefix := netip.MustParsePrefix(subnet)
		option := &dns.EDNS0_SUBNET{Code: dns.EDNS0SUBNET, Family: 2, SourceNetmask: uint8(prefix.Bits()), Address: prefix.Addr().AsSlice()}
		if prefix.Addr().Is4() {
			option.Family = 1
		}
		query.SetEdns0(1232, false).IsEdns0().Option = []dns.EDNS0{option}
	}
	return query
}

func (f *fixture) exchange(network string, query *dns.Msg) *dns.Msg {
	f.t.Helper()
	reply, _, err := (&dns.Client{Net: network, Timeout: rig.Patience}).Exchange(query, f.tcp.Addr().String())
	rig.Check(f.t, err)
	return reply
}

// addresses returns the short domain's addresses for a subnet, or the code of an empty reply.
func (f *fixture) addresses(kind uint16, subnet string) string {
	f.t.Helper()
	reply := f.exchange("udp", question("short.test.", kind, subnet))
	if len(reply.Answer) == 0 {
		return dns.RcodeToString[reply.Rcode]
	}
	var all []string
	for _, record := range reply.Answer {
		all = append(all, dns.Field(record, 1))
	}
	return strings.Join(all, " ")
}

func (f *fixture) gives(subnet, want string) error {
	f.t.Helper()
	if got := f.addresses(dns.TypeA, subnet); got != want {
		return fmt.Errorf("%s gets %s, want %s", subnet, got, want)
	}
	return nil
}

func (f *fixture) now(subnet, want string) {
	f.t.Helper()
	rig.Check(f.t, f.gives(subnet, want))
}

func (f *fixture) soon(subnet, want string) {
	f.t.Helper()
	rig.Eventually(f.t, func() error { return f.gives(subnet, want) })
}

func (f *fixture) get(path string) rig.Response {
	f.t.Helper()
	res, err := rig.NewClient(f.internal.Addr().String(), "").Do("GET", path, nil)
	rig.Check(f.t, err)
	return res
}

func (f *fixture) awaitMetric(line string) {
	f.t.Helper()
	rig.Eventually(f.t, func() error {
		if !strings.Contains(string(f.get("/metrics").Body), "\nringlet_geodns_"+line+"\n") {
			return fmt.Errorf("no metric %s", line)
		}
		return nil
	})
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
