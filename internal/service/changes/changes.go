// Package changes tells every cache of a change to a link: this node's, its peers', its edges' and the CDN's.
package changes

import (
	"context"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/changes/tail"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/links"
	"ringlet/internal/service/resolve"
)

// purgeAgainAfter gives a region's nodes time to hear of a change. Until they
// all have, a CDN that was purged may fetch the old link again.
const purgeAgainAfter = 700 * time.Millisecond

// Peers are the other nodes of the region.
type Peers interface {
	// Announce tells them of a change, without waiting.
	Announce(record *link.Record)
	// IsOwnerOrHeir reports whether this node is a key's owner, or next in line.
	IsOwnerOrHeir(key link.Key) bool
}

// CDN drops links from the caches in front.
type CDN interface {
	// Purge queues a purge. Urgent ones go first when the CDN is behind.
	Purge(key link.Key, urgent bool, delay time.Duration)
	// AwaitRoom waits while the queue is too long for a bulk edit.
	AwaitRoom(ctx context.Context) error
}

// Publisher implements the role Changes of package links. It is safe for concurrent use.
type Publisher struct {
	Cache *resolve.Resolver
	Peers Peers
	// CDN is nil if there is none to purge. CDNTTL is for links that have none of their own.
	CDN    CDN
	CDNTTL time.Duration
	// Own is where edges find the changes if the store has no change log. Otherwise it is nil, and that is passed to [Publisher.Logged].
	Own *tail.Log
}

// Committed is told of this node's own writes.
func (p *Publisher) Committed(record *link.Record) {
	p.Cache.Changed(record)
	// Nobody can have asked for a generated code before it was handed out.
	if record.Revision == link.FirstRevision {
		return
	}
	p.Peers.Announce(record)
	p.purge(record, 0)
	if p.Own != nil {
		p.Own.Append(tail.Change{Key: record.Key, Revision: record.Revision})
		// No log will prompt the second purge, for an answer that was on its way.
		p.purge(record, purgeAgainAfter)
	}
}

// Uncertain follows a write that may or may not have happened.
func (p *Publisher) Uncertain(key link.Key) {
	p.Cache.Forget(key)
	if p.Own != nil {
		p.Own.Append(tail.Change{Key: key})
	}
}

// Logged is told of every node's writes. In each region the link's owner and heir purge the CDN, which may be that region's own.
func (p *Publisher) Logged(record *link.Record) {
	p.Cache.Changed(record)
	if p.CDN != nil && p.Peers.IsOwnerOrHeir(record.Key) {
		p.purge(record, purgeAgainAfter)
	}
}

// AwaitRoom holds a bulk edit back while the CDN is behind.
func (p *Publisher) AwaitRoom(ctx context.Context) error {
	if p.CDN == nil {
		return nil
	}
	return p.CDN.AwaitRoom(ctx)
}

func (p *Publisher) purge(record *link.Record, delay time.Duration) {
	// A record that the store passes on again as a reminder has Edited unset.
	if p.CDN != nil && record.Edited && record.NeedsPurge(p.CDNTTL) {
		p.CDN.Purge(record.Key, record.Deleted || record.Disabled, delay)
	}
}

// PurgeStopped has the CDN drop the links that a block or a domain's removal stops, or that a mend changes, until ctx ends.
// There is no list of those, but what a CDN holds it has fetched through some node's cache.
func (p *Publisher) PurgeStopped(ctx context.Context, blocks *blocklist.List, served *domains.Set, mends *links.Mends) {
	for p.CDN != nil {
		var stopped func(link.Key, *resolve.Entry) bool
		select {
		case <-ctx.Done():
			return
		case <-blocks.Changed():
			stopped = func(_ link.Key, e *resolve.Entry) bool { return p.Cache.Blocks(e, e.Target.LongURL) }
		case <-served.Changed():
			stopped = func(key link.Key, _ *resolve.Entry) bool { return served.ByID(key.Domain).Removed }
		case <-mends.Changed():
			stopped = func(_ link.Key, e *resolve.Entry) bool { return mends.Cover(&e.Label, e.MendMark) }
		}
		p.Cache.Each(func(key link.Key, e *resolve.Entry) {
			if stopped(key, e) && e.Target.CDNUse().Allowed(p.CDNTTL) {
				p.CDN.Purge(key, true, purgeAgainAfter)
			}
		})
	}
}
