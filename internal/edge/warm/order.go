package warm

import (
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/edges/protocol"
)

// order is an edge's work on a [protocol.WarmOrder]. It holds the campaign's links from the newest down to its position.
type order struct {
	protocol.WarmOrder
	position
	// earlier has the position before each page, to which the order goes back when it must give up room.
	earlier []position
	state   wire.WarmState
	retryAt time.Time
}

type position struct {
	// below is where the next page begins. It is zero before the first.
	below  link.ID
	loaded int
}

func newOrder(given protocol.WarmOrder) *order {
	return &order{WarmOrder: given, state: wire.WarmLoading}
}

func (o *order) wantsMore() bool { return o.state == wire.WarmLoading || o.state == wire.WarmRetrying }

// holds reports whether the order has come as far as one of its links.
func (o *order) holds(id link.ID) bool {
	return o.state == wire.WarmDone || o.loaded > 0 && id.Compare(o.below) >= 0
}

func (o *order) advance(to position) {
	if to.loaded > o.loaded {
		o.earlier = append(o.earlier, o.position)
	}
	o.position = to
}

// giveUp goes back by whole pages, until it has given up a number of links or all.
func (o *order) giveUp(links int) {
	for keep := max(o.loaded-links, 0); o.loaded > keep; {
		last := len(o.earlier) - 1
		o.position = o.earlier[last]
		o.earlier = o.earlier[:last]
	}
	o.state = wire.WarmLoading // it takes back what the others leave
}
