package access

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"unsafe"
)

// Proxies are the networks whose word is taken for who a client is.
type Proxies []netip.Prefix

// ParseProxies reads CIDR networks and single addresses.
func ParseProxies(networks []string) (p Proxies, err error) {
	for _, text := range networks {
		network, err := netip.ParsePrefix(text)
		if addr, notAddr := netip.ParseAddr(text); notAddr == nil {
			network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is neither an IP address nor a network, as in 10.0.0.0/8", text)
		}
		p = append(p, network)
	}
	return p, nil
}

func (p Proxies) has(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// Headers gives all values of a request's header.
type Headers interface {
	PeekAll(name string) [][]byte
}

// Client returns a request's client, and whether a trusted proxy passed it on.
// Each proxy appends its own peer to X-Forwarded-For, so the list is read from
// the right, and all that is left of the first stranger may be made up.
func (p Proxies) Client(peer net.Addr, headers Headers) (client netip.Addr, proxied bool) {
	if tcp, ok := peer.(*net.TCPAddr); ok {
		client = tcp.AddrPort().Addr().Unmap().WithZone("")
	}
	if !p.has(client) {
		return client, false
	}
	for _, list := range slices.Backward(headers.PeekAll("X-Forwarded-For")) {
		for len(list) > 0 {
			comma := bytes.LastIndexByte(list, ',')
			hop, ok := parseHop(bytes.TrimSpace(list[comma+1:]))
			if !ok {
				return client, true
			}
			if client, list = hop, list[:max(comma, 0)]; !p.has(client) {
				return client, true
			}
		}
	}
	return client, true
}

// parseHop takes a port too, as some load balancers add one.
func parseHop(text []byte) (netip.Addr, bool) {
	if len(text) > 0 && text[0] == '[' {
		text, _, _ = bytes.Cut(text[1:], []byte("]"))
	} else if bytes.Count(text, []byte(":")) == 1 {
		text, _, _ = bytes.Cut(text, []byte(":"))
	}
	text, _, _ = bytes.Cut(text, []byte("%")) // a zone would keep the bytes, which are not copied
	addr, err := netip.ParseAddr(unsafe.String(unsafe.SliceData(text), len(text)))
	return addr.Unmap(), err == nil
}
