// Package network puts each region into a Linux network namespace, and carries
// the packets between them with a delay, or drops them.
//
// A namespace has its loopback and one TUN device, whose other end is this
// process. That needs no netem, and adds nothing to the host's own network.
// Namespaces and devices last only while this process or its children do.
package network

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// ErrUnavailable is in every error that means that this machine or user cannot make the network.
var ErrUnavailable = errors.New("cannot make network namespaces here (that takes Linux, root, iproute2, nsenter and /dev/net/tun)")

// Hosts is the number of addresses in each region.
const Hosts = 3

// Network is a set of regions.
type Network struct {
	regions []*Region
	oneWay  func(from, to *Region) time.Duration
	running sync.WaitGroup
}

// Region is one namespace.
type Region struct {
	Name string

	index     int
	namespace *os.File
	wire      *os.File
	cut       atomic.Bool
}

// New makes a namespace for each name.
func New(names ...string) (*Network, error) { return newNetwork(oneWay, names) }

// NewApart is [New] with the same round trip between any two regions.
func NewApart(roundTrip time.Duration, names ...string) (*Network, error) {
	return newNetwork(func(_, _ *Region) time.Duration { return roundTrip / 2 }, names)
}

func newNetwork(oneWay func(from, to *Region) time.Duration, names []string) (*Network, error) {
	n := &Network{oneWay: oneWay}
	for i, name := range names {
		r := &Region{Name: name, index: i}
		n.regions = append(n.regions, r)
		if err := r.open(); err != nil {
			n.Close()
			return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
	for _, r := range n.regions {
		n.running.Go(func() { n.relay(r) })
	}
	return n, nil
}

// Region returns the region of that name, or nil.
func (n *Network) Region(name string) *Region {
	for _, r := range n.regions {
		if r.Name == name {
			return r
		}
	}
	return nil
}

// Close lets go of the namespaces. Each ends with the last process in it.
func (n *Network) Close() {
	for _, r := range n.regions {
		_, _ = r.wire.Close(), r.namespace.Close() // Either may be nil.
	}
	n.running.Wait()
}

// Address returns the region's address for a host from 1 to [Hosts]. It is in
// the range that RFC 2544 sets aside for tests.
func (r *Region) Address(host int) string { return fmt.Sprintf("198.18.%d.%d", r.index, host) }

// Wrap returns a command that replaces itself with its arguments, inside the region.
func (r *Region) Wrap() []string {
	return []string{"nsenter", fmt.Sprintf("--net=/proc/%d/fd/%d", os.Getpid(), r.namespace.Fd())}
}

// Cut silently drops every packet between this region and the others, until Heal.
func (r *Region) Cut() { r.cut.Store(true) }

// Heal undoes [Region.Cut].
func (r *Region) Heal() { r.cut.Store(false) }

// oneWay makes the round trips among three regions 40, 60 and 80 ms.
func oneWay(a, b *Region) time.Duration {
	return time.Duration(1+a.index+b.index) * 10 * time.Millisecond
}
