package embedded

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
)

// A link that a person has opened is posted under its [link.Record.ClickedTerms]. A batch of clicks queues the links
// that may be newly opened, in the write that stores it. They are posted in the background, each under its lock and with
// the tags that it has then. From then on every change of the link sees its clicks, and moves its postings.

// listChunk links share a row of the queue, and are locked together.
const listChunk = 256

// unlisted returns the links of a batch that people have opened, but for those that were queued lately.
func (s *Store) unlisted(entries []clicks.Entry) (opened []link.Posting) {
	for i := range entries {
		e := &entries[i]
		id, isLink := e.Subject.Link()
		if isLink && e.Count.People > 0 && e.Key.Code != "" && !s.listed.Has(id) {
			opened = append(opened, link.Posting{ID: id, Key: e.Key})
		}
	}
	return opened
}

// queueOpened writes each link as its ID, the length of its key as a uvarint, and its key.
func (b batch) queueOpened(number int64, opened []link.Posting) {
	var row, key []byte
	for chunk := range slices.Chunk(opened, listChunk) {
		row = row[:0]
		for _, p := range chunk {
			key = p.Key.Append(key[:0])
			row = append(row, p.ID[:]...)
			row = appendNumbers(row, int64(len(key)))
			row = append(row, key...)
		}
		b.set(append(appendInt([]byte{spaceOpened}, number), chunk[0].ID[:]...), row)
	}
}

// decodeOpened reverses queueOpened, up to any damage.
func decodeOpened(row []byte) []link.Posting {
	opened := make([]link.Posting, 0, listChunk)
	text := string(row) // the codes share it
	for len(row) > len(link.ID{}) {
		var size int64
		rest := cutNumbers(row[len(link.ID{}):], &size)
		if size <= 0 || size > int64(len(rest)) {
			break
		}
		if key, err := link.ParseKey(text[len(text)-len(rest):][:size]); err == nil {
			opened = append(opened, link.Posting{ID: link.ID(row), Key: key})
		}
		row = rest[size:]
	}
	return opened
}

// runListing works through the queue: at the start, for what the last run left, and after each batch.
func (s *Store) runListing(ctx context.Context) {
	from := []byte{spaceOpened}
	for ctx.Err() == nil {
		var key, row []byte
		// A batch is left until changes of links can see its clicks.
		err := s.each(from, appendInt([]byte{spaceOpened}, s.journal.last.Load()+1), func(k, value []byte) bool {
			key, row = bytes.Clone(k), bytes.Clone(value)
			return false
		})
		if err == nil && key != nil {
			err = s.listQueued(ctx, key, row)
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			s.cfg.Logger.Error("cannot list the links that were opened; trying again", "err", err)
			wait.For(ctx, 10*time.Second)
		case key != nil:
			from = slices.Concat(key, []byte{0})
		default:
			select {
			case <-s.queued:
			case <-ctx.Done():
			}
		}
	}
}

// listQueued needs no sync, since what a crash undoes is still in the queue.
func (s *Store) listQueued(ctx context.Context, key, row []byte) error {
	// A turn is taken for every few links, as none can be while they are locked.
	const linksPerTurn = 64
	ctx = s.cfg.CPU.Background(ctx)
	for opened := range slices.Chunk(decodeOpened(row), linksPerTurn) {
		if err := s.index(ctx, opened, s.postClicked); err != nil {
			return err
		}
	}
	b := s.newBatch()
	defer b.b.Close()
	b.delete(key)
	return s.commit(b)
}

// index writes what add makes of the records that some links have now, with no change of them in between. It does not sync.
// Links without tags are left out, and cost no allocation: every link comes here after its first click.
func (s *Store) index(ctx context.Context, links []link.Posting, add func(batch, *link.Record) error) error {
	admission.Yield(ctx)
	unlock, err := s.rows.Lock(ctx, linkRows(links)...)
	if err != nil {
		return err
	}
	defer unlock()
	b := s.newBatch()
	defer b.b.Close()
	var row []byte
	for _, p := range links {
		row = appendLinkKey(row[:0], p.Key)
		r, err := s.getTagged(row, p.Key)
		if r != nil && r.ID == p.ID {
			err = add(b, r)
		}
		if err != nil {
			return err
		}
	}
	if b.b.Empty() {
		return nil
	}
	if err := s.disk.roomFor(spaceTotal, b.b.Len()); err != nil {
		return err
	}
	return s.commit(b)
}

// linkRows returns the keys of some links' rows, as parts of one string.
func linkRows(links []link.Posting) []string {
	keys := make([]byte, 0, 16*len(links))
	ends := make([]int, len(links))
	for i, p := range links {
		keys = appendLinkKey(keys, p.Key)
		ends[i] = len(keys)
	}
	text := string(keys)
	rows := make([]string, len(links))
	start := 0
	for i, end := range ends {
		rows[i] = text[start:end]
		start = end
	}
	return rows
}

// getTagged returns the record in a link's row, or nil unless there is one that has tags and can be read.
func (s *Store) getTagged(row []byte, key link.Key) (*link.Record, error) {
	stored, closer, err := s.db.Get(row)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	if link.HasTags(stored) {
		if r, err := link.Decode(key, stored); err == nil {
			return &r, nil
		}
	}
	return nil, nil
}

// backfill is [Store.index] for records that were read earlier. It returns once the disk has what it wrote.
func (s *Store) backfill(ctx context.Context, records []link.Record, add func(batch, *link.Record) error) error {
	var tagged []link.Posting
	for i := range records {
		if len(records[i].Tags) > 0 {
			tagged = append(tagged, link.Posting{ID: records[i].ID, Key: records[i].Key})
		}
	}
	if len(tagged) == 0 {
		return nil
	}
	for chunk := range slices.Chunk(tagged, listChunk) {
		if err := s.index(ctx, chunk, add); err != nil {
			return err
		}
	}
	return s.log.wait()
}

// ListClicked implements [clicks.Backfiller].
func (s *Store) ListClicked(ctx context.Context, records []link.Record) error {
	return s.backfill(ctx, records, s.postClicked)
}

func (s *Store) postClicked(b batch, r *link.Record) error {
	for _, term := range r.ClickedTerms() {
		key := postingKey(term, r.ID)
		stored, err := s.get(key)
		if err != nil {
			return err
		}
		if stored == nil {
			b.set(key, r.Key.Append(nil))
			b.tagged[term]++
		}
	}
	return nil
}

func (s *Store) dropClicked(b batch, id link.ID, terms []link.Term) error {
	for _, term := range terms {
		key := postingKey(term, id)
		stored, err := s.get(key)
		if err != nil {
			return err
		}
		if stored != nil {
			b.delete(key)
			b.tagged[term]--
		}
	}
	return nil
}

// moveClicked brings the lists of clicked links in line with a change.
func (s *Store) moveClicked(b batch, old, next *link.Record) error {
	dropped, gained := link.ClickedChange(old, next)
	if err := s.dropClicked(b, old.ID, dropped); err != nil || !gained {
		return err
	}
	totals, err := s.ClickTotals(context.Background(), []clicks.Subject{clicks.OfLink(next.ID)})
	if err != nil || totals[0].People == 0 {
		return err
	}
	return s.postClicked(b, next)
}

// CountPosted implements [clicks.Reader].
func (s *Store) CountPosted(ctx context.Context, term link.Term) (int64, error) {
	return s.CountTagged(ctx, term)
}
