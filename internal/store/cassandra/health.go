package cassandra

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"ringlet/internal/link"
)

// healthPatience is how long a check waits for its own read while others are answered. The name server waits 1.5 s for the check.
const healthPatience = time.Second

// drainFlag is the row that says whether this region is drained.
type drainFlag struct {
	// reads lets concurrent checks share one statement, since anyone may ask for them.
	reads singleflight.Group
	last  atomic.Bool
}

// Health fails when this region is drained, or its replicas are silent or far behind.
// The error says no more than a stranger may know.
func (s *Store) Health(ctx context.Context) error {
	if !s.local.filled.Load() {
		return errors.New("this region is not yet filled with the links of the others")
	}
	if slices.ContainsFunc(s.regions(), func(r *region) bool { return r.catchingUp.Load() }) {
		return errors.New("this region is catching up with the changes that it missed")
	}
	if !s.refreshDrained(ctx) {
		return errors.New("this region's store does not answer")
	}
	if s.drained.last.Load() {
		return errors.New("this region is drained")
	}
	return nil
}

// refreshDrained reads the flag, and reports whether the region answers. If the
// read is slow or lost while other statements are answered, the last value stands.
func (s *Store) refreshDrained(ctx context.Context) (answers bool) {
	began := time.Now()
	othersAnswered := func() bool { return s.local.answeredWithin(time.Since(began) - inTransit) }
	read := s.drained.reads.DoChan("", func() (any, error) {
		value, err := s.meta(asControl(s.local.ctx), metaDrained(s.local.number))
		if err == nil {
			s.drained.last.Store(string(value) == "true")
		}
		return nil, err
	})
	for {
		select {
		case result := <-read:
			return result.Err == nil || othersAnswered()
		case <-time.After(healthPatience):
			if othersAnswered() {
				return true
			}
		case <-ctx.Done():
			return false
		}
	}
}

// SetDrained makes a region's health check fail, or pass again. It writes in that region,
// which is where the row is read. If that is cut off, replication carries the row there.
func (s *Store) SetDrained(ctx context.Context, name string, drained bool) error {
	regions := s.regions()
	i := slices.IndexFunc(regions, func(r *region) bool { return r.Name == name })
	if i < 0 {
		return link.Errorf(link.ErrNotFound, "there is no region %.100q; the regions are %s", name, sortedNames(s.Stats().Connected))
	}
	via := regions[i]
	if !via.connected() {
		via = s.local
	}
	st := cql("UPDATE meta SET value = ? WHERE name = ?", strconv.FormatBool(drained), metaDrained(regions[i].number))
	return via.session().exec(ctx, st)
}
