package link

import (
	"cmp"

	"ringlet/client/wire"
)

// A mend is an edit of a tag's links that holds before they are rewritten. Mends are numbered by their time in
// microseconds, and each write notes the last that it knew of. So no two clocks decide which of them came first.

// MendMark returns the number of the last mend that came before the record was written. Only a later one covers it.
func (r *Record) MendMark() int64 {
	if r.LastChange().By != (wire.Actor{}) {
		return r.AfterMend
	}
	// The writer knew no mends, so its clock must do.
	written := cmp.Or(r.ImportedAt, r.ID.Time()).UnixMicro()
	if r.Revision != FirstRevision {
		written = r.Revision * 1000
	}
	return max(r.AfterMend, written)
}
