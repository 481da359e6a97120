package cluster

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"ringlet/test/rig"
)

// relay stands between a node and all who reach it. The node listens on one
// loopback address and advertises another, where the relay has the same ports.
type relay struct {
	inner, outer          netip.Addr
	gossipPort, callsPort uint16
	gossip, calls         *pipe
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
	r.gossip = newPipe(t, address(r.outer, r.gossipPort), address(r.inner, r.gossipPort))
	r.calls = newPipe(t, address(r.outer, r.callsPort), address(r.inner, r.callsPort))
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
			l.relay.gossip.dropping.Store(true)
			r.relay.gossip.dropping.Store(true)
		}
	}
	return func() {
		for _, side := range [][]*node{left, right} {
			for _, n := range side {
				n.relay.deafTo.Clear()
				n.relay.gossip.dropping.Store(false)
			}
		}
	}
}

// pipe forwards TCP connections.
type pipe struct {
	target atomic.Pointer[string]
	// callees has the open connections to the target.
	callees sync.Map
	// dropping swallows what is sent, as a firewall does.
	dropping          atomic.Bool
	requests, answers gate
}

func newPipe(t *testing.T, from, to string) *pipe {
	t.Helper()
	port, err := net.Listen("tcp", from)
	rig.Check(t, err)
	p := &pipe{}
	p.target.Store(&to)
	// Connections end with the nodes, which are cleaned up first.
	var running sync.WaitGroup
	running.Go(func() {
		for {
			caller, err := port.Accept()
			if err != nil {
				return
			}
			callee, err := net.Dial("tcp", *p.target.Load())
			if err != nil {
				_ = caller.Close()
				continue
			}
			p.callees.Store(callee, true)
			running.Go(func() { p.forward(callee, caller, &p.requests) })
			running.Go(func() {
				defer p.callees.Delete(callee)
				p.forward(caller, callee, &p.answers)
			})
		}
	})
	t.Cleanup(func() {
		_ = port.Close()
		running.Wait()
	})
	return p
}

// divert ends the open connections, and sends new ones elsewhere.
func (p *pipe) divert(to string) {
	p.target.Store(&to)
	for callee := range p.callees.Range {
		_ = callee.(net.Conn).Close()
	}
}

func (p *pipe) forward(to io.WriteCloser, from io.Reader, through *gate) {
	defer to.Close()
	for chunk := make([]byte, 32<<10); ; {
		size, err := from.Read(chunk)
		if err != nil {
			return
		}
		through.pass(chunk[:size])
		if p.dropping.Load() {
			continue
		}
		if _, err := to.Write(chunk[:size]); err != nil {
			return
		}
	}
}

// gate can hold back one message, while those on other connections pass.
type gate struct{ next atomic.Pointer[hold] }

type hold struct{ caught, released chan struct{} }

// holdNext holds the next message that does not open a TLS handshake.
func (g *gate) holdNext() (caught <-chan struct{}, release func()) {
	h := &hold{make(chan struct{}), make(chan struct{})}
	g.next.Store(h)
	return h.caught, sync.OnceFunc(func() {
		g.next.Store(nil)
		close(h.released)
	})
}

func (g *gate) pass(chunk []byte) {
	const tlsHandshake = 0x16
	if chunk[0] == tlsHandshake {
		return
	}
	if h := g.next.Swap(nil); h != nil {
		close(h.caught)
		<-h.released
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
