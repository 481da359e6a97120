package scratch

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"io"
)

const (
	keyBytes    = 16
	slotBytes   = keyBytes + 8
	bucketBytes = 128 * slotBytes
	// memoryBits is the size up to which a table stays in memory: 1.5 MiB, or about 50,000 keys.
	memoryBits = 9
)

// Key is a hash, long enough never to collide.
type Key [keyBytes]byte

// Table maps keys to numbers other than zero. It is a row of buckets, each
// filled from its start, and doubles when one is full.
type Table struct {
	store   storage
	bits    int
	seed    maphash.Seed
	offDisk bool
	bucket  [bucketBytes]byte
}

type storage interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// NewTable returns an empty table. It moves into a temporary file as it grows, unless offDisk is set.
func NewTable(offDisk bool) *Table {
	return &Table{store: make(memory, bucketBytes), seed: maphash.MakeSeed(), offDisk: offDisk}
}

// Close drops the table.
func (t *Table) Close() error { return t.store.Close() }

// Update stores what change makes of a key's number, and returns the number
// from before. That of a new key is zero.
func (t *Table) Update(key Key, change func(old uint64) uint64) (old uint64, err error) {
	for {
		start := t.index(key, t.bits) * bucketBytes
		if _, err := t.store.ReadAt(t.bucket[:], start); err != nil {
			return 0, fmt.Errorf("read a temporary file: %w", err)
		}
		for at := 0; at < bucketBytes; at += slotBytes {
			slot := t.bucket[at : at+slotBytes]
			if old = binary.LittleEndian.Uint64(slot[keyBytes:]); old != 0 && Key(slot) != key {
				continue
			}
			copy(slot, key[:])
			binary.LittleEndian.PutUint64(slot[keyBytes:], change(old))
			return old, write(t.store, slot, start+int64(at))
		}
		if err := t.grow(); err != nil {
			return 0, err
		}
	}
}

// index is seeded, so that no file can be made to crowd one bucket.
func (t *Table) index(key Key, bits int) int64 {
	return int64(maphash.Comparable(t.seed, key) >> (64 - bits))
}

// grow splits each bucket in two. The index is a hash's top bits, so both tables are gone through in order.
func (t *Table) grow() (err error) {
	var larger storage
	if t.offDisk || t.bits < memoryBits {
		larger = make(memory, bucketBytes<<(t.bits+1))
	} else if larger, err = New(""); err != nil {
		return err
	}
	old := t.store
	defer old.Close()
	t.store = larger
	t.bits++

	pair := make([]byte, 2*bucketBytes)
	for i := range int64(1) << (t.bits - 1) {
		if _, err := old.ReadAt(t.bucket[:], i*bucketBytes); err != nil {
			return fmt.Errorf("read a temporary file: %w", err)
		}
		clear(pair)
		ends := [2]int{0, bucketBytes}
		for rest := t.bucket[:]; len(rest) > 0 && binary.LittleEndian.Uint64(rest[keyBytes:]) != 0; rest = rest[slotBytes:] {
			half := t.index(Key(rest), t.bits) & 1
			ends[half] += copy(pair[ends[half]:], rest[:slotBytes])
		}
		if err := write(larger, pair, 2*i*bucketBytes); err != nil {
			return err
		}
	}
	return nil
}

func write(to storage, data []byte, at int64) error {
	if _, err := to.WriteAt(data, at); err != nil {
		return fmt.Errorf("write a temporary file: %w; set TMPDIR to a folder with more room", err)
	}
	return nil
}

type memory []byte

func (m memory) ReadAt(p []byte, at int64) (int, error)  { return copy(p, m[at:]), nil }
func (m memory) WriteAt(p []byte, at int64) (int, error) { return copy(m[at:], p), nil }
func (m memory) Close() error                            { return nil }
