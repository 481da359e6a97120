package geodns

import (
	"slices"
	"time"

	"github.com/miekg/dns"
)

// zones holds every name that the server answers for, in lower case with the final dot.
type zones struct {
	names       map[string]*owner
	domains     []string
	nameservers []string
	// ttl is that of regions' addresses and of negative answers, in seconds.
	ttl uint32
}

// owner is a name that exists. It has no records if it only has names below it.
type owner struct {
	records map[uint16][]dns.RR
	// steered names get a region's addresses.
	steered bool
	// soa is set at the top of a zone.
	soa *dns.SOA
}

const authorityTTL = 3600

func readZones(f map[string]value) *zones {
	z := &zones{names: map[string]*owner{}, ttl: readTTL(f["ttl"], defaultTTL)}
	z.domains = readNames(f["domains"].required("domains: [short.example]"))
	z.nameservers = readNames(f["nameservers"].required("nameservers: [ns1.short.example]"))
	if f["domains"].doc.err != nil {
		return z
	}
	// A domain below another is a name in that one's zone, so parents go first.
	for _, domain := range slices.SortedFunc(slices.Values(z.domains), func(a, b string) int { return len(a) - len(b) }) {
		if z.authority(domain) == nil {
			z.addZone(domain)
		}
		z.add(domain).steered = true
	}
	for _, item := range f["records"].list() {
		z.readRecord(item)
	}
	for _, item := range f["nameservers"].list() {
		if o := z.names[readName(item)]; o != nil && (o.steered || o.alias() != nil) {
			item.failf("a nameserver needs a name of its own, such as ns1.%s, that is not a domain or a CNAME", z.domains[0])
		}
	}
	return z
}

func readNames(list value) []string {
	var names []string
	for _, item := range list.list() {
		if name := readName(item); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func readTTL(v value, fallback time.Duration) uint32 {
	return uint32(v.duration(fallback, time.Second, 7*24*time.Hour) / time.Second)
}

func header(name string, kind uint16, ttl uint32) dns.RR_Header {
	return dns.RR_Header{Name: name, Rrtype: kind, Class: dns.ClassINET, Ttl: ttl}
}

func (z *zones) addZone(name string) {
	// Nothing transfers the zone, so the serial and the timers are only for show.
	soa := &dns.SOA{
		Hdr: header(name, dns.TypeSOA, z.ttl), Ns: z.nameservers[0], Mbox: "hostmaster." + name,
		Serial: 1, Refresh: 7200, Retry: 1800, Expire: 1209600, Minttl: z.ttl,
	}
	top := &owner{soa: soa, records: map[uint16][]dns.RR{dns.TypeSOA: {soa}}}
	for _, server := range z.nameservers {
		top.records[dns.TypeNS] = append(top.records[dns.TypeNS], &dns.NS{Hdr: header(name, dns.TypeNS, authorityTTL), Ns: server})
	}
	z.names[name] = top
}

// add makes a name exist, and those between it and the top of its zone.
func (z *zones) add(name string) *owner {
	for _, start := range dns.Split(name) {
		if z.names[name[start:]] != nil {
			break
		}
		z.names[name[start:]] = &owner{records: map[uint16][]dns.RR{}}
	}
	return z.names[name]
}

// authority returns the SOA of the zone that a name is in, or nil.
func (z *zones) authority(name string) *dns.SOA {
	for _, start := range dns.Split(name) {
		if o := z.names[name[start:]]; o != nil && o.soa != nil {
			return o.soa
		}
	}
	return nil
}

func (z *zones) steers(name string) bool { return z.names[name] != nil && z.names[name].steered }

// glue returns the static addresses of a name.
func (z *zones) glue(name string) []dns.RR {
	o := z.names[name]
	if o == nil {
		return nil
	}
	return slices.Concat(o.records[dns.TypeA], o.records[dns.TypeAAAA])
}

func (o *owner) alias() *dns.CNAME {
	if o == nil || len(o.records[dns.TypeCNAME]) == 0 {
		return nil
	}
	return o.records[dns.TypeCNAME][0].(*dns.CNAME)
}

func (o *owner) empty() bool { return !o.steered && len(o.records) == 0 }
