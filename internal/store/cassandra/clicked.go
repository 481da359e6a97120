package cassandra

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
)

// A link that a person has opened is posted under its [link.Record.ClickedTerms], by every node that counts a click on it.
// The postings are the same whoever writes them, so the link counts once. Like all postings they carry their record's
// revision, so a flush and an edit may arrive in any order.
//
// A flush reads nothing, and uses the tags that the link had when it was clicked. An edit cannot see a click that has not been
// flushed, so it moves the link's postings at once, and again after [Waits.PurgeGrace]. A batch that comes later than that is
// late, and reads its links.

const (
	// recountAfter is how long a large list's count waits after a flush, so that the other regions' postings have arrived.
	recountAfter = 5 * time.Second
	// listChunk links are read and posted at a time, so that a flush which fails has not worked in vain.
	listChunk = 4096
)

// listedLink is a link at a revision. That is zero for a link without tags.
type listedLink struct {
	id       link.ID
	revision int64
}

// listOpened posts the links of a batch that people have opened, but for those that this node has posted lately.
func (s *Store) listOpened(ctx context.Context, batch *clicks.Batch) error {
	var records []link.Record
	for i := range batch.Entries {
		e := &batch.Entries[i]
		if _, isLink := e.Subject.Link(); !isLink || e.Count.People == 0 || e.Stored {
			continue
		}
		r := e.Record()
		if (len(r.Tags) > 0 || batch.Late) && !s.listed.Has(listedLink{r.ID, r.Revision}) {
			records = append(records, r)
		}
		if len(records) == listChunk {
			if err := s.listChunk(ctx, records, batch.Late); err != nil {
				return err
			}
			records = records[:0]
		}
	}
	return s.listChunk(ctx, records, batch.Late)
}

func (s *Store) listChunk(ctx context.Context, records []link.Record, late bool) (err error) {
	current := records
	if late {
		if current, err = s.reread(ctx, records); err != nil {
			return err
		}
	}
	if err := s.ListClicked(ctx, current); err != nil {
		return err
	}
	for i := range records {
		s.listed.Add(listedLink{records[i].ID, records[i].Revision})
	}
	return nil
}

// reread returns the records that this region has of some links. One that has not arrived here stays as it is.
func (s *Store) reread(ctx context.Context, records []link.Record) ([]link.Record, error) {
	current := slices.Clone(records)
	return current, fanout.Each(len(current), parallelism, func(i int) error {
		stored, err := readRecord(ctx, s.session(), current[i].Key, gocql.LocalQuorum)
		switch {
		case errors.Is(err, link.ErrNotFound), errors.Is(err, link.ErrUnreadable), stored.Revision < current[i].Revision && err == nil:
			return nil
		case stored.ID == current[i].ID:
			current[i] = stored
		default:
			current[i].Tags = nil
		}
		return err
	})
}

// ListClicked implements [clicks.Backfiller].
func (s *Store) ListClicked(ctx context.Context, records []link.Record) error {
	w := s.newIndexWrite()
	terms := map[link.Term]bool{}
	for i := range records {
		for _, term := range records[i].ClickedTerms() {
			w.add(s.index.place(term, records[i].ID), &records[i])
			terms[term] = true
		}
	}
	err := w.flush(ctx)
	for term := range terms {
		s.clickedCounts.add(term)
	}
	return err
}

// recountClicked counts a large list again, unless another node has begun to since it was written to. Readers count small ones.
func (s *Store) recountClicked(ctx context.Context, term link.Term) error {
	count, age, err := s.readCount(ctx, term[:])
	if err != nil || count <= liveCount || age < recountAfter/2 {
		return err
	}
	s.recounts.add(term)
	return nil
}

// finishClickedCounts counts the large lists that a stopping node has just written to. One that it misses is counted when it is read.
func (s *Store) finishClickedCounts() {
	ctx, cancel := context.WithTimeout(s.ctx, queryTimeout)
	defer cancel()
	terms := slices.Concat(s.clickedCounts.turn(), s.clickedCounts.turn())
	_ = fanout.Each(len(terms), delayedWidth, func(i int) error {
		count, _, err := s.readCount(ctx, terms[i][:])
		if count <= liveCount {
			return err
		}
		return s.recount(ctx, terms[i])
	})
}

// CountPosted implements [clicks.Reader].
func (s *Store) CountPosted(ctx context.Context, term link.Term) (int64, error) {
	return s.posted(ctx, term)
}

// clickedMove is what a change does to the lists of a link, if that has been opened.
type clickedMove struct {
	id      link.ID
	dropped []link.Term
	// next has only what its postings are made of, and no tags if it is another link.
	next link.Record
}

// followClicked brings the lists of clicked links in line with a change, now and when the clicks on their way have arrived.
func (s *Store) followClicked(ctx context.Context, old, next *link.Record) error {
	if old == nil {
		return nil
	}
	move := &clickedMove{id: old.ID, next: link.Record{Key: next.Key, ID: next.ID, Revision: next.Revision, PurgeAt: next.PurgeAt}}
	var gained bool
	move.dropped, gained = link.ClickedChange(old, next)
	// A posting's TTL is its link's.
	if old.ID == next.ID && !next.Deleted && (gained || !old.PurgeAt.Equal(next.PurgeAt)) {
		move.next.Workspace = next.Workspace
		move.next.Tags = slices.Clone(next.Tags)
	}
	if len(move.dropped)+len(move.next.Tags) == 0 {
		return nil
	}
	s.clickedMoves.add(move)
	return s.moveClicked(ctx, move)
}

// moveClickedAgain puts a move off while a region is cut off, since that goes on counting clicks under the former tags.
func (s *Store) moveClickedAgain(ctx context.Context, move *clickedMove) error {
	if slices.ContainsFunc(s.regions(), func(r *region) bool { return !r.connected() }) {
		s.clickedMoves.add(move)
		return nil
	}
	return s.moveClicked(ctx, move)
}

func (s *Store) moveClicked(ctx context.Context, move *clickedMove) error {
	totals, err := s.ClickTotals(ctx, []clicks.Subject{clicks.OfLink(move.id)})
	if err != nil || totals[0].People == 0 {
		return err
	}
	terms := slices.Concat(move.dropped, move.next.ClickedTerms())
	places := make([][]partition, len(terms))
	err = fanout.Each(len(terms), parallelism, func(i int) (err error) {
		places[i], err = s.postedIn(ctx, terms[i], move.id)
		return err
	})
	if err != nil {
		return err
	}
	w := s.newIndexWrite()
	for _, p := range slices.Concat(places[:len(move.dropped)]...) {
		w.remove(p, move.id, move.next.Revision)
	}
	for i := len(move.dropped); i < len(terms); i++ {
		if len(places[i]) == 0 {
			w.add(s.index.place(terms[i], move.id), &move.next)
		}
		for _, p := range places[i] {
			w.add(p, &move.next)
		}
	}
	defer s.clickedCounts.add(terms...)
	return w.flush(ctx)
}
