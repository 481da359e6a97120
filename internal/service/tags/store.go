package tags

import (
	"context"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"ringlet/internal/link"
	"ringlet/internal/link/words"
)

// Use says that a link got a tag. It is only a hint: the link may have lost the tag since, or never have been stored.
type Use struct {
	// ID is the time and a hash of the tag. It orders the list, and is its cursor.
	ID  link.ID
	Tag string
}

// NewUse returns the use of a tag at a time.
func NewUse(tag string, at time.Time) Use {
	return Use{ID: link.NewID(at, xxhash.Sum64String(tag)), Tag: tag}
}

// Words returns the words under which a store files the use.
func (u Use) Words() []string { return words.Starts(u.Tag) }

// SortUses puts the latest use first.
func SortUses(uses []Use) {
	slices.SortFunc(uses, func(a, b Use) int { return b.ID.Compare(a.ID) })
}

// Store keeps the last use of each of a workspace's tags. Package storetest holds the whole contract.
type Store interface {
	Reader
	// AddUses stores each use, unless its tag has a later one. No two may have the same tag.
	AddUses(ctx context.Context, workspace string, uses []Use) error
	// RemoveUses forgets each use's tag, unless that has a later use.
	RemoveUses(ctx context.Context, workspace string, uses []Use) error
}

// Reader is what a list of tags reads.
type Reader interface {
	// Uses returns at most limit uses below an ID, latest first, and the ID to go on from.
	// A zero below means from the top, and a zero next that there are no more.
	Uses(ctx context.Context, workspace string, below link.ID, limit int) (uses []Use, next link.ID, err error)

	// UsesByWord returns, in any order, the uses of all tags that have a word with a prefix. One may be there twice.
	// If there are more than about limit, it returns none and false.
	UsesByWord(ctx context.Context, workspace, prefix string, limit int) (uses []Use, complete bool, err error)

	// CountListed returns how many links have a tag. It may check fewer of them than [clicks.Reader] does, to be quick for a whole page.
	CountListed(ctx context.Context, term link.Term) (int64, error)
}

// Regional is a [Store] that may lack what was written in other regions.
type Regional interface {
	// TagsOfAllRegions sees every acknowledged write of every region, or fails with [link.ErrUnavailable].
	TagsOfAllRegions() Reader
}
