package embedded

import (
	"context"
	"errors"
	"math"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// versionKey sorts a link's newest version first.
func versionKey(id link.ID, number int64) []byte {
	return appendInt(append([]byte{spaceVersion}, id[:]...), math.MaxInt64-number)
}

func (b batch) keepVersion(r *link.Record) {
	b.set(versionKey(r.ID, r.LastChange().Number), r.Append(nil))
}

// Versions implements [links.Versions].
func (s *Store) Versions(ctx context.Context, key link.Key, id link.ID, below int64, limit int) (versions []link.Record, err error) {
	admission.Yield(ctx)
	var damage error
	err = s.each(versionKey(id, below-1), versionKey(id, 0), func(_, stored []byte) bool {
		var version link.Record
		version, damage = link.Decode(key, stored)
		versions = append(versions, version)
		return damage == nil && len(versions) < limit
	})
	return versions, errors.Join(err, damage)
}

// removeVersions deletes the history of a link that is gone.
func (s *Store) removeVersions(b batch, r *link.Record) error {
	if !r.Edited {
		return nil
	}
	return s.each(versionKey(r.ID, math.MaxInt64), versionKey(r.ID, 0), func(key, _ []byte) bool {
		b.delete(key)
		return true
	})
}

// RemoveVersions implements [links.Versions].
func (s *Store) RemoveVersions(_ context.Context, erased *link.Record) error {
	return s.write(spaceVersion, func(b batch) error {
		b.set(erasedKey(erased.ID), linkKey(erased.Key))
		return s.removeVersions(b, erased)
	})
}
