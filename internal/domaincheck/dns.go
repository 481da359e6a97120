package domaincheck

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"ringlet/internal/link/shorturl"
)

const httpPort, httpsPort = 80, 443

// Override gives a host's addresses, as curl's --resolve does.
type Override struct {
	// host is empty and port is zero for any. An address with no port takes the URL's.
	host      string
	port      uint16
	addresses []netip.AddrPort
}

func (o Override) isFor(host string) bool { return o.host == "" || strings.EqualFold(o.host, host) }

// ParseOverride reads HOST:PORT:ADDRESS,… where HOST may be *, or only the addresses. Each may have a port of its own.
func ParseOverride(text string) (Override, error) {
	if addresses, ok := parseAddresses(text); ok {
		return Override{addresses: addresses}, nil
	}
	host, rest, _ := strings.Cut(text, ":")
	portText, list, _ := strings.Cut(rest, ":")
	port, err := strconv.ParseUint(portText, 10, 16)
	addresses, ok := parseAddresses(list)
	if err != nil || !ok || host == "" {
		return Override{}, errors.New("give an IP address such as 203.0.113.7, or HOST:PORT:ADDRESS as in go.example.com:443:203.0.113.7")
	}
	if host == "*" {
		host = ""
	}
	return Override{host: shorturl.ParseHost(host).Name, port: uint16(port), addresses: addresses}, nil
}

func parseAddresses(list string) (addresses []netip.AddrPort, ok bool) {
	for item := range strings.SplitSeq(list, ",") {
		address, ok := parseAddress(item)
		if !ok {
			return nil, false
		}
		addresses = append(addresses, address)
	}
	return addresses, true
}

// parseAddress reads an IP address, whose port is zero if it has none.
func parseAddress(text string) (netip.AddrPort, bool) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddrPort(text); err == nil {
		return address, true
	}
	ip, err := netip.ParseAddr(strings.Trim(text, "[]"))
	return netip.AddrPortFrom(ip, 0), err == nil
}

// withPort gives the addresses that have no port this one.
func withPort(port uint16, addresses ...netip.AddrPort) (filled []netip.AddrPort) {
	for _, address := range addresses {
		if address.Port() != 0 {
			filled = append(filled, address)
		} else {
			filled = append(filled, netip.AddrPortFrom(address.Addr(), port))
		}
	}
	return filled
}

// ParseResolver returns a resolver that asks the name server at an address.
func ParseResolver(text string) (*net.Resolver, error) {
	const dnsPort = 53
	address, ok := parseAddress(text)
	if !ok {
		return nil, errors.New("give the name server's IP address, such as 192.0.2.53 or 127.0.0.1:8053")
	}
	server := withPort(dnsPort, address)[0].String()
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server)
	}
	return &net.Resolver{PreferGo: true, Dial: dial}, nil
}

func portOf(site *url.URL) uint16 {
	if port, err := strconv.ParseUint(site.Port(), 10, 16); err == nil {
		return uint16(port)
	}
	if site.Scheme == "https" {
		return httpsPort
	}
	return httpPort
}

// lookUp returns a site's addresses, and a finding that says where they came from or why there are none.
func (c Checker) lookUp(ctx context.Context, site *url.URL) ([]netip.AddrPort, Finding) {
	host, port := strings.ToLower(site.Hostname()), portOf(site)
	for _, o := range c.Overrides {
		if o.isFor(host) && (o.port == 0 || o.port == port) {
			addresses := withPort(port, o.addresses...)
			return addresses, passed(DNS, "DNS is not asked, as --resolve gives %s.", FormatAddresses(addresses))
		}
	}
	ips, err := c.resolve(ctx, host)
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		return nil, problem(DNS, "DNS has no address for %s.", host).
			withFix("Add an A, AAAA or CNAME record that leads to this server. A new one can take a while to be seen. " +
				"To check the rest first, give the server's address with --resolve.")
	}
	if err != nil {
		return nil, problem(DNS, "DNS gives no answer for %s: %s.", host, cause(err)).
			withFix("Check the domain's name servers and its DNSSEC records, or ask another name server with --dns.")
	}
	var addresses []netip.AddrPort
	for _, ip := range ips {
		addresses = append(addresses, netip.AddrPortFrom(ip.Unmap(), port))
	}
	slices.SortFunc(addresses, netip.AddrPort.Compare)
	return addresses, passed(DNS, "%s leads to %s.", host, FormatAddresses(addresses))
}

func (c Checker) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if strings.HasSuffix("."+host, ".localhost") { // browsers ask no name server for these
		host = "127.0.0.1"
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	return c.Resolver.LookupNetIP(ctx, "ip", host)
}

// judgeAddresses turns the lookup's finding into a problem if some of the addresses do not lead to this Ringlet.
func judgeAddresses(lookup Finding, results []result) Finding {
	by := map[outcome][]netip.AddrPort{}
	for _, r := range results {
		by[r.outcome] = append(by[r.outcome], r.address)
	}
	switch good, bad := by[reached], by[missed]; {
	case len(bad) > 0 && len(good) > 0:
		return problem(DNS, "%s Ringlet answers at %s but not at %s, so some visits fail.",
			lookup.Detail, FormatAddresses(good), FormatAddresses(bad)).
			withFix("Remove the records for %s, unless the server should answer there too.", FormatAddresses(bad))
	case len(bad) > 0:
		return problem(DNS, "%s This Ringlet does not answer there.", lookup.Detail).
			withFix("If that is not this server or its proxy, change the domain's A, AAAA or CNAME records.")
	case len(results) > 0 && len(by[noRoute]) == len(results):
		return problem(DNS, "%s That cannot be reached from this machine.", lookup.Detail).
			withFix("If the domain has only an AAAA record, add an A record for visitors without IPv6.")
	}
	return lookup
}
