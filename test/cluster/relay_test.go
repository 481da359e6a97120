package cluster

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"testing"

	"ringlet/test/rig"
)

// relay stands between a node and all who reach it. The node listens on one
// loopback address and advertises another, where the relay has the same ports.
type relay struct {
	inner, outer          netip.Addr
	gossipPort, callsPort uint16
	gossip, calls         *rig.Pipe
	// deafTo has the addresses whose gossip packets are dropped.
	deafTo sync.Map
}

func newRelay(t *testing.T) *relay {
	t.Helper()
	inner := netip.AddrFrom4([4]byte{127, byte(1 + rand.N(250)), byte(rand.N(256)), 1})
	r := &relay{inner: inner, outer: inner.Next(), gossipPort: freePort(t), callsPort: freePort(t)}
	for r.callsPort == r.gossipPort {
		r.callsPort = freePort(t)
	}
	packets, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(r.outer, r.gossipPort)))
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		rig.Unavailable(t, "NOT TESTED: this needs all of 127.0.0.0/8 on the loopback interface, as on Linux")
	}
	rig.Check(t, err)
	var running sync.WaitGroup
	running.Go(func() { r.forwardPackets(packets) })
	t.Cleanup(func() {
		_ = packets.Close()
		running.Wait()
	})
	r.gossip = rig.NewPipe(t, address(r.outer, r.gossipPort), address(r.inner, r.gossipPort))
	r.calls = rig.NewPipe(t, address(r.outer, r.callsPort), address(r.inner, r.callsPort))
	return r
}

func (r *relay) flags() []string {
	return []string{
		"--gossip-listen", address(r.inner, r.gossipPort), "--internal-listen", address(r.inner, r.callsPort), "--advertise", r.outer.String(),
	}
}

func (r *relay) forwardPackets(conn *net.UDPConn) {
	for packet := make([]byte, 64<<10); ; {
		size, from, err := conn.ReadFromUDPAddrPort(packet)
		if err != nil {
			return
		}
		if _, deaf := r.deafTo.Load(from.Addr().Unmap()); !deaf {
			_, _ = conn.WriteToUDPAddrPort(packet[:size], netip.AddrPortFrom(r.inner, r.gossipPort)) // packets may be lost
		}
	}
}

// partition stops gossip between two sides. A connection does not show which
// node made it, so within each side only packets pass, which is enough there.
func partition(left, right []*node) (heal func()) {
	for _, l := range left {
		for _, r := range right {
			l.relay.deafTo.Store(r.relay.inner, true)
			r.relay.deafTo.Store(l.relay.inner, true)
			l.relay.gossip.Dropping.Store(true)
			r.relay.gossip.Dropping.Store(true)
		}
	}
	return func() {
		for _, side := range [][]*node{left, right} {
			for _, n := range side {
				n.relay.deafTo.Clear()
				n.relay.gossip.Dropping.Store(false)
			}
		}
	}
}

func address(ip netip.Addr, port uint16) string { return netip.AddrPortFrom(ip, port).String() }

// freePort is for an address that must be known before its node starts. It lies
// above Cassandra's ports, and below those that the system hands out.
func freePort(t *testing.T) (port uint16) {
	t.Helper()
	rig.Eventually(t, func() error {
		port = uint16(28000 + rand.N(4000))
		l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			return err
		}
		return l.Close()
	})
	return port
}
