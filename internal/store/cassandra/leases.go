package cassandra

import (
	"context"

	"github.com/gocql/gocql"

	"ringlet/idgen"
)

// leaseRows are one region's leases. They may be read from anywhere, but are
// changed only through a session in that region.
type leaseRows struct {
	session *session
	region  int
}

// Leases implements [idgen.Leases].
func (s *Store) Leases(ctx context.Context) (map[string]idgen.Lease, error) {
	return leaseRows{s.session(), s.local.number}.Leases(asControl(ctx))
}

// SwapLease implements [idgen.Leases].
func (s *Store) SwapLease(ctx context.Context, name string, old, next idgen.Lease) (idgen.Lease, bool, error) {
	return leaseRows{s.session(), s.local.number}.SwapLease(asControl(ctx), name, old, next)
}

func (l leaseRows) Leases(ctx context.Context) (map[string]idgen.Lease, error) {
	st := cql("SELECT name, holder, ceiling FROM leases WHERE region = ?", l.region)
	return allByKey(ctx, l.session, st, func(name *string, lease *idgen.Lease) []any { return []any{name, &lease.Holder, &lease.Ceiling} })
}

func (l leaseRows) SwapLease(ctx context.Context, name string, old, next idgen.Lease) (current idgen.Lease, swapped bool, err error) {
	swapped, err = l.session.cas(ctx, gocql.LocalSerial, l.swapStatement(name, old, next), &current.Holder, &current.Ceiling)
	if swapped {
		current = next
	}
	return current, swapped, err
}

func (l leaseRows) swapStatement(name string, old, next idgen.Lease) statement {
	var holder, ceiling any
	if old != (idgen.Lease{}) {
		holder, ceiling = old.Holder, old.Ceiling
	}
	return cql("UPDATE leases SET holder = ?, ceiling = ? WHERE region = ? AND name = ? IF holder = ? AND ceiling = ?",
		next.Holder, next.Ceiling, l.region, name, holder, ceiling)
}

// swapAll makes all of some swaps, or none. It does not say which.
func (l leaseRows) swapAll(ctx context.Context, swaps []statement) error {
	return l.session.casBatch(ctx, gocql.LocalSerial, swaps)
}
