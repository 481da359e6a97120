// Package blocklist holds the hosts that no link may lead to.
package blocklist

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ringlet/internal/destination"
	"ringlet/internal/link"
	"ringlet/internal/registry"
	"ringlet/internal/wait"
)

const (
	// maxHosts bounds what every node reads again after a change.
	maxHosts       = 50_000
	maxReasonBytes = 256
)

// Block covers a host and its subdomains. Its JSON is stored, and shown by the API.
type Block struct {
	Host      string    `json:"host"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"createdAt"`
}

// List is safe for concurrent use.
type List struct {
	table      *registry.Table[Block]
	now        func() time.Time
	generation atomic.Uint32
	changed    chan struct{}
}

// Open loads the list, and follows other nodes' changes to it.
func Open(ctx context.Context, store registry.Store, now func() time.Time) (l *List, err error) {
	l = &List{now: now, changed: make(chan struct{}, 1)}
	l.table, err = registry.Open(ctx, store, "blocklist", registry.Options[Block]{Changed: l.announce})
	return l, err
}

func (l *List) announce(blocks map[string]*Block) {
	if len(blocks) == 0 && l.generation.Load() == 0 {
		return
	}
	l.generation.Add(1)
	wait.Offer(l.changed)
}

// Generation changes after the list does, so a verdict can be kept until then.
// It is zero while nothing has been blocked.
func (l *List) Generation() uint32 { return l.generation.Load() }

// Changed has a value after the list has changed. It is for one receiver.
func (l *List) Changed() <-chan struct{} { return l.changed }

// Blocks reports whether a cleaned destination is on a blocked host.
func (l *List) Blocks(url string) bool {
	blocks := l.table.All()
	if len(blocks) == 0 {
		return false
	}
	for host := destination.Host(url); host != ""; _, host, _ = strings.Cut(host, ".") {
		if blocks[host] != nil {
			return true
		}
	}
	return false
}

// All returns the blocks in order of host.
func (l *List) All() []*Block { return sorted(l.table.All()) }

func sorted(blocks map[string]*Block) []*Block {
	return slices.SortedFunc(maps.Values(blocks), func(a, b *Block) int { return cmp.Compare(a.Host, b.Host) })
}

// Add blocks hosts, or none if one is not valid. It returns their blocks.
func (l *List) Add(ctx context.Context, hosts []string, reason string) ([]*Block, error) {
	if len(reason) > maxReasonBytes {
		return nil, link.Errorf(link.ErrInvalid, "reason: is longer than the limit of %d bytes", maxReasonBytes)
	}
	blocks, total := map[string]*Block{}, len(l.table.All())
	for _, typed := range hosts {
		host, err := parse(typed)
		if err != nil {
			return nil, err
		}
		if l.table.All()[host] == nil && blocks[host] == nil {
			total++
		}
		blocks[host] = &Block{Host: host, Reason: reason, CreatedAt: l.now().UTC().Truncate(time.Millisecond)}
	}
	if total > maxHosts {
		return nil, link.Errorf(link.ErrInvalid, "hosts: the blocklist would pass its limit of %d hosts; remove some, or block their parent domain", maxHosts)
	}
	return sorted(blocks), l.table.Put(ctx, blocks)
}

// Remove lifts one block.
func (l *List) Remove(ctx context.Context, typed string) error {
	host, err := parse(typed)
	if err != nil {
		return err
	}
	if l.table.All()[host] == nil {
		return link.Errorf(link.ErrNotFound, "%s is not on the blocklist", host)
	}
	return l.table.Put(ctx, map[string]*Block{host: nil})
}

func parse(typed string) (string, error) {
	// Blocking a whole host because of one page on it must be asked for.
	if strings.ContainsAny(strings.TrimSuffix(strings.Replace(strings.TrimSpace(typed), "://", "", 1), "/"), `/\?#`) {
		return "", link.Errorf(link.ErrInvalid, "host: %.100q has a path or a query, and only whole hosts are blocked; give the host alone", typed)
	}
	host, err := destination.ParseHost(strings.TrimPrefix(strings.TrimSpace(typed), "*."))
	if err != nil {
		return "", link.Errorf(link.ErrInvalid, "host: %.100q %v", typed, err)
	}
	return host, nil
}
