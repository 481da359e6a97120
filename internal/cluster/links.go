package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"ringlet/internal/link"
)

// Owns implements [resolve.Peers].
func (c *Cluster) Owns(key link.Key) bool {
	v := c.view.Load()
	return len(v.peers) == 0 || v.ring.Owner(ringKey(key)) == c.cfg.Name
}

// IsOwnerOrHeir reports whether this node owns a key, or would if its owner left.
// Work that both do is done even if one is dead and still on the ring.
func (c *Cluster) IsOwnerOrHeir(key link.Key) bool {
	return c.Owns(key) || c.view.Load().ring.Heir(ringKey(key)) == c.cfg.Name
}

// AskOwner implements [resolve.Peers].
func (c *Cluster) AskOwner(ctx context.Context, key link.Key) (link.Record, error) {
	v := c.view.Load()
	record, err := c.ask(ctx, v.peers[v.ring.Owner(ringKey(key))], pathLookup, key)
	if err == nil || errors.Is(err, link.ErrNotFound) {
		c.hops.Add(1)
	}
	return record, err
}

// AskFormerOwner implements [resolve.Peers].
func (c *Cluster) AskFormerOwner(ctx context.Context, key link.Key) (link.Record, bool) {
	record, err := c.ask(ctx, c.view.Load().formerOwner(ringKey(key), c.cfg.Name), pathPeek, key)
	if err == nil {
		c.warmed.Add(1)
	}
	return record, err == nil
}

func (c *Cluster) ask(ctx context.Context, p *peer, path string, key link.Key) (link.Record, error) {
	if p == nil {
		return link.Record{}, errSkipped
	}
	status, answer, err := p.await(ctx, path, pack(key.Append(nil), c.cfg.Log.Progress()))
	switch {
	case err != nil:
		return link.Record{}, err
	case status == http.StatusOK:
		return link.Decode(key, answer)
	case status == http.StatusNotFound:
		return link.Record{}, link.ErrNotFound
	default:
		return link.Record{}, fmt.Errorf("%s answered %d", p.name, status)
	}
}

// Announce tells every peer of a change, without waiting. One that misses it
// finds it in the change log a moment later.
func (c *Cluster) Announce(record *link.Record) {
	peers := c.view.Load().peers
	if len(peers) == 0 {
		return
	}
	whole := packChange(record)
	for _, p := range peers {
		change := whole
		if p.level < decidingLevel && record.DependOnVisitor() {
			// It would refuse the record, and with it the rest of the message.
			change = packChange(record.Eviction())
		}
		select {
		case p.changes <- change:
		default:
			c.dropped.Add(1)
		}
	}
}

func packChange(record *link.Record) []byte { return pack(record.Key.Append(nil), record.Append(nil)) }
