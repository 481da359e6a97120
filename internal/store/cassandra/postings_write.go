package cassandra

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// A term has a head partition, and for each busy hour up to 16 shards. A node
// writes the first posting that it sees for a term and hour to the head, and the
// rest to the shard that the link's ID names, with a pointer to it in the head.
// So a term used once, as most URLs and refs are, costs one row and one read,
// and one used 100 million times a day still has small partitions.
const (
	headPart      = 0
	shards        = 16
	microsPerHour = 60 * microsPerMinute
	// batchRows bounds a batch, which always stays within one partition.
	batchRows = 100
)

type partition struct {
	term link.Term
	part int64
}

func hourOf(id link.ID) int64 { return id.Time().UnixMicro() / microsPerHour }

func shardPart(id link.ID) int64 { return 1 + hourOf(id)*shards + int64(id[15]%shards) }

// pointerID sorts above every link of its hour, and gives back its shardPart.
func pointerID(hour int64, shard byte) link.ID {
	return link.NewID(time.UnixMicro((hour+1)*microsPerHour-1), math.MaxUint64-(shards-1)+uint64(shard))
}

// pointer is a head's row for a shard, kept until an hour: 0 is for ever.
type pointer struct {
	partition
	untilHour int64
}

// indexCache remembers recent writes, to save others. A lost entry costs an extra row, and never a posting.
type indexCache struct {
	// recent has a fingerprint of the last term and hour to fall in each slot.
	recent   []atomic.Uint32
	pointers *otter.Cache[pointer, struct{}]
}

func newIndexCache() *indexCache {
	return &indexCache{
		recent:   make([]atomic.Uint32, 1<<20),
		pointers: otter.Must(&otter.Options[pointer, struct{}]{MaximumSize: 1 << 15}),
	}
}

func (m *indexCache) place(term link.Term, id link.ID) partition {
	hour := uint32(hourOf(id))
	slot := (binary.BigEndian.Uint32(term[:]) + hour) % uint32(len(m.recent))
	fingerprint := binary.BigEndian.Uint32(term[4:]) + hour
	if m.recent[slot].Swap(fingerprint) == fingerprint {
		return partition{term, shardPart(id)}
	}
	return partition{term, headPart}
}

// indexWrite gathers statements by partition. Each carries its record's revision
// as its timestamp, so they may arrive in any order.
type indexWrite struct {
	store    *Store
	rows     map[partition][]statement
	pointers map[pointer]bool
	// oldest has for each term the oldest ID that is new to a shard.
	oldest map[link.Term]link.ID
}

func (s *Store) newIndexWrite() *indexWrite {
	return &indexWrite{store: s, rows: map[partition][]statement{}, pointers: map[pointer]bool{}, oldest: map[link.Term]link.ID{}}
}

func (w *indexWrite) put(p partition, id link.ID, key []byte, timestamp int64, purgeAt time.Time) {
	w.rows[p] = append(w.rows[p], cql("UPDATE postings USING TIMESTAMP ? AND TTL ? SET link = ? WHERE term = ? AND part = ? AND id = ?",
		timestamp, w.store.ttl(purgeAt), key, p.term[:], p.part, id[:]))
}

// add writes a posting that may be new.
func (w *indexWrite) add(p partition, r *link.Record) {
	if oldest, ok := w.oldest[p.term]; p.part != headPart && (!ok || r.ID.Compare(oldest) < 0) {
		w.oldest[p.term] = r.ID
	}
	w.renew(p, r)
}

// renew writes a posting that is there already.
func (w *indexWrite) renew(p partition, r *link.Record) {
	w.put(p, r.ID, r.Key.Append(nil), r.Revision, r.PurgeAt)
	if p.part == headPart {
		return
	}
	// A pointer's timestamp is its expiry, so the one that lives longest wins.
	ptr := pointer{partition: p}
	timestamp := int64(math.MaxInt64)
	var until time.Time
	if w.store.ttl(r.PurgeAt) != 0 {
		ptr.untilHour = r.PurgeAt.Unix()/3600 + 1
		timestamp = ptr.untilHour
		until = time.Unix(ptr.untilHour*3600, 0)
	}
	if _, written := w.store.index.pointers.GetIfPresent(ptr); !written && !w.pointers[ptr] {
		w.pointers[ptr] = true
		w.put(partition{p.term, headPart}, pointerID(hourOf(r.ID), r.ID[15]%shards), []byte{}, timestamp, until)
	}
}

func (w *indexWrite) remove(p partition, id link.ID, timestamp int64) {
	w.rows[p] = append(w.rows[p], cql("DELETE FROM postings USING TIMESTAMP ? WHERE term = ? AND part = ? AND id = ?",
		timestamp, p.term[:], p.part, id[:]))
}

func (w *indexWrite) flush(ctx context.Context) error {
	batches := make([][]statement, 0, len(w.rows))
	for _, rows := range w.rows {
		batches = slices.AppendSeq(batches, slices.Chunk(rows, batchRows))
	}
	session := w.store.session()
	if err := fanout.Each(len(batches), parallelism, func(i int) error { return session.execBatch(ctx, batches[i]) }); err != nil {
		return err
	}
	w.rememberPointers()
	return w.store.reopen(ctx, w.oldest)
}

// rememberPointers is for after the rows are stored.
func (w *indexWrite) rememberPointers() {
	for ptr := range w.pointers {
		w.store.index.pointers.Set(ptr, struct{}{})
	}
}

func (s *Store) post(ctx context.Context, records []link.Record) error {
	w := s.newIndexWrite()
	for i := range records {
		for _, term := range records[i].Terms() {
			w.add(s.index.place(term, records[i].ID), &records[i])
		}
	}
	err := w.flush(ctx)
	for i := range records {
		s.recounts.add(records[i].TagTerms()...)
	}
	return err
}

// repost writes all of next's postings, not only the new ones, so that
// repeating a change that failed half way repairs the index.
func (s *Store) repost(ctx context.Context, old, next *link.Record) error {
	was, err := s.findPostings(ctx, old)
	if err != nil {
		return err
	}
	w := s.newIndexWrite()
	for _, term := range next.Terms() {
		p, posted := was[term]
		if posted && old.ID == next.ID {
			delete(was, term)
			w.renew(p, next)
		} else {
			w.add(s.index.place(term, next.ID), next)
		}
	}
	for _, p := range was {
		w.remove(p, old.ID, next.Revision)
	}
	if old == nil {
		defer s.recounts.add(next.TagTerms()...)
	} else if old.ID != next.ID || !slices.Equal(old.TagTerms(), next.TagTerms()) || !old.PurgeAt.Equal(next.PurgeAt) {
		defer s.recounts.add(append(old.TagTerms(), next.TagTerms()...)...)
	}
	return w.flush(ctx)
}

// findPostings returns where each of a record's postings is. Writing to both
// places instead would fill a busy head with rows and tombstones.
func (s *Store) findPostings(ctx context.Context, r *link.Record) (map[link.Term]partition, error) {
	if r == nil {
		return nil, nil
	}
	terms := r.Terms()
	inHead := make([]bool, len(terms))
	err := fanout.Each(len(terms), parallelism, func(i int) (err error) {
		st := cql("SELECT link FROM postings WHERE term = ? AND part = ? AND id = ?", terms[i][:], headPart, r.ID[:])
		inHead[i], err = s.session().one(ctx, st, nil)
		return err
	})
	places := make(map[link.Term]partition, len(terms))
	for i, term := range terms {
		places[term] = partition{term, shardPart(r.ID)}
		if inHead[i] {
			places[term] = partition{term, headPart}
		}
	}
	return places, err
}
