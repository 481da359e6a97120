package resolve

import (
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"ringlet/internal/link"
)

// Entry is a cached link. Callers must not change it. What every hit reads comes first, within 64 bytes.
type Entry struct {
	Target  link.Target
	purgeAt int64 // Unix milliseconds; 0 is never
	// readAt is the resolver's tick when the link was last read, or queued to be.
	readAt atomic.Uint32
	// verdict is a generation of the blocklist, doubled, plus one if that blocks any of the destinations.
	verdict atomic.Uint32

	// MendMark is as in [link.Record.MendMark].
	MendMark int64
	Label    link.Label

	retarget uint64
	// stored is the record's whole stored form, for peers. It is empty on a node that cannot have any.
	stored string
}

// Uncached returns a record as a cache would hold it.
func Uncached(record *link.Record) *Entry {
	return &Entry{
		Target: record.Target(), purgeAt: link.Millis(record.PurgeAt), Label: record.Label(),
		MendMark: record.MendMark(), retarget: record.Retarget,
	}
}

func (r *Resolver) newEntry(record *link.Record) *Entry {
	e := Uncached(record)
	e.readAt.Store(r.ticks.Load())
	if record.Rules != nil {
		e.Target.Settings.Rules = r.conditions.share(record.Rules)
	}
	if r.cfg.Peers != nil {
		e.keepStored(record)
	}
	return e
}

// Record returns as much of the link as a mend needs.
func (e *Entry) Record() link.Record {
	r := e.Target.Record()
	r.ID = e.Label.ID
	r.Workspace = e.Label.Workspace
	r.Tags = e.Label.Tags
	r.Retarget = e.retarget
	return r
}

// keepStored keeps the stored form, and points the entry's strings into it, so that no text is held twice.
func (e *Entry) keepStored(record *link.Record) {
	e.stored = string(record.Append(make([]byte, 0, 512)))
	share := func(text *string) {
		if at := strings.Index(e.stored, *text); at >= 0 {
			*text = e.stored[at : at+len(*text)]
		}
	}
	share(&e.Target.LongURL)
	share(&e.Label.Workspace)
	share(&e.Label.Ref)
	e.Label.Tags = slices.Clone(e.Label.Tags)
	for i := range e.Label.Tags {
		share(&e.Label.Tags[i])
	}
}

const (
	// entryOverhead is what a cached link costs beyond its text: the entry, otter's node and table slot, and rounding by the allocator.
	entryOverhead = 352
	tagOverhead   = 24
)

// weigh estimates the bytes that an entry holds.
func weigh(key link.Key, e *Entry) uint32 {
	text := len(e.Target.LongURL) + len(e.Label.Ref)
	for _, tag := range e.Label.Tags {
		text += len(tag)
	}
	size := entryOverhead + len(key.Code) + max(text, len(e.stored)) + tagOverhead*len(e.Label.Tags)
	if settings := e.Target.Settings; settings != nil {
		// What the settings point to is about as large as their stored form.
		alone := link.Record{Settings: settings.Settings}
		size += int(unsafe.Sizeof(*settings)) + len(alone.Append(nil))
	}
	return uint32(size)
}

// Blocks reports whether one of an entry's destinations is blocked. While none is, it asks the list once for each change to it.
func (r *Resolver) Blocks(e *Entry, url string) bool {
	generation := r.cfg.Blocklist.Generation()
	verdict := e.verdict.Load()
	if verdict>>1 != generation {
		verdict = generation << 1
		if e.Target.AnyURL(r.cfg.Blocklist.Blocks) {
			verdict++
		}
		e.verdict.Store(verdict)
	}
	return verdict&1 != 0 && r.cfg.Blocklist.Blocks(url)
}
