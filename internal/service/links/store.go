package links

import (
	"context"
	"time"

	"ringlet/internal/link"
)

// The store's roles. Each call concerns one key, or several that stand or fall
// on their own: nothing here needs a scan or a transaction. A write is durable
// when it returns nil. Package storetest holds the whole contract.

// Links keeps records, and posts each under its [link.Record.Terms].
type Links interface {
	// Get returns the record under a key, deleted ones too, or [link.ErrNotFound].
	// It may still return a record that is past its PurgeAt.
	Get(ctx context.Context, key link.Key) (link.Record, error)

	// Probe is Get for a key that is probably free. A store whose Swap finds out
	// as cheaply may answer [link.ErrNotFound] without looking.
	Probe(ctx context.Context, key link.Key) (link.Record, error)

	// Insert stores generated links, which are at [link.FirstRevision], and
	// never replaces anything. For each it returns nil if the key now holds
	// that link (by ID, so a repeat is harmless), or [link.ErrConflict] if it
	// holds another.
	Insert(ctx context.Context, records []link.Record) []error

	// Swap replaces old, as Get returned it, with next. A nil old means that
	// the key is free. It returns [link.ErrConflict] if another write came first.
	// If next [link.Record.Supersedes] old, it keeps old among the [Versions], no later than it stores next.
	Swap(ctx context.Context, old, next *link.Record) error
}

// Versions reads the earlier versions that [Links] keeps. They go when their link is purged, or gives its key to another.
type Versions interface {
	// Versions returns up to limit versions of a link whose last change has a number below the given one, newest first.
	Versions(ctx context.Context, key link.Key, id link.ID, below int64, limit int) ([]link.Record, error)
	// RemoveVersions removes all versions of a link that has been erased.
	RemoveVersions(ctx context.Context, erased *link.Record) error
}

// Index reads the lists that [Links] maintains.
type Index interface {
	// Postings returns a term's postings below an ID, newest first. The zero
	// ID means from the top. Fewer than limit means that there are no more.
	Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error)
}

// Bulk is for a store in which many keys cost less together than one by one.
type Bulk interface {
	// Insert is as in [Links], but promises more: it takes any code and revision, as no Swap can come between its look and its write.
	Insert(ctx context.Context, records []link.Record) []error
	// Posted reports for each term whether it has postings.
	Posted(ctx context.Context, terms []link.Term) ([]bool, error)
}

// ClaimName is the hash of a workspace and an idempotency key.
type ClaimName [32]byte

// Claims keeps the first value offered under a name, for a time.
type Claims interface {
	// Claim stores value unless the name has one, and returns the value in force.
	Claim(ctx context.Context, name ClaimName, value []byte, life time.Duration) ([]byte, error)
	// Claimed returns the value in force, or nil.
	Claimed(ctx context.Context, name ClaimName) ([]byte, error)
}
