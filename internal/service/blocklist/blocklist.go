// Package blocklist holds the hosts that no link may lead to.
package blocklist

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/publicsuffix"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/link/destination"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/registry"
)

const (
	// maxHosts bounds what every node reads again after a change.
	maxHosts       = 50_000
	maxReasonBytes = 256
	catchUpTimeout = time.Second
)

// List is safe for concurrent use.
type List struct {
	table      *registry.Table[wire.Block]
	audit      *audit.Log
	now        func() time.Time
	generation atomic.Uint32
	changed    chan struct{}
}

// Open loads the list, and follows other nodes' changes to it.
func Open(ctx context.Context, store registry.Store, log *audit.Log, now func() time.Time) (l *List, err error) {
	l = &List{audit: log, now: now, changed: make(chan struct{}, 1)}
	l.table, err = registry.Open(ctx, store, "blocklist", registry.Options[wire.Block]{Changed: l.announce})
	return l, err
}

func (l *List) announce(blocks map[string]*wire.Block) {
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
func (l *List) Blocks(url string) bool { return Covers(l.table.All(), url) }

// Hosts returns the blocked hosts, in order.
func (l *List) Hosts() []string { return slices.Sorted(maps.Keys(l.table.All())) }

// Covers reports whether a cleaned destination is on one of some hosts, or below it.
func Covers[T any](blocks map[string]T, url string) bool {
	if len(blocks) == 0 {
		return false
	}
	for host := destination.Host(url); host != ""; _, host, _ = strings.Cut(host, ".") {
		if _, blocked := blocks[host]; blocked {
			return true
		}
	}
	return false
}

// List returns the blocks in order of host.
func (l *List) List(caller *access.Principal) (*wire.Blocks, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	return sorted(l.table.All()), nil
}

func sorted(blocks map[string]*wire.Block) *wire.Blocks {
	return &wire.Blocks{Hosts: slices.SortedFunc(maps.Values(blocks), func(a, b *wire.Block) int { return cmp.Compare(a.Host, b.Host) })}
}

// Add blocks hosts and returns their blocks. It blocks none if one is not valid, or is a public suffix that
// the caller has not confirmed. A host that is blocked already keeps its date, and its reason unless one is given.
func (l *List) Add(ctx context.Context, caller *access.Principal, want wire.NewBlocks) (*wire.Blocks, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	if len(want.Hosts) == 0 || len(want.Hosts) > maxHosts {
		return nil, link.Invalidf(`hosts: give 1 to 50,000 hosts, as in {"hosts": ["bad.example"]}`)
	}
	hosts, err := parseAll(want.Hosts)
	if err == nil && !want.AllowPublicSuffixes {
		err = refuseSuffixes(hosts)
	}
	if err != nil {
		return nil, err
	}
	reason := strings.TrimSpace(want.Reason)
	if len(reason) > maxReasonBytes {
		return nil, link.Invalidf("reason: is longer than the limit of %d bytes", maxReasonBytes)
	}
	l.catchUp(ctx)
	stored := l.table.All()
	total := len(stored)
	now := l.now().UTC().Truncate(time.Millisecond)
	blocks := map[string]*wire.Block{}
	for _, host := range hosts {
		if old := stored[host]; old != nil {
			blocks[host] = &wire.Block{Host: host, Reason: cmp.Or(reason, old.Reason), CreatedAt: old.CreatedAt}
		} else {
			blocks[host] = &wire.Block{Host: host, Reason: reason, CreatedAt: now}
			total++
		}
	}
	if total > maxHosts {
		return nil, link.Invalidf("hosts: the blocklist would pass its limit of %d hosts; remove some, or block their parent domain", maxHosts)
	}
	if err := l.table.Put(ctx, blocks); err != nil {
		return nil, err
	}
	event := caller.ServerEvent(wire.BlockAdded, firstFew(hosts, ", "))
	event.Count = len(hosts)
	return sorted(blocks), l.audit.Record(ctx, event)
}

// catchUp reads what other nodes have just blocked, so that their reasons are kept.
// A block is urgent, so it goes ahead if the store is slow to answer.
func (l *List) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	_ = l.table.Refresh(ctx)
}

// Remove lifts one block.
func (l *List) Remove(ctx context.Context, caller *access.Principal, typed string) error {
	if err := caller.Require(access.Operator); err != nil {
		return err
	}
	host, err := parse(typed)
	if err != nil {
		return link.Invalidf("host: %v", err)
	}
	if l.table.All()[host] == nil {
		return link.Errorf(link.ErrNotFound, "%s is not on the blocklist", host)
	}
	if err := l.table.Put(ctx, map[string]*wire.Block{host: nil}); err != nil {
		return err
	}
	return l.audit.Record(ctx, caller.ServerEvent(wire.BlockRemoved, host))
}

// maxNamed is how many refused entries one message names.
const maxNamed = 10

// parseAll returns the distinct hosts of a list, or an error that names its bad entries.
func parseAll(typed []string) ([]string, error) {
	var hosts, problems []string
	seen := map[string]bool{}
	for _, entry := range typed {
		host, err := parse(entry)
		if err != nil {
			problems = append(problems, err.Error())
		} else if !seen[host] {
			seen[host] = true
			hosts = append(hosts, host)
		}
	}
	if len(problems) > 0 {
		return nil, link.Invalidf("hosts: nothing was blocked: %s", firstFew(problems, "; "))
	}
	return hosts, nil
}

func parse(typed string) (string, error) {
	// Blocking a whole host because of one page on it must be asked for.
	if strings.ContainsAny(strings.TrimSuffix(strings.Replace(strings.TrimSpace(typed), "://", "", 1), "/"), `/\?#`) {
		return "", fmt.Errorf("%.100q has a path or a query, and only whole hosts are blocked, so give the host alone", typed)
	}
	host, err := destination.ParseHost(strings.TrimPrefix(strings.TrimSpace(typed), "*."))
	if err != nil {
		return "", fmt.Errorf("%.100q %w", typed, err)
	}
	return host, nil
}

// refuseSuffixes returns an error that names the public suffixes among hosts, if there are any.
func refuseSuffixes(hosts []string) error {
	var suffixes []string
	for _, host := range hosts {
		if isPublicSuffix(host) {
			suffixes = append(suffixes, strconv.Quote(host))
		}
	}
	if len(suffixes) == 0 {
		return nil
	}
	return link.Invalidf("hosts: nothing was blocked: a public suffix or a name with no dot covers every site under it, "+
		"and the list has %s; correct it, or confirm with allowPublicSuffixes", firstFew(suffixes, ", "))
}

// isPublicSuffix reports whether the names under host have unrelated owners, as those under com, co.uk
// and github.io do. Any name with no dot counts, since it may be a top-level domain newer than the list.
func isPublicSuffix(host string) bool {
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return false
	}
	// Asking about a name under host also finds sch.uk, which the list has only as *.sch.uk.
	suffix, _ := publicsuffix.PublicSuffix("_." + host)
	return len(suffix) >= len(host)
}

func firstFew(items []string, separator string) string {
	if len(items) <= maxNamed {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:maxNamed], separator), separator, len(items)-maxNamed)
}
