package geodns

import (
	"fmt"
	"strings"
	"testing"

	"github.com/miekg/dns"
)

var staticConfig = `domains: [go.short.test, short.test, other.test]
nameservers: [ns1.short.test, ns.elsewhere.test]
records:
  - {name: ns1.short.test, type: A, value: 192.0.2.53}
  - {name: www.short.test, type: CNAME, value: short.test}
  - {name: lost.short.test, type: CNAME, value: nothing.short.test}
  - {name: _acme-challenge.short.test, type: CNAME, value: acme.elsewhere.test}
  - {name: a.b.short.test, type: txt, value: 'say "a\b"; ok'}
  - {name: short.test, type: CAA, value: 0 issue "ca.test"}
  - {name: big.short.test, type: TXT, value: ` + strings.Repeat("x", 700) + `}
  - {name: huge.short.test, type: TXT, value: ` + strings.Repeat("x", 1400) + "}\n" +
	twoRegions("networks: [10.2.7.0/24]", "networks: [127.0.0.0/8]")

// describe gives a reply's code, its authoritative flag and its three sections.
func describe(reply *dns.Msg) string {
	text := fmt.Sprint(dns.RcodeToString[reply.Rcode], map[bool]string{true: " aa"}[reply.Authoritative], " ",
		reply.Answer, reply.Ns, reply.Extra)
	return strings.ReplaceAll(strings.ReplaceAll(text, "\tIN\t", " "), "\t", " ")
}

func TestAnswers(t *testing.T) {
	f := start(t, staticConfig)
	const soa = "[short.test. 30 SOA ns1.short.test. hostmaster.short.test. 1 7200 1800 1209600 30]"
	const refused, noData = "REFUSED [] [] []", "NOERROR aa [] " + soa + " []"
	for asked, want := range map[string]string{
		"ShOrT.tEsT. A":      "NOERROR aa [ShOrT.tEsT. 30 A 192.0.2.2] [] []",
		"other.test. A":      "NOERROR aa [other.test. 30 A 192.0.2.2] [] []",
		"go.short.test. A":   "NOERROR aa [go.short.test. 30 A 192.0.2.2] [] []",
		"go.short.test. SOA": noData,
		"short.test. SOA":    "NOERROR aa " + soa + " [] []",
		"short.test. NS": "NOERROR aa [short.test. 3600 NS ns1.short.test. short.test. 3600 NS ns.elsewhere.test.] [] " +
			"[ns1.short.test. 300 A 192.0.2.53]",
		"SHORT.test. CAA":     `NOERROR aa [SHORT.test. 300 CAA 0 issue "ca.test"] [] []`,
		"a.b.short.test. TXT": `NOERROR aa [a.b.short.test. 300 TXT "say \"a\\b\"; ok"] [] []`,
		"short.test. ANY":     `NOERROR aa [short.test. 3600 HINFO "RFC8482" ""] [] []`,
		"short.test. AAAA":    noData,
		"short.test. MX":      noData,
		"b.short.test. A":     noData,
		"b.short.test. ANY":   noData,
		"c.short.test. A":     "NXDOMAIN aa [] " + soa + " []",
		"WWW.short.test. A":   "NOERROR aa [WWW.short.test. 300 CNAME short.test. short.test. 30 A 192.0.2.2] [] []",
		"lost.short.test. A":  "NXDOMAIN aa [lost.short.test. 300 CNAME nothing.short.test.] " + soa + " []",
		"notshort.test. A":    refused,
		`a\.short.test. A`:    refused,
		"test. NS":            refused,
		". NS":                refused,
		"short.test. AXFR":    refused,
		"short.test. IXFR":    refused,

		"www.short.test. CNAME":           "NOERROR aa [www.short.test. 300 CNAME short.test.] [] []",
		"_acme-challenge.short.test. TXT": "NOERROR aa [_acme-challenge.short.test. 300 CNAME acme.elsewhere.test.] [] []",
	} {
		name, kind, _ := strings.Cut(asked, " ")
		for _, network := range []string{"udp", "tcp"} {
			reply := f.exchange(network, question(name, dns.StringToType[kind], ""))
			equal(t, asked+" over "+network, describe(reply), want)
			equal(t, "the question", reply.Question[0].Name, name)
			equal(t, "recursion", reply.RecursionAvailable, false)
		}
	}
}

func TestOddQueries(t *testing.T) {
	f := start(t, staticConfig)
	subnet := func(data ...byte) func(*dns.Msg) {
		return func(q *dns.Msg) {
			q.IsEdns0().Option = []dns.EDNS0{&dns.EDNS0_LOCAL{Code: dns.EDNS0SUBNET, Data: data}}
		}
	}
	for name, c := range map[string]struct {
		change func(*dns.Msg)
		want   int
	}{
		"EDNS 1":               {func(q *dns.Msg) { q.IsEdns0().SetVersion(1) }, dns.RcodeBadVers},
		"two OPT records":      {func(q *dns.Msg) { q.SetEdns0(512, false) }, dns.RcodeFormatError},
		"no question":          {func(q *dns.Msg) { q.Question = nil }, dns.RcodeFormatError},
		"class CH":             {func(q *dns.Msg) { q.Question[0].Qclass = dns.ClassCHAOS }, dns.RcodeRefused},
		"notify":               {func(q *dns.Msg) { q.Opcode = dns.OpcodeNotify }, dns.RcodeNotImplemented},
		"update":               {func(q *dns.Msg) { q.Opcode = dns.OpcodeUpdate }, dns.RcodeNotImplemented},
		"bits after the mask":  {subnet(0, 1, 20, 0, 10, 1, 1), dns.RcodeFormatError},
		"a scope in the query": {subnet(0, 1, 24, 24, 10, 1, 1), dns.RcodeFormatError},
		"an unknown family":    {subnet(0, 9, 24, 0, 10, 1, 1), dns.RcodeFormatError},
	} {
		query := question("short.test.", dns.TypeA, american)
		c.change(query)
		reply := f.exchange("udp", query)
		equal(t, name, reply.Rcode, c.want)
		equal(t, name+": answers", len(reply.Answer), 0)
	}
}

func TestTruncation(t *testing.T) {
	f := start(t, staticConfig)
	for _, c := range []struct {
		name, network string
		size          uint16
		truncated     bool
	}{
		{"big", "udp", 0, true}, {"big", "udp", 600, true}, {"big", "udp", 1232, false},
		{"a.b", "udp", 1, false}, {"huge", "udp", 4096, true}, {"huge", "tcp", 0, false},
	} {
		query := question(c.name+".short.test.", dns.TypeTXT, "")
		if c.size > 0 {
			query.SetEdns0(c.size, false)
		}
		reply := f.exchange(c.network, query)
		got := [3]bool{reply.Truncated, len(reply.Answer) == 0, reply.IsEdns0() != nil}
		equal(t, fmt.Sprint(c), got, [3]bool{c.truncated, c.truncated, c.size > 0})
	}
}

func TestClientSubnet(t *testing.T) {
	f := start(t, staticConfig)
	for _, c := range []struct {
		name         string
		kind         uint16
		subnet, want string
		scope        uint8
	}{
		{"short.test.", dns.TypeA, american, usAddress, 16},
		{"www.short.test.", dns.TypeA, american, usAddress, 16},
		{"short.test.", dns.TypeA, "::ffff:10.1.0.0/120", usAddress, 112},
		{"short.test.", dns.TypeA, "2001:db8:5::/56", euAddress, 32},
		{"short.test.", dns.TypeA, "10.2.7.0/24", usAddress, 24},
		{"short.test.", dns.TypeA, german, euAddress, 22},
		{"short.test.", dns.TypeA, "10.2.0.0/16", euAddress, 22},
		// These two go by the resolver, which is in a network of eu.
		{"short.test.", dns.TypeA, "192.168.1.0/24", euAddress, 16},
		{"short.test.", dns.TypeA, "0.0.0.0/0", euAddress, 0},
		{"ns1.short.test.", dns.TypeA, german, "192.0.2.53", 0},
		{"short.test.", dns.TypeAAAA, german, "", 0},
		{"none.short.test.", dns.TypeA, german, "", 0},
	} {
		query := question(c.name, c.kind, c.subnet)
		reply, got := f.exchange("udp", query), ""
		for _, record := range reply.Answer {
			got = dns.Field(record, 1)
		}
		equal(t, fmt.Sprint(c), got, c.want)
		echo := *query.IsEdns0().Option[0].(*dns.EDNS0_SUBNET)
		echo.SourceScope = c.scope
		equal(t, fmt.Sprint(c), fmt.Sprint(reply.IsEdns0().Option), fmt.Sprint([]dns.EDNS0{&echo}))
	}
}

func TestNoDatabaseIsNeeded(t *testing.T) {
	f := start(t, zoneKeys+twoRegions("", "")+"defaultRegion: eu", func(o *Options) { o.GeoIP = "" })
	// Universities in the United States and Germany.
	for subnet, want := range map[string]string{
		"128.32.7.0/24": usAddress + " 16", "2607:f140:0:100::/56": usAddress + " 48", "129.187.7.0/24": euAddress + " 16",
	} {
		reply := f.exchange("udp", question("short.test.", dns.TypeA, subnet))
		scope := reply.IsEdns0().Option[0].(*dns.EDNS0_SUBNET).SourceScope
		equal(t, subnet, fmt.Sprint(dns.Field(reply.Answer[0], 1), " ", scope), want)
	}
}

func TestUnknownClientsGetTheDefaultRegion(t *testing.T) {
	start(t, zoneKeys+twoRegions("", "")).now("", usAddress)
	start(t, zoneKeys+twoRegions("", "")+"defaultRegion: eu").now("", euAddress)
}
