package link

// A node that reads only the plain format passes over news of a record in the deciding one, and
// would serve the link from its cache as it was before it gained a password. So it gets an eviction.

// evictedAt is a purge time, in Unix milliseconds, that no link has.
const evictedAt = 1

// Eviction returns a record that any version reads as this revision, purged long ago. A cache
// that is told of it drops its copy, and asks the store. It is only for settings that [Settings.DependOnVisitor].
func (r *Record) Eviction() *Record {
	return &Record{Key: r.Key, ID: r.ID, Revision: r.Revision, Edited: r.Edited, Deleted: true, PurgeAt: FromMillis(evictedAt)}
}

// IsEviction reports whether the record is an [Record.Eviction], and so no version of a link.
func (r *Record) IsEviction() bool { return Millis(r.PurgeAt) == evictedAt }
