package cassandra

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
)

// Totals and history cannot have a TTL, since their link's expiry may be postponed. Instead each
// purge time is written to a list: a term of the postings table, partitioned by
// time slot. An entry is only a hint, and the sweeper reads the link again.
const (
	metaPurgesCursor = "purges-swept"
	purgeSlot        = 10 * time.Second
	// purgeListLife is how long an entry waits for a sweeper.
	purgeListLife = 10 * 24 * time.Hour
	purgePage     = 1000
	// A campaign's links share one expiry. To keep them out of one slot, a time
	// more than spreadBeyond away is delayed by a random part of purgeSpread.
	spreadBeyond = 7 * 24 * time.Hour
	purgeSpread  = 24 * time.Hour
	// sweepWidth links are checked at once, since each that was clicked waits for every region.
	sweepWidth = 256
)

// purge is a time at which a link may be gone.
type purge struct {
	link.Posting
	at time.Time
}

func appendPurge(purges []purge, r *link.Record) []purge {
	if r.PurgeAt.IsZero() {
		return purges
	}
	return append(purges, purge{link.Posting{ID: r.ID, Key: r.Key}, r.PurgeAt})
}

func slotOf(t time.Time) int64 { return t.Unix() / int64(purgeSlot.Seconds()) }

// purgePartition uses a term that is plain text, so it cannot clash with the others, which are hashes.
func purgePartition(slot int64, shard int) partition {
	return partition{link.Term([]byte("ringlet purges 1")), slot*shards + int64(shard)}
}

// schedule adds to the list of purges. A time in the past becomes now, so that the sweeper has not passed it.
func (s *Store) schedule(ctx context.Context, purges []purge) error {
	w := s.newIndexWrite()
	w.schedule(purges)
	return w.flush(ctx)
}

func (w *indexWrite) schedule(purges []purge) {
	now := w.store.now()
	for _, p := range purges {
		switch {
		case p.at.Before(now):
			p.at = now
		case p.at.Sub(now) > spreadBeyond:
			p.at = p.at.Add(time.Duration(binary.BigEndian.Uint64(p.ID[8:]) % uint64(purgeSpread)))
		}
		w.put(purgePartition(slotOf(p.at), int(p.ID[15]%shards)), p.ID, p.Key.Append(nil), link.FirstRevision, p.at.Add(purgeListLife))
	}
}

// checkTotalsSoon has the sweeper check that the entries' links still exist.
func (s *Store) checkTotalsSoon(ctx context.Context, entries []clicks.Entry) error {
	var purges []purge
	for i := range entries {
		id, isLink := entries[i].Subject.Link()
		if isLink && entries[i].Key != (link.Key{}) {
			purges = append(purges, purge{Posting: link.Posting{ID: id, Key: entries[i].Key}})
		}
	}
	return s.schedule(ctx, purges)
}

// sweepPurges works through the slots of the list that are due.
func (s *Store) sweepPurges(ctx context.Context) error {
	now := s.now()
	slot, err := s.readCursor(ctx, metaPurgesCursor, slotOf(now.Add(-2*s.waits.PurgeGrace)))
	if err != nil {
		return err
	}
	slot = max(slot, slotOf(now.Add(-purgeListLife)))
	for ; slot < slotOf(now.Add(-s.waits.PurgeGrace)); slot++ {
		err := fanout.Each(shards, shards, func(shard int) error { return s.sweepPartition(ctx, purgePartition(slot, shard)) })
		if err != nil {
			return err
		}
		if err := s.saveCursor(ctx, metaPurgesCursor, slot+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) sweepPartition(ctx context.Context, p partition) error {
	below := link.ID{0xff} // above every ID
	for s.sweeping() {
		rows, err := s.readPartition(ctx, gocql.LocalQuorum, p, idRange{below: below}, purgePage)
		if err != nil {
			return err
		}
		err = fanout.Each(len(rows), sweepWidth/shards, func(i int) error { return s.sweepLink(ctx, rows[i]) })
		if err != nil || len(rows) < purgePage {
			return err
		}
		below = link.ID(rows[len(rows)-1].id)
	}
	return errNotSweeping
}

// sweepLink removes a link's clicks, history and count of clicks used if no region has the link. It asks the
// other regions last, since this region's data answers for most links.
func (s *Store) sweepLink(ctx context.Context, row indexRow) error {
	key, damage := link.ParseKey(row.link)
	if damage != nil {
		return nil //nolint:nilerr // The scan of all totals makes up for it.
	}
	p := link.Posting{ID: link.ID(row.id), Key: key}
	if held, err := s.holds(ctx, s.local, p); held || err != nil {
		return err
	}
	clicked, err := s.clickedIn(ctx, p.ID)
	if err != nil {
		return err
	}
	edited, err := s.hasVersions(ctx, p.ID)
	if err != nil {
		return err
	}
	limited, err := s.hasLimit(ctx, p.ID)
	if clicked == 0 && !edited && !limited || err != nil {
		return err
	}
	others := *s.others.Load()
	held := make([]bool, len(others))
	err = fanout.Each(len(others), len(others), func(i int) (err error) {
		held[i], err = s.holds(ctx, others[i], p)
		return err
	})
	if slices.Contains(held, true) || err != nil {
		return err
	}
	if edited {
		err = s.removeVersions(ctx, p.ID)
	}
	if limited {
		err = errors.Join(err, s.removeLimit(ctx, p.ID))
	}
	return errors.Join(err, s.removeClicks(ctx, p.ID, clicked))
}

// holds reports whether a region may have a link that is not purged. A record that cannot be read may be it.
func (s *Store) holds(ctx context.Context, r *region, p link.Posting) (bool, error) {
	if !r.connected() {
		return false, errNotSweeping
	}
	record, err := readRecord(ctx, r.session(), p.Key, gocql.LocalQuorum)
	switch {
	case errors.Is(err, link.ErrNotFound):
		return false, nil
	case errors.Is(err, link.ErrUnreadable):
		return true, nil // one such record must not stop the sweep
	}
	return record.ID == p.ID && !record.Purged(s.now()), err
}

// clickedIn returns the bit of each region that has clicks on a link.
func (s *Store) clickedIn(ctx context.Context, id link.ID) (regions int32, err error) {
	subject := clicks.OfLink(id)
	for _, r := range s.regionsWithClicks() {
		st := cql("SELECT at FROM clicks WHERE subject = ? AND region = ? LIMIT 1", subject[:], r.number)
		clicked, err := s.session().one(ctx, st, nil)
		if err != nil {
			return 0, err
		}
		if clicked {
			regions |= r.bit()
		}
	}
	return regions, nil
}

// removeClicks deletes all that is stored of a link's clicks in the regions whose bits are given.
func (s *Store) removeClicks(ctx context.Context, id link.ID, regions int32) (err error) {
	subject := clicks.OfLink(id)
	for number := 0; regions>>number > 0; number++ {
		if regions&(1<<number) != 0 {
			st := cql("DELETE FROM clicks WHERE subject = ? AND region = ?", subject[:], number)
			err = errors.Join(err, s.session().exec(ctx, st))
		}
	}
	return err
}
