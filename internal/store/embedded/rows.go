package embedded

import (
	"bytes"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
)

// get returns a copy of a value, or nil if there is none.
func (s *Store) get(key []byte) ([]byte, error) { return get(s.db, key) }

func get(from pebble.Reader, key []byte) ([]byte, error) {
	value, closer, err := from.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return append([]byte{}, value...), closer.Close()
}

// filteredIter returns an iterator for keys that are probably absent. Unlike get, it
// asks the Bloom filters of the lowest level too.
func (s *Store) filteredIter() (*pebble.Iterator, error) {
	return s.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
}

// write applies what fill puts in a batch, all or nothing, and waits for the disk.
func (s *Store) write(space byte, fill func(b batch) error) error {
	if applied, err := s.apply(space, fill); !applied || err != nil {
		return err
	}
	return s.log.wait()
}

// apply is [Store.write] without the wait. It reports whether there was anything to write.
func (s *Store) apply(space byte, fill func(b batch) error) (bool, error) {
	b := s.newBatch()
	defer b.b.Close()
	if err := fill(b); err != nil || b.b.Empty() {
		return false, err
	}
	if err := s.disk.roomFor(space, b.b.Len()); err != nil {
		return false, err
	}
	return true, s.commit(b)
}

// update writes what change makes of one row, with no other writer in between.
// stored is nil if there is no row.
func (s *Store) update(ctx context.Context, key []byte, change func(b batch, stored []byte) error) error {
	unlock, err := s.rows.Lock(ctx, string(key))
	if err != nil {
		return err
	}
	defer unlock()
	it, err := s.filteredIter()
	if err != nil {
		return err
	}
	var stored []byte
	if it.SeekPrefixGE(key) {
		stored = append([]byte{}, it.Value()...)
	}
	if err := it.Close(); err != nil {
		return err
	}
	return s.write(key[0], func(b batch) error { return change(b, stored) })
}

// batch is a Pebble batch. Its methods drop their errors, which only an indexed batch can return.
type batch struct {
	b *pebble.Batch
	// tagged has the change in each tag's number of links.
	tagged map[link.Term]int64
}

func (s *Store) newBatch() batch { return batch{s.db.NewBatch(), map[link.Term]int64{}} }

func (b batch) set(key, value []byte) { _ = b.b.Set(key, value, nil) }
func (b batch) delete(key []byte)     { _ = b.b.Delete(key, nil) }

// each visits the rows from low up to high, in order, while visit returns true.
func (s *Store) each(low, high []byte, visit func(key, value []byte) bool) error {
	return each(s.db, low, high, visit)
}

func each(from pebble.Reader, low, high []byte, visit func(key, value []byte) bool) error {
	it, err := from.NewIter(&pebble.IterOptions{LowerBound: low, UpperBound: high})
	if err != nil {
		return err
	}
	it.First()
	for it.Valid() && visit(it.Key(), it.Value()) {
		it.Next()
	}
	return it.Close()
}

// seekRow moves an iterator to a row, and reports whether it is there.
func seekRow(it *pebble.Iterator, key []byte) (bool, error) {
	found := it.SeekPrefixGE(key) && bytes.Equal(it.Key(), key)
	return found, it.Error()
}
