package webhook

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// errPrivate names no address: a workspace's admin must not learn what the server's own network calls its hosts.
var errPrivate = errors.New("is on a loopback, private or reserved network, which an operator can allow with --webhook-networks")

var (
	// reserved has what [netip.Addr] counts as global, and is not on the internet.
	reserved = mustPrefixes(
		"0.0.0.0/8", "240.0.0.0/4",
		// Carriers' NAT, which has Alibaba's metadata; Azure's host; protocols' own, which has Oracle's.
		"100.64.0.0/10", "168.63.129.16/32", "192.0.0.0/24",
		// Examples and benchmarks.
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", "198.18.0.0/15",
		// Tunnels, which may end anywhere.
		"192.88.99.0/24", "2001::/23", "2002::/16",
	)
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 addresses end in the IPv4 address that they lead to.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

func mustPrefixes(texts ...string) (prefixes []netip.Prefix) {
	for _, text := range texts {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return prefixes
}

// Guard says which addresses a webhook may call. Its zero value allows only the public internet.
type Guard struct{ allowed []netip.Prefix }

// NewGuard returns one that also allows some networks or addresses.
func NewGuard(networks []string) (guard Guard, _ error) {
	for _, text := range networks {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return Guard{}, fmt.Errorf("%q is not a network or an address, as in 10.20.0.0/16", text)
		}
		guard.allowed = append(guard.allowed, network)
	}
	return guard, nil
}

// Allows reports whether a webhook may connect to an address.
func (g Guard) Allows(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	holds := func(network netip.Prefix) bool { return network.Contains(address) }
	switch {
	case slices.ContainsFunc(g.allowed, holds):
		return true
	case address.Is6() && !globalIPv6.Contains(address):
		return false
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(reserved, holds)
}
