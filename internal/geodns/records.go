package geodns

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
)

const defaultRecordTTL = 5 * time.Minute

// recordExamples has a value for each type of static record.
var recordExamples = map[uint16]string{
	dns.TypeA: "192.0.2.53", dns.TypeAAAA: "2001:db8::53", dns.TypeCNAME: "other.example", dns.TypeTXT: "some text",
	dns.TypeCAA: `0 issue "letsencrypt.org"`, dns.TypeMX: "10 mail.example", dns.TypeSRV: "0 5 443 host.example",
}

func (z *zones) readRecord(item value) {
	f := item.fields("name", "type", "value", "ttl")
	name := readName(f["name"].required("name: www." + z.domains[0]))
	kind := dns.StringToType[strings.ToUpper(f["type"].required("type: TXT").text())]
	if recordExamples[kind] == "" {
		f["type"].failf("%q is not supported; use A, AAAA, CAA, CNAME, MX, SRV or TXT", f["type"].text())
	}
	if z.authority(name) == nil {
		f["name"].failf("%s is in none of the domains; write the name in full, as in www.%s", f["name"].text(), z.domains[0])
	}
	record := readData(header(name, kind, readTTL(f["ttl"], defaultRecordTTL)), f["value"].required("value: "+recordExamples[kind]))
	if item.doc.err != nil {
		return
	}
	o := z.add(name)
	set := o.records[kind]
	switch {
	case o.steered && (kind == dns.TypeA || kind == dns.TypeAAAA):
		item.failf("%s gets its addresses from the regions; put this one in a region's addresses", name)
	case o.alias() != nil || kind == dns.TypeCNAME && !o.empty():
		item.failf("a CNAME must be the only record of its name, and %s has another; remove one", name)
	case kind == dns.TypeCNAME && z.leadsTo(record.(*dns.CNAME).Target, name):
		item.failf("this CNAME leads back to %s; point it elsewhere", name)
	case len(set) > 0 && set[0].Header().Ttl != record.Header().Ttl:
		item.failf("records of one name and type share a ttl; give this one %ds too", set[0].Header().Ttl)
	case !slices.ContainsFunc(set, func(other dns.RR) bool { return dns.IsDuplicate(other, record) }):
		o.records[kind] = append(set, record)
	}
}

// leadsTo follows CNAMEs, among which there is no loop yet.
func (z *zones) leadsTo(from, to string) bool {
	for from != to {
		alias := z.names[from].alias()
		if alias == nil {
			return false
		}
		from = alias.Target
	}
	return true
}

func readData(h dns.RR_Header, v value) dns.RR {
	var record dns.RR
	switch h.Rrtype {
	case dns.TypeCNAME:
		record = &dns.CNAME{Hdr: h, Target: readName(v)}
	case dns.TypeTXT:
		record = textRecord(h, v.text())
	case dns.TypeA, dns.TypeAAAA:
		if addr, err := netip.ParseAddr(v.text()); err == nil && addr.Unmap().Is4() == (h.Rrtype == dns.TypeA) {
			record = addressRecord(h, addr.Unmap())
		}
	default:
		if v.text() != "" && !strings.Contains(v.text(), "\n") {
			record, _ = dns.NewRR(fmt.Sprintf("%s %d IN %s %s", h.Name, h.Ttl, dns.Type(h.Rrtype), v.text())) // nil if it is malformed
		}
	}
	if record != nil {
		if _, err := dns.PackRR(record, make([]byte, dns.MaxMsgSize/2), 0, nil, false); err == nil {
			return record
		}
	}
	v.failf("%.80q is not a value for %s; write it as in %s", v.text(), dns.Type(h.Rrtype), recordExamples[h.Rrtype])
	return nil
}

func textRecord(h dns.RR_Header, text string) dns.RR {
	record := &dns.TXT{Hdr: h}
	for part := range slices.Chunk([]byte(text), 255) {
		record.Txt = append(record.Txt, strings.ReplaceAll(string(part), `\`, `\\`)) // The library reads escapes.
	}
	if text == "" {
		record.Txt = []string{""}
	}
	return record
}

func addressRecord(h dns.RR_Header, addr netip.Addr) dns.RR {
	if addr.Is4() {
		return &dns.A{Hdr: h, A: addr.AsSlice()}
	}
	return &dns.AAAA{Hdr: h, AAAA: addr.AsSlice()}
}
