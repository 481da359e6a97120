package domaincheck

import (
	"context"
	"net/netip"
	"strings"
)

// plainTarget returns where the http:// links of an HTTPS address arrive, or nil if that is not known.
// It is port 80 beside port 443, unless an override for port 80 names the same machine.
func (t *target) plainTarget() *target {
	if t.site.Scheme != "https" {
		return nil
	}
	site := *t.site
	site.Scheme = "http"
	site.Host = strings.TrimSuffix(site.Host, ":"+site.Port())
	plain := &target{Checker: t.Checker, probe: t.probe, site: &site, address: netip.AddrPortFrom(t.address.Addr(), httpPort)}
	for _, o := range t.Overrides {
		if o.port != httpPort || !o.isFor(site.Hostname()) {
			continue
		}
		for _, address := range withPort(httpPort, o.addresses...) {
			if address.Addr() == t.address.Addr() {
				plain.address = address
				return plain
			}
		}
	}
	if portOf(t.site) != httpsPort || t.address.Port() != httpsPort {
		return nil
	}
	return plain
}

// checkPlain only warns of a port that does not lead here, since a domain may have no http:// links.
func (t *target) checkPlain(ctx context.Context) Finding {
	const fails = "Links that are printed without https:// fail: port %d "
	const fix = "Have Ringlet (--http-listen :80) or its proxy answer there, and open the port in the firewall."
	r := t.send(ctx, "", nil)
	port := t.address.Port()
	switch {
	case r.answer != nil && r.answer.Domain != t.probe.Domain:
		finding := t.judgeHost(r.answer)
		return problem(HTTP, "On port %d: %s", port, finding.Detail).withFix("%s", finding.Fix)
	case r.answer != nil:
		return passed(HTTP, "Links work with http:// too.")
	case t.leadsToHTTPS(r):
		return passed(HTTP, "Links with http:// are sent on to https://.")
	case r.header.Get("Location") != "":
		return warning(HTTP, fails+"leads them to %.200s.", port, r.redirectsTo()).
			withFix("Have the proxy keep the host and the path when it sends http:// to https://.")
	}
	return warning(HTTP, fails+"gives %s.", port, r.describe()).withFix(fix)
}

// leadsToHTTPS reports whether a reply redirects to the same host and path over HTTPS.
func (t *target) leadsToHTTPS(r reply) bool {
	to, err := t.site.Parse(r.header.Get("Location"))
	return err == nil && to.Scheme == "https" && strings.EqualFold(to.Hostname(), t.site.Hostname()) && to.Path == t.site.Path
}
