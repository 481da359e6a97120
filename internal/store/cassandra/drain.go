package cassandra

import (
	"context"
	"slices"
	"strconv"

	"ringlet/internal/link"
)

// SetDrained makes a region's health check fail, or pass again. It writes in
// that region, which is where it is read; failing that, it leaves it to replication.
func (s *Store) SetDrained(ctx context.Context, name string, drained bool) error {
	regions := s.regions()
	i := slices.IndexFunc(regions, func(r *region) bool { return r.Name == name })
	if i < 0 {
		return link.Errorf(link.ErrNotFound, "there is no region %.100q; the regions are %s", name, listed(s.Stats().Connected))
	}
	via := regions[i]
	if !via.connected() {
		via = s.local
	}
	return via.session().exec(ctx, cql("UPDATE meta SET value = ? WHERE name = ?", strconv.FormatBool(drained), metaDrained(regions[i].number)))
}
