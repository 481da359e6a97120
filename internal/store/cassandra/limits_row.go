package cassandra

import (
	"encoding/binary"
	"slices"

	"ringlet/internal/link"
)

// maxLimitWriters is how many sources' writes a row keeps. A node that is overtaken by
// more than these before it finds its own write takes the clicks again, which wastes the first.
const maxLimitWriters = 64

// limitRow is a link's count of clicks used. The zero row is one that is not stored.
type limitRow struct {
	used int64
	// writes has the last write of each source, the latest first.
	writes []limitWrite
}

type limitWrite struct {
	Source, Token uint64
	Taken         int64
}

// with returns the row that follows this one after a write.
func (r limitRow) with(used int64, w limitWrite) limitRow {
	others := slices.DeleteFunc(slices.Clone(r.writes), func(old limitWrite) bool { return old.Source == w.Source })
	return limitRow{used: used, writes: append([]limitWrite{w}, others[:min(len(others), maxLimitWriters-1)]...)}
}

func (r limitRow) find(token uint64) (limitWrite, bool) {
	i := slices.IndexFunc(r.writes, func(w limitWrite) bool { return w.Token == token })
	if i < 0 {
		return limitWrite{}, false
	}
	return r.writes[i], true
}

// encode gives the very bytes that the row was decoded from, since a write is conditional on them.
func (r limitRow) encode() []byte {
	if r.used == 0 {
		return nil
	}
	stored := binary.BigEndian.AppendUint64(nil, uint64(r.used))
	stored, _ = binary.Append(stored, binary.BigEndian, r.writes) // fails only for a type without a fixed size
	return stored
}

func decodeLimitRow(stored []byte) (limitRow, error) {
	if len(stored) == 0 {
		return limitRow{}, nil
	}
	size := binary.Size(limitWrite{})
	if len(stored)%size != 8 {
		return limitRow{}, link.ErrUnreadable
	}
	r := limitRow{used: int64(binary.BigEndian.Uint64(stored)), writes: make([]limitWrite, len(stored)/size)}
	_, err := binary.Decode(stored[8:], binary.BigEndian, r.writes)
	return r, err
}
