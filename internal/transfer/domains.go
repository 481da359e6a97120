package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link/shorturl"
	"ringlet/internal/transfer/option"
)

// maxWarnedDomains bounds the warnings about the subdomains of a shortening service.
const maxWarnedDomains = 100

// domains decides where links go. Its hosts are names as [shorturl.Host] spells them: another shortener's port does not matter.
type domains struct {
	served map[string]*wire.Domain
	// fallback takes the links whose own domain is not served. chosen is set if the options name it.
	fallback *wire.Domain
	chosen   bool
	warned   map[string]bool
}

// newDomains takes the domain that the options name, and that of the campaign. Either may be empty.
func newDomains(list []*wire.Domain, chosen, campaigns string) (*domains, error) {
	d := &domains{served: map[string]*wire.Domain{}, fallback: list[0], chosen: chosen != "", warned: map[string]bool{}}
	for _, served := range slices.Backward(list) { // of two with one name, the first wins
		d.served[shorturl.ParseHost(served.Name).Name] = served
	}
	if d.chosen {
		d.fallback = d.find(shorturl.ParseHost(chosen).Name)
	} else if campaigns != "" {
		d.fallback = cmp.Or(d.find(shorturl.ParseHost(campaigns).Name), d.fallback)
	}
	if d.fallback == nil {
		return nil, option.Errorf(`%s: this server does not have %.100q; add it with "ringlet domain add" first`, option.Domain, chosen)
	}
	return d, nil
}

// find returns the domain that serves a host, or nil.
func (d *domains) find(host string) *wire.Domain {
	served, _ := shorturl.Find(shorturl.Host{Name: host}, func(h shorturl.Host) (*wire.Domain, bool) {
		served, ok := d.served[h.Name]
		return served, ok
	})
	return served
}

// isPublic reports whether a host belongs to a shortening service, and so can never point at this server.
func isPublic(host string) bool {
	const services = `bit.ly bitly.com bitly.is j.mp amzn.to dub.sh dub.link chatg.pt spti.fi git.new cal.link amzn.id ggl.link fig.page
		kutt.it kutt.to polr.me tinyurl.com tiny.one tiny.cc rebrand.ly rb.gy short.gy t.ly cutt.ly is.gd v.gd ow.ly buff.ly
		goo.gl page.link t.co lnkd.in s.id shorturl.at`
	for service := range strings.FieldsSeq(services) {
		if host == service || strings.HasSuffix(host, "."+service) {
			return true
		}
	}
	return false
}

// isMissing reports whether a host could be added to the server, has not been, and has no other domain to take its links.
func (d *domains) isMissing(host string) bool {
	return host != "" && !d.chosen && d.find(host) == nil && !isPublic(host)
}

// missing says what to do about hosts that are missing, the first of which is on a line.
func (d *domains) missing(line int, hosts []string, l *layout) error {
	for i, host := range hosts {
		hosts[i] = fmt.Sprintf("%.100s", host)
	}
	if !l.hasCodes() {
		return option.Errorf(`line %d: the column %.60q names %s, which is not a short domain of this server. `+
			`If that column is about something else, give %s, such as %s. Otherwise add the domain first: "ringlet domain add %[3]s"`,
			line, l.name(domain), hosts[0], option.Domain, d.fallback.Name)
	}
	what, them := "the domain "+hosts[0], "it"
	if len(hosts) > 1 {
		what, them = "the domains "+inWords(hosts), "each"
	}
	return option.Errorf(`line %d: this server does not have %s. To keep the old short URLs, add %s first: "ringlet domain add %s". `+
		"To put the links on another domain, name that with %s, such as %s", line, what, them, hosts[0], option.Domain, d.fallback.Name)
}

// place returns the name of the domain for a link from a host that is not missing, or "" for the default one.
// Once for each host, it warns that the old short URLs may not reach the links.
func (d *domains) place(a address) (name string, warning error) {
	served := d.find(a.host)
	target := cmp.Or(served, d.fallback)
	if !target.Default {
		name = target.Name
	}
	if served != nil || d.chosen || a == (address{}) || d.warned[a.host] || len(d.warned) == maxWarnedDomains {
		return name, nil
	}
	d.warned[strings.Clone(a.host)] = true
	if a.host == "" {
		return name, option.Errorf("the file names no domain, so its links go on the default domain, %s; "+
			"the old short URLs work only if their domain points here. %s picks another", target.Name, option.Domain)
	}
	return name, fmt.Errorf("the links of %.100s go on the default domain, %s; "+
		"the old short URLs will not lead here, because %.100[1]s is not yours to point at this server", a.host, target.Name)
}
