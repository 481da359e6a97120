package geo

import (
	"net/netip"

	"github.com/phuslu/iploc"
)

const (
	// A block is the longest prefix of a client's address that resolvers pass on (RFC 7871).
	blockBits4, blockBits6 = 24, 56
	// maxWidening bounds the search for a network at 256 blocks.
	maxWidening = 8
)

// builtinCountry takes an address that is not IPv4-mapped.
func builtinCountry(addr netip.Addr) string {
	// The first IPv6 address makes iploc unpack 11 MB, which a visit from ::1 should not cause.
	if !addr.IsGlobalUnicast() || addr.IsPrivate() {
		return ""
	}
	return CountryCode([]byte(iploc.IPCountry(addr))) // It writes ZZ for none.
}

// builtinNetwork returns the country of a valid address's block, and the widest network around it whose blocks all have that country.
//
// iploc tells no networks, so a block has the country of its first address, and its neighbours are asked one by one.
// The IPv4 data is no finer than a block.
func builtinNetwork(addr netip.Addr) (country string, network netip.Prefix) {
	bits := blockBits6
	if addr.Is4() {
		bits = blockBits4
	}
	first := netip.PrefixFrom(addr, bits).Masked().Addr()
	country = builtinCountry(first)

	neighbour := first.AsSlice()
	lastByte := bits/8 - 1
	own := neighbour[lastByte]
	widening := 0
	for ; widening < maxWidening; widening++ {
		// The other half of the next wider network has the blocks whose highest differing bit is this one.
		for difference := 1 << widening; difference < 2<<widening; difference++ {
			neighbour[lastByte] = own ^ byte(difference)
			other, _ := netip.AddrFromSlice(neighbour)
			if builtinCountry(other) != country {
				return country, netip.PrefixFrom(first, bits-widening).Masked()
			}
		}
	}
	return country, netip.PrefixFrom(first, bits-widening).Masked()
}
