package network

import (
	"slices"
	"time"
)

const (
	mtu = 9000
	// inFlight is how many packets one direction holds. More are dropped, as by a router.
	inFlight = 4096
	// regionOctet is where an IPv4 header has the third octet of the destination.
	regionOctet = 18
)

type packet struct {
	bytes []byte
	sent  time.Time
}

// relay passes on what a region sends, until its device is closed.
func (n *Network) relay(from *Region) {
	lines := make([]chan packet, len(n.regions))
	for i, to := range n.regions {
		lines[i] = make(chan packet, inFlight)
		defer close(lines[i])
		n.running.Go(func() { n.deliver(lines[i], from, to) })
	}
	for buffer := make([]byte, mtu); ; {
		size, err := from.wire.Read(buffer)
		if err != nil {
			return
		}
		if size <= regionOctet || buffer[0]>>4 != 4 || int(buffer[regionOctet]) >= len(lines) {
			continue
		}
		select {
		case lines[buffer[regionOctet]] <- packet{slices.Clone(buffer[:size]), time.Now()}:
		default:
		}
	}
}

func (n *Network) deliver(line <-chan packet, from, to *Region) {
	for p := range line {
		time.Sleep(time.Until(p.sent.Add(n.oneWay(from, to))))
		if !from.cut.Load() && !to.cut.Load() {
			_, _ = to.wire.Write(p.bytes) // TCP sends a lost packet again.
		}
	}
}
