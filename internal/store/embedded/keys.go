package embedded

import (
	"encoding/binary"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
)

// The first byte of a key, a lower-case letter, says what the row is. Numbers are big-endian.
const (
	spaceAudit    = 'a' // day, list, ID with its bits inverted → an event, or nothing if the list is a filter
	spaceJob      = 'b' // list, 0, name → expiry in Unix milliseconds, value
	spaceClaim    = 'c' // name → expiry in Unix milliseconds, value
	spaceDay      = 'd' // quarter, subject → a day's clicks
	spaceEntry    = 'e' // table, 0, name → version, until in Unix milliseconds, value
	spaceLimit    = 'f' // link's ID → its clicks used
	spaceLease    = 'g' // name → ceiling, holder
	spaceImported = 'i' // term of a tag, link's ID → its imported clicks
	spaceJournal  = 'j' // number, first subject → entries of a batch of clicks
	spaceOpened   = 'k' // number of a batch, first ID → links that wait to be listed as clicked
	spaceLink     = 'l' // domain, code → record
	spaceMeta     = 'm' // name → value
	spaceTagged   = 'n' // term → number of links
	spaceTagUse   = 'o' // workspace, 0, ID of a tag's last use with its bits inverted → tag
	spacePosting  = 'p' // term, ID with its bits inverted → domain, code
	spaceQuarter  = 'q' // quarter, subject → a quarter's clicks
	spaceRemoved  = 'r' // subject of a link that has just gone → the last batch that may have its clicks, once known
	spaceSource   = 's' // source → the last of its batches that is stored
	spaceTotal    = 't' // subject → total
	spaceUsage    = 'u' // month in Unix seconds, key's ID, 0, source → version, row
	spaceVersion  = 'v' // link's ID, the highest number less that of its change → an earlier record
	spaceWebhook  = 'w' // list, 0, ID → expiry in Unix milliseconds, value
	spaceDue      = 'x' // Unix milliseconds, key of a link, claim, limit or removed subject → nothing
	spaceTagWord  = 'y' // workspace, 0, word, 0, tag → its last use in Unix microseconds
	spaceErased   = 'z' // ID of an erased link whose content may still be on the disk → its key
)

const postingPrefixLen = 1 + len(link.Term{})

func appendInt(b []byte, n int64) []byte { return binary.BigEndian.AppendUint64(b, uint64(n)) }
func readInt(b []byte) int64             { return int64(binary.BigEndian.Uint64(b)) }

func metaKey(name string) []byte { return append([]byte{spaceMeta}, name...) }

func linkKey(key link.Key) []byte { return appendLinkKey(make([]byte, 0, 5+len(key.Code)), key) }

func appendLinkKey(b []byte, key link.Key) []byte { return key.Append(append(b, spaceLink)) }

// postingKey sorts a term's newest posting first.
func postingKey(term link.Term, id link.ID) []byte {
	id = inverted(id)
	key := append(make([]byte, 0, postingPrefixLen+len(id)+1), spacePosting)
	return append(append(key, term[:]...), id[:]...)
}

func inverted(id link.ID) link.ID {
	for i := range id {
		id[i] = ^id[i]
	}
	return id
}

// dueKey tells the sweep when to look at a row.
func dueKey(at time.Time, row []byte) []byte {
	return append(appendInt([]byte{spaceDue}, max(at.UnixMilli(), 0)), row...)
}

// comparer orders keys by their bytes, and makes a posting's term its prefix,
// so that Bloom filters answer for a term that has no postings.
func comparer() *pebble.Comparer {
	c := *pebble.DefaultComparer
	c.Name = "ringlet.v1"
	c.Split = func(key []byte) int {
		if len(key) > postingPrefixLen && key[0] == spacePosting {
			return postingPrefixLen
		}
		return len(key)
	}
	c.ImmediateSuccessor = func(dst, prefix []byte) []byte {
		if len(prefix) < postingPrefixLen || prefix[0] != spacePosting {
			return append(append(dst, prefix...), 0)
		}
		last := len(prefix) - 1
		for prefix[last] == 0xff {
			last--
		}
		return append(append(dst, prefix[:last]...), prefix[last]+1)
	}
	return &c
}
