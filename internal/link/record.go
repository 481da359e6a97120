// Package link defines a short link as it is stored: the record, its rules,
// its index terms and the few kinds of error that the layers above share.
package link

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"time"

	"ringlet/client/wire"
)

// DomainID is the stable number of a short domain. Its name may change.
type DomainID uint32

// DefaultDomain answers for every host that is not an added domain.
const DefaultDomain DomainID = 0

// Key is where a link lives. Codes are case-sensitive.
type Key struct {
	Domain DomainID
	Code   string
}

// Append appends the key's stored form: four bytes of domain, then the code.
func (k Key) Append(b []byte) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(k.Domain)), k.Code...)
}

// ParseKey reverses [Key.Append]. From a string, it allocates nothing.
func ParseKey[Text string | []byte](b Text) (Key, error) {
	if len(b) <= 4 {
		return Key{}, errCorrupt
	}
	return Key{Domain: DomainID(binary.BigEndian.Uint32([]byte(b[:4]))), Code: string(b[4:])}, nil
}

// ID names one link for good, while its key may pass to a later link. It is
// the creation time in microseconds and then 64 random bits, so IDs sort by
// age and serve as list cursors.
type ID [16]byte

// NewID returns the ID of a link created at the given time.
func NewID(created time.Time, random uint64) ID {
	var id ID
	binary.BigEndian.PutUint64(id[:8], uint64(max(created.UnixMicro(), 0)))
	binary.BigEndian.PutUint64(id[8:], random)
	return id
}

// Time returns when the link was created.
func (id ID) Time() time.Time {
	return time.UnixMicro(int64(binary.BigEndian.Uint64(id[:8]))).UTC()
}

// String returns the ID in hexadecimal, which sorts as the ID does.
func (id ID) String() string { return hex.EncodeToString(id[:]) }

// ParseID reverses [ID.String].
func ParseID(text string) (id ID, ok bool) {
	raw, _ := hex.DecodeString(text) // the result is compared below
	copy(id[:], raw)
	return id, id.String() == text
}

// Compare orders IDs from oldest to newest.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// MaxID is above every link's ID.
func MaxID() ID { return ID(bytes.Repeat([]byte{0xff}, len(ID{}))) }

// Successor returns the lowest ID above this one, which must not be [MaxID].
func (id ID) Successor() ID {
	for i := len(id) - 1; i >= 0; i-- {
		id[i]++
		if id[i] != 0 {
			break
		}
	}
	return id
}

// FirstRevision is the revision of a generated link that was never changed.
const FirstRevision = 1

// Record is one version of a link. Stored times have millisecond precision,
// and the zero time means never.
type Record struct {
	Key Key
	ID  ID
	// Revision grows with every write to the key, also from one link to the
	// next. Stores swap on it and caches order by it.
	Revision int64
	// Token is random for each write. A writer that timed out finds by it
	// whether the stored record is its own.
	Token     uint64
	Workspace string
	Origin    Origin
	// Indexed marks a link whose maker has put it in all of today's lists. An earlier release does not.
	Indexed bool
	// CreatedBy is zero if it was not recorded.
	CreatedBy wire.Actor
	// CreatedIn is the job that made the link, if one did.
	CreatedIn ID

	LongURL string
	// Host is LongURL's host as it was indexed, so that the entry is found
	// again even if a later version reads hosts differently.
	Host     string
	Title    string
	Tags     []string
	Ref      string
	Redirect int
	Disabled bool
	Settings
	// Shared marks a link made from a bare URL. Only such links are reused, so
	// nobody is handed a link that tracks one recipient.
	Shared bool
	// SharedWith is the ID of the API key that made a shared link, and alone gets it
	// again. A link that names none is reused for every key of its workspace.
	SharedWith string
	// Edited marks a link that was changed or deleted.
	Edited bool
	// FormerCDNUse covers all earlier records under the key, since a node that
	// follows another region may see only the last of several changes.
	FormerCDNUse CDNUse

	// ImportKey is the name under which a row without a code was imported.
	ImportKey string
	// RowURL is a hash of the destination that the link's row in a file last gave, which an edit may have replaced since.
	// RowKey is a hash of that row's key, if the row has changed since it made the link. Zero is unknown.
	RowURL, RowKey uint64
	// FormerWorkspaces are those that a link with an ImportKey was moved from. Their imports must still know it.
	FormerWorkspaces []string
	// ImportedAt is set if the link brought its own creation time.
	ImportedAt time.Time
	// ImportedClicks is the total that another shortener had counted.
	ImportedClicks int64
	// ClicksUsed is how many of MaxClicks are used up at least. An import stores it; the count that goes on from there is kept apart.
	ClicksUsed int64
	// LaterClicksUsed are those that were used up elsewhere after the first import. They add to the count that is kept here.
	LaterClicksUsed int64
	// SourceHash is the [Record.ContentHash] that an import's update has left, or zero if there has been none.
	SourceHash uint64
	// Retarget identifies the prefix replacement that produced the destinations, if one
	// did, so that running it again does not apply it twice.
	Retarget uint64
	// AfterMend is for [Record.MendMark].
	AfterMend int64
	// PendingJob is the job of a mend that the record shows, although the stored one lacks it. It is not stored.
	PendingJob ID
	// Former has hashes of the refs and tags that the link has lost, and of the mends that it got ahead of their jobs.
	Former []string

	ExpiresAt time.Time
	Deleted   bool
	// Erased marks a deleted link that has no history.
	Erased bool
	// Undone marks a link that was deleted by undoing the job that made it. An import may take its code again.
	Undone bool
	// PurgeAt is when an expired or deleted link stops answering 410. From then
	// on the key is free, whether or not the store has dropped the record yet.
	PurgeAt time.Time

	// change is what [Record.LastChange] returns while the revision is changeHoldsAt.
	change        Change
	changeHoldsAt int64

	// unknown holds fields written by a later version, so that an edit here
	// loses none of them.
	unknown []byte
}

// Label is what a click on a link is filed under. It is never changed once made.
type Label struct {
	ID             ID
	Key            Key
	Workspace, Ref string
	Tags           []string
	// Revision and PurgeAt, which is in Unix milliseconds or zero, are the record's.
	Revision, PurgeAt int64
}

// Label returns what the record's clicks are filed under.
func (r *Record) Label() Label {
	return Label{ID: r.ID, Key: r.Key, Workspace: r.Workspace, Ref: r.Ref, Tags: r.Tags, Revision: r.Revision, PurgeAt: Millis(r.PurgeAt)}
}

// UsedClicks returns how many of MaxClicks are used up, once ClicksUsed has been raised to the current count.
func (r *Record) UsedClicks() int64 { return r.ClicksUsed + r.LaterClicksUsed }

// Expired reports whether the link's expiry has come.
func (r *Record) Expired(now time.Time) bool { return reached(r.ExpiresAt, now) }

// Purged reports whether the record must be treated as absent.
func (r *Record) Purged(now time.Time) bool { return reached(r.PurgeAt, now) }

// Ended reports whether the link is deleted or expired.
func (r *Record) Ended(now time.Time) bool { return r.Deleted || r.Expired(now) }

// Tombstone returns the record that stands in for r once it is deleted. It
// keeps who held the key and how, and its import key so that no import brings it
// back. Where it led is only in its history.
func (r *Record) Tombstone(purgeAt time.Time) Record {
	return Record{
		Key: r.Key, ID: r.ID, Workspace: r.Workspace, Origin: r.Origin, CreatedBy: r.CreatedBy, CreatedIn: r.CreatedIn,
		ImportKey: r.ImportKey, FormerWorkspaces: r.FormerWorkspaces, ImportedAt: r.ImportedAt,
		Edited: true, Deleted: true, Erased: r.Erased, PurgeAt: purgeAt,
	}
}

// NextRevision returns the revision of a write that follows previous, which is
// zero for a free key. It follows the clock where it can, so that a key taken
// again after a purge still outranks what caches remember of it.
func NextRevision(previous int64, now time.Time) int64 {
	return max(previous+1, now.UnixMilli(), FirstRevision+1)
}

func reached(t, now time.Time) bool { return !t.IsZero() && !now.Before(t) }

// Origin says where a link's code came from. The numbers are stored.
type Origin uint8

// The origins. Zero is a record that does not say.
const (
	Generated Origin = iota + 1
	Chosen
	Imported
)

// IsAlias reports whether someone chose the link's code here. For a record that
// does not say, minted tells whether this deployment may have generated a code.
func (r *Record) IsAlias(minted func(code string) bool) bool {
	if r.Origin != 0 {
		return r.Origin == Chosen
	}
	// Only an import brings its own creation time, which it cuts to the millisecond.
	created := r.ID.Time()
	backdated := created.Equal(created.Truncate(time.Millisecond)) && time.UnixMilli(r.Revision).Sub(created) > time.Minute
	generated := r.Revision == FirstRevision || r.Edited && minted(r.Key.Code)
	return !generated && !backdated && r.ImportedClicks == 0
}

// Lower returns the key with its code in lower case.
func (k Key) Lower() Key { return Key{Domain: k.Domain, Code: strings.ToLower(k.Code)} }

// AliasTerm returns the term of the aliases, in any workspace, that have capital
// letters and are the key but for their case. One without needs no term to be found.
func AliasTerm(key Key) Term { return NewTerm("", byAlias, string(key.Lower().Append(nil))) }
