package store

import (
	"hash/maphash"
	"sync/atomic"
)

// Recent remembers values that were added lately, in 4 MiB. It may forget one at any time.
type Recent[T comparable] struct {
	seed maphash.Seed
	// buckets have the hashes of values, the latest first.
	buckets [][4]atomic.Uint64
}

// NewRecent returns an empty set, which is safe for concurrent use.
func NewRecent[T comparable]() *Recent[T] {
	return &Recent[T]{seed: maphash.MakeSeed(), buckets: make([][4]atomic.Uint64, 1<<17)}
}

func (r *Recent[T]) find(value T) (bucket *[4]atomic.Uint64, hash uint64) {
	hash = maphash.Comparable(r.seed, value)
	return &r.buckets[hash%uint64(len(r.buckets))], hash
}

// Has reports whether a value is remembered.
func (r *Recent[T]) Has(value T) bool {
	bucket, hash := r.find(value)
	for i := range bucket {
		if bucket[i].Load() == hash {
			return true
		}
	}
	return false
}

// Add remembers a value.
func (r *Recent[T]) Add(value T) {
	bucket, hash := r.find(value)
	for i := range bucket {
		hash = bucket[i].Swap(hash)
	}
}
