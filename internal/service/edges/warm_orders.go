package edges

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/registry"
)

const (
	defaultWarmTTL, maxWarmTTL = 2 * 24 * time.Hour, 30 * 24 * time.Hour
	// maxWarmOrders is for each workspace. Every report of every edge names each order.
	maxWarmOrders = 10
)

// warmOrder is stored as JSON.
type warmOrder struct {
	Order protocol.WarmOrder `json:"order"`
	Times wire.WarmOrder     `json:"times"`
}

// WarmOrders holds the orders of all workspaces, as every node does. It is safe for concurrent use.
type WarmOrders struct {
	store registry.Store
	table *registry.Table[warmOrder]
	now   func() time.Time
	// generation counts the table's changes.
	generation atomic.Uint32
	// adding keeps calls to this node from passing the limit together.
	adding sync.Mutex
}

// OpenWarmOrders loads the orders, and follows other nodes' changes to them.
func OpenWarmOrders(ctx context.Context, store registry.Store, now func() time.Time) (o *WarmOrders, err error) {
	o = &WarmOrders{store: store, now: now}
	changed := func(map[string]*warmOrder) { o.generation.Add(1) }
	o.table, err = registry.Open(ctx, store, "warm-orders", registry.Options[warmOrder]{Changed: changed, Now: now})
	return o, err
}

func orderName(c protocol.Campaign) string { return c.Workspace + "/" + c.Tag }

func (o *WarmOrders) standing() map[string]*warmOrder {
	o.table.DropLapsed()
	return o.table.All()
}

// find returns a campaign's order, or nil.
func (o *WarmOrders) find(c protocol.Campaign) *warmOrder { return o.standing()[orderName(c)] }

func (o *WarmOrders) version() any {
	o.table.DropLapsed()
	return o.generation.Load()
}

func (o *WarmOrders) document() any {
	var orders []protocol.WarmOrder
	all := o.table.All()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		orders = append(orders, all[name].Order)
	}
	return orders
}

// put adds an order, or replaces that of its campaign.
func (o *WarmOrders) put(ctx context.Context, order *warmOrder) error {
	o.adding.Lock()
	defer o.adding.Unlock()
	name := orderName(order.Order.Campaign)
	var others []string
	for otherName, other := range o.standing() {
		if other.Order.Workspace == order.Order.Workspace && otherName != name {
			others = append(others, other.Order.Tag)
		}
	}
	if len(others) >= maxWarmOrders {
		slices.Sort(others)
		return link.Errorf(link.ErrConflict, "a workspace may keep %d campaigns in the edges; first cancel one of %q", maxWarmOrders, others)
	}
	return o.table.PutUntil(ctx, map[string]*warmOrder{name: order}, order.Times.ExpiresAt)
}

// remove is remembered for as long as any order could stand, so that no region brings it back.
func (o *WarmOrders) remove(ctx context.Context, c protocol.Campaign) error {
	return o.table.PutUntil(ctx, map[string]*warmOrder{orderName(c): nil}, o.now().Add(maxWarmTTL))
}
