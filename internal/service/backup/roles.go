// Package backup writes all that a store holds to one file, and loads such a file into an empty store of either kind.
package backup

import (
	"context"
	"errors"
	"slices"
	"time"

	"ringlet/idgen"
)

// Header begins a backup.
type Header struct {
	// ID is random, and lets an interrupted restore know its file again.
	ID string
	// Taken is when the backup began.
	Taken time.Time
	// Version is that of the Ringlet that wrote it.
	Version  string
	Identity Identity
}

// Identity is what a store has beside its items.
type Identity struct {
	ShuffleKey []byte
	// AdminKey is the hash of the admin key.
	AdminKey []byte
	Codes    idgen.Extent
	// StatsRetention and AuditRetention are the store's, with zero for ever. A restore uses them, so that nothing expires sooner.
	StatsRetention, AuditRetention time.Duration
}

// Source is the store's role in a backup.
type Source interface {
	// Identity is read just before Dump.
	Identity(ctx context.Context) (Identity, error)
	// Dump gives add every item, with each write that was acknowledged, in any region, before it was called. It may leave out what
	// has expired. add keeps an item's bytes, and is called by one goroutine at a time. Memory does not grow with the store.
	//
	// A store that cannot read at one moment reads entries and jobs before links, and all else after them. So no job
	// is further on than its links, and no link lacks a version, a part of a journal, or clicks that it had used.
	Dump(ctx context.Context, add func(Item) error) error
}

// ErrNotEmpty is wrapped by the refusal of a store that has data.
var ErrNotEmpty = errors.New("the store is not empty")

// Target is the store's role in a restore. Package storetest holds the whole contract.
type Target interface {
	// Begin marks the store so that no server starts on it, and returns how many of this backup's pages it has loaded already.
	// It refuses a store that is in use, and with [ErrNotEmpty] one that has a link or a row of a table that [HoldsData].
	// It removes whatever else is there, such as the start of another backup.
	Begin(ctx context.Context, h Header) (loaded int, err error)
	// Load stores the items of the next page, with their indexes. Pages are numbered from 0. Begin counts only pages that are durable.
	Load(ctx context.Context, number int, page *Page) error
	// Finish gives the store the backup's identity, skips the codes that may have been issued since, and then removes the mark.
	Finish(ctx context.Context, h Header) error
}

// HoldsData reports whether a registry's table has what people made, as against what any start of a server leaves.
func HoldsData(table string) bool {
	return slices.Contains([]string{"keys", "members", "domains", "app-files", "blocklist"}, table)
}

// leftOut reports whether a registry's table describes the running servers, and so would mislead others.
func leftOut(table string) bool {
	return slices.Contains([]string{"upgrades", "move", "backups", "outboxes"}, table)
}
