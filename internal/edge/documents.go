package edge

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"ringlet/internal/link"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/resolve"
)

// document is the edge's side of a [protocol.Document].
type document struct {
	apply  func(value []byte) error
	digest atomic.Pointer[string]
	// drop is nil unless the value is a secret, which an edge must not keep once its key is refused.
	drop func()
}

// Follow has a function called with each new value of one of the origin's documents. It must be called before [Store.Run].
func Follow[T any](s *Store, name string, apply func(T)) {
	d := &document{apply: func(text []byte) error {
		var value T
		err := json.Unmarshal(text, &value)
		if err == nil {
			apply(value)
		}
		return err
	}}
	d.digest.Store(new(""))
	s.documents[name] = d
}

func (s *Store) digests() map[string]string {
	digests := make(map[string]string, len(s.documents))
	for name, d := range s.documents {
		digests[name] = *d.digest.Load()
	}
	return digests
}

func (s *Store) applyDocuments(changed map[string]protocol.Document) (err error) {
	for name, d := range s.documents {
		sent, differs := changed[name]
		if !differs {
			continue
		}
		if unreadable := d.apply(sent.Value); unreadable != nil {
			err = fmt.Errorf("read the origin's document %q: %w", name, unreadable)
			continue
		}
		d.digest.Store(&sent.Digest)
	}
	if s.hosts.Load() == nil {
		return cmp.Or(err, fmt.Errorf("the origin has sent no document %q", protocol.DocumentSite))
	}
	return err
}

func (s *Store) dropSecrets() {
	for _, d := range s.documents {
		if d.drop != nil {
			d.drop()
			d.digest.Store(new(""))
		}
	}
}

func (s *Store) setSite(site protocol.Site) {
	domainOf := func(d protocol.Domain) *domains.Domain {
		files := site.AppFiles[d.ID]
		return &domains.Domain{
			ID: d.ID, Name: d.Name, RootURL: d.RootURL, NotFoundURL: d.NotFoundURL, NotFoundMessage: d.NotFoundMessage, Removed: d.Removed,
			AppleAppSiteAssociation: files.Apple, AssetLinks: files.Android,
		}
	}
	hosts := &domains.Hosts{Default: domainOf(site.Default), ByName: map[string]*domains.Domain{}}
	names := map[link.DomainID]string{site.Default.ID: site.Default.Name}
	for host, d := range site.ByHost {
		hosts.ByName[host] = domainOf(d)
		names[d.ID] = d.Name
	}
	s.domainNames.Store(&names)
	s.hosts.Store(hosts)
}

// DomainName returns the name of a domain that was visited.
func (s *Store) DomainName(id link.DomainID) string { return (*s.domainNames.Load())[id] }

// ForHost is [domains.Hosts.ForHost]. It needs [Store.Serving] to have held.
func (s *Store) ForHost(host []byte) *domains.Domain { return s.hosts.Load().ForHost(host) }

// Serves is [domains.Hosts.Serves], and false while the edge must serve nothing.
func (s *Store) Serves(host string) bool { return s.Serving() && s.hosts.Load().Serves(host) }

// setMends has the links that are now covered loaded again, since the origin vouches for those that a mend does not change.
func (s *Store) setMends(mends []protocol.Mend) {
	byWorkspace := map[string][]protocol.Mend{}
	for _, m := range mends {
		byWorkspace[m.Workspace] = append(byWorkspace[m.Workspace], m)
	}
	s.mends.Store(&byWorkspace)
	if len(mends) == 0 {
		return
	}
	var covered []link.Key
	s.Cache.Each(func(key link.Key, e *resolve.Entry) {
		if s.Mending(&e.Label, e.MendMark) {
			covered = append(covered, key)
		}
	})
	s.reloads.add(covered)
}

// Mending reports whether a mend covers a link with a [link.Record.MendMark].
func (s *Store) Mending(label *link.Label, mark int64) bool {
	byWorkspace := s.mends.Load()
	if byWorkspace == nil || len(*byWorkspace) == 0 {
		return false
	}
	return slices.ContainsFunc((*byWorkspace)[label.Workspace], func(m protocol.Mend) bool {
		return m.Number > mark && slices.Contains(label.Tags, m.Tag)
	})
}

// Blocks reports whether a destination is on the blocklist.
func (s *Store) Blocks(url string) bool { return s.blocks.Blocks(url) }

// blocks implements [resolve.Blocklist].
type blocks struct {
	hosts      atomic.Pointer[map[string]struct{}]
	generation atomic.Uint32
}

func (b *blocks) set(blocked []string) {
	hosts := make(map[string]struct{}, len(blocked))
	for _, host := range blocked {
		hosts[host] = struct{}{}
	}
	b.hosts.Store(&hosts)
	b.generation.Add(1)
}

func (b *blocks) Generation() uint32 { return b.generation.Load() }

func (b *blocks) Blocks(url string) bool {
	hosts := b.hosts.Load()
	return hosts != nil && blocklist.Covers(*hosts, url)
}
