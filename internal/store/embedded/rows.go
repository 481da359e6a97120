package embedded

import (
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"
)

// get returns a copy of a value, or nil if there is none.
func (s *Store) get(key []byte) ([]byte, error) {
	value, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return append([]byte{}, value...), closer.Close()
}

// probe returns an iterator for keys that are probably absent. Unlike get, it
// asks the Bloom filters of the lowest level too.
func (s *Store) probe() (*pebble.Iterator, error) {
	return s.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
}

// write applies what fill puts in a batch, all or nothing, and waits for the
// disk.
func (s *Store) write(space byte, fill func(b batch) error) error {
	b := s.db.NewBatch()
	defer b.Close()
	if err := fill(batch{b}); err != nil || b.Empty() {
		return err
	}
	if err := s.disk.roomFor(space, b.Len()); err != nil {
		return err
	}
	if err := b.Commit(pebble.NoSync); err != nil {
		return err
	}
	return s.log.wait()
}

// update writes what change makes of one row, with no other writer in between.
// stored is nil if there is no row.
func (s *Store) update(ctx context.Context, key []byte, change func(b batch, stored []byte) error) error {
	unlock, err := s.rows.Lock(ctx, string(key))
	if err != nil {
		return err
	}
	defer unlock()
	stored, err := s.get(key)
	if err != nil {
		return err
	}
	return s.write(key[0], func(b batch) error { return change(b, stored) })
}

// batch drops the errors of a Pebble batch, which only an indexed one can return.
type batch struct{ b *pebble.Batch }

func (b batch) set(key, value []byte) { _ = b.b.Set(key, value, nil) }
func (b batch) delete(key []byte)     { _ = b.b.Delete(key, nil) }

// each visits the rows from low up to high, in order, while visit returns true.
func (s *Store) each(low, high []byte, visit func(key, value []byte) bool) error {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: low, UpperBound: high})
	if err != nil {
		return err
	}
	for ok := it.First(); ok && visit(it.Key(), it.Value()); {
		ok = it.Next()
	}
	return it.Close()
}
