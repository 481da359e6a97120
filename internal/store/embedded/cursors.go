package embedded

import (
	"bytes"
	"cmp"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/service/clicks"
)

// cursors walk batches of the journal together, in order of subject.
type cursors []*cursor

func (s *Store) openCursors(reader pebble.Reader, first, last int64) (all cursors, err error) {
	for number := first; number <= last; number++ {
		c := &cursor{store: s, reader: reader, number: number, from: journalKey(number, nil)}
		if err := c.advance(); err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

// lowest returns the cursor with the lowest subject, or nil at the end.
func (all cursors) lowest() (lowest *cursor) {
	for _, c := range all {
		if c.entry.Detail != nil && (lowest == nil || bytes.Compare(c.entry.Subject[:], lowest.entry.Subject[:]) < 0) {
			lowest = c
		}
	}
	return lowest
}

// take passes the lowest subject's entries to use, with the numbers of their batches, and moves past them.
func (all cursors) take(subject clicks.Subject, use func(number int64, e clicks.Entry)) (err error) {
	for _, c := range all {
		if c.entry.Detail != nil && c.entry.Subject == subject {
			use(c.number, c.entry)
			err = cmp.Or(err, c.advance())
		}
	}
	return err
}

// cursor walks one batch of the journal.
type cursor struct {
	store  *Store
	reader pebble.Reader
	number int64
	// entry has no Detail at the end.
	entry clicks.Entry
	// rest is what is left of the entry's chunk, and ahead has the chunks that were read with it.
	rest  []byte
	ahead [][]byte
	// from is where to read more.
	from []byte
}

// advance moves to the next entry. It skips the rest of a chunk that is damaged.
func (c *cursor) advance() error {
	for {
		if len(c.rest) == 0 {
			found, err := c.nextChunk()
			if !found {
				c.entry = clicks.Entry{}
				return err
			}
		}
		var damage error
		c.entry, c.rest, damage = cutEntry(c.rest)
		if damage == nil {
			return nil
		}
		c.store.noteDamage(c.entry.Subject, 1)
	}
}

func (c *cursor) nextChunk() (found bool, err error) {
	const readAhead = 8
	if len(c.ahead) == 0 {
		err = each(c.reader, bytes.Clone(c.from), journalKey(c.number+1, nil), func(key, chunk []byte) bool {
			c.ahead = append(c.ahead, bytes.Clone(chunk))
			c.from = append(append(c.from[:0], key...), 0)
			return len(c.ahead) < readAhead
		})
	}
	if err != nil || len(c.ahead) == 0 {
		return false, err
	}
	c.rest, c.ahead = c.ahead[0], c.ahead[1:]
	return true, nil
}
