// Package domains holds the short domains: the default one, which answers for
// any other host, and those added at run time.
package domains

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/link/destination"
	"ringlet/internal/link/shorturl"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/registry"
)

// defaultEntry holds the default domain's settings, whatever its name is today.
const defaultEntry = "*"

// Domain is one short domain. Its JSON is stored.
type Domain struct {
	ID link.DomainID `json:"id"`
	// RootURL is where / leads. Empty means the web app on the default domain, and on any other what unknown codes get.
	RootURL string `json:"rootUrl,omitempty"`
	// NotFoundURL is where unknown codes lead. Empty means a page, with NotFoundMessage if set.
	NotFoundURL     string `json:"notFoundUrl,omitempty"`
	NotFoundMessage string `json:"notFoundMessage,omitempty"`
	// Removed domains answer 410. They are remembered, so that their links can still be shown and deleted.
	Removed bool `json:"removed,omitempty"`
	// ToDefault hands a removed domain's host to the default domain, as if it had never been added.
	ToDefault bool `json:"toDefault,omitempty"`
	// Workspaces may make links on it. Empty means all.
	Workspaces []string `json:"workspaces,omitempty"`

	// AppleAppSiteAssociation and AssetLinks are JSON, or empty. They are stored apart, as [appFile] says.
	AppleAppSiteAssociation string `json:"-"`
	AssetLinks              string `json:"-"`

	Name string `json:"-"`
	// URL is what the domain's short URLs start with, without a slash.
	URL string `json:"-"`
}

// Allows reports whether a workspace may make links on the domain.
func (d *Domain) Allows(workspace string) bool {
	return len(d.Workspaces) == 0 || slices.Contains(d.Workspaces, workspace)
}

// ETag changes with the domain's settings.
func (d *Domain) ETag() string {
	stored, _ := json.Marshal(d) // plain data
	return fmt.Sprintf(`"%x"`, xxhash.Sum64String(string(stored)+d.AppleAppSiteAssociation+d.AssetLinks))
}

// Workspaces knows which workspaces there are.
type Workspaces interface {
	// CheckWorkspace refuses a name that no workspace has.
	CheckWorkspace(ctx context.Context, name string) error
}

// Config describes a server's domains. All fields are required.
type Config struct {
	Store registry.Store
	// Base is the default domain's URL.
	Base *url.URL
	// Policy refuses links to the default domain, among others.
	Policy     *destination.Policy
	Blocklist  *blocklist.List
	Workspaces Workspaces
	Audit      *audit.Log
}

// Set is safe for concurrent use.
type Set struct {
	cfg      Config
	table    *registry.Table[Domain]
	appFiles *registry.Table[string]
	view     atomic.Pointer[view]
	// indexing guards the rows that the view is made from, since each table tells of its changes by itself.
	indexing    sync.Mutex
	domainRows  map[string]*Domain
	appFileRows map[string]*string
	// editing makes this node's edits of one domain's fields add up.
	editing sync.Mutex
	changed chan struct{}
}

type view struct {
	fallback *Domain
	added    map[string]*Domain
	byID     map[link.DomainID]*Domain
	// hosts is made when a visitor first needs it, and again after the blocklist changes.
	hosts atomic.Pointer[Hosts]
}

// Open loads the domains, and follows other nodes' changes to them.
func Open(ctx context.Context, cfg Config) (s *Set, err error) {
	s = &Set{cfg: cfg, changed: make(chan struct{}, 1)}
	if s.table, err = registry.Open(ctx, cfg.Store, "domains", registry.Options[Domain]{Changed: s.domainsChanged}); err != nil {
		return nil, err
	}
	if s.appFiles, err = registry.Open(ctx, cfg.Store, "app-files", registry.Options[string]{Changed: s.appFilesChanged}); err != nil {
		return nil, err
	}
	if name := s.baseHost(); s.view.Load().added[name] != nil {
		return nil, fmt.Errorf("--base-url names %s, which is an added domain with links of its own: "+
			"choose another, or remove that domain first", name)
	}
	return s, nil
}

func (s *Set) baseHost() string { return destination.Host(s.cfg.Base.String()) }

func (s *Set) domainsChanged(rows map[string]*Domain) {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	s.domainRows = rows
	s.index()
}

func (s *Set) appFilesChanged(rows map[string]*string) {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	s.appFileRows = rows
	s.index()
}

func (s *Set) index() {
	fallback := *cmp.Or(s.domainRows[defaultEntry], &Domain{})
	fallback.loadAppFiles(s.appFileRows)
	fallback.Name = strings.ToLower(s.cfg.Base.Host)
	fallback.URL = s.cfg.Base.String()
	v := &view{fallback: &fallback, added: map[string]*Domain{}, byID: map[link.DomainID]*Domain{link.DefaultDomain: &fallback}}
	for name, entry := range s.domainRows {
		if name == defaultEntry {
			continue
		}
		d := *entry
		d.loadAppFiles(s.appFileRows)
		d.Name, d.URL = name, s.cfg.Base.Scheme+"://"+name
		if port := s.cfg.Base.Port(); port != "" && strings.HasSuffix(name, ".localhost") {
			d.URL += ":" + port
		}
		v.byID[d.ID] = &d
		if !d.Removed {
			v.added[name] = &d
		}
	}
	s.view.Store(v)
	wait.Offer(s.changed)
}

// Changed has a value after the domains have changed. It is for one receiver.
func (s *Set) Changed() <-chan struct{} { return s.changed }

// namesDefault reports whether the server's own settings give a host to the default domain.
func (s *Set) namesDefault(host string) bool {
	_, err := s.cfg.Policy.Clean("https://" + host)
	return host == s.baseHost() || errors.Is(err, destination.ErrOwn)
}

// ByID returns a link's domain. One that this node has not heard of yet has a name that cannot resolve.
func (s *Set) ByID(id link.DomainID) *Domain {
	if d := s.view.Load().byID[id]; d != nil {
		return d
	}
	name := fmt.Sprintf("domain-%d.invalid", id)
	return &Domain{ID: id, Removed: true, Name: name, URL: s.cfg.Base.Scheme + "://" + name}
}

// ShortURL returns the URL of a link.
func (s *Set) ShortURL(key link.Key) string { return s.ByID(key.Domain).URL + "/" + key.Path() }

// Named returns the domain that a caller names by its name or URL, a removed one
// too. Empty means the default one, and www. before a domain means that domain.
func (s *Set) Named(name string) (*Domain, error) {
	fallback := s.view.Load().fallback
	if name == "" {
		return fallback, nil
	}
	d, found := shorturl.Find(shorturl.ParseHost(name), s.at)
	if !found {
		return nil, link.Invalidf("domain: %.100q is not served here; add it first, leave it out, or use %q", name, fallback.Name)
	}
	return d, nil
}

// InUse returns the domain with exactly this name, unless it is removed.
func (s *Set) InUse(name string) (*Domain, error) {
	d, found := s.at(shorturl.ParseHost(name))
	if !found || d.Removed {
		return nil, notFound(name)
	}
	return d, nil
}

// KeyOf returns the key in a short URL, if text is one of a domain here.
func (s *Set) KeyOf(text string) (link.Key, bool) {
	short, ok := shorturl.Parse(text)
	domain, served := shorturl.Find(short.Host(), s.at)
	if !ok || !served || !link.PossibleCode(short.Code) {
		return link.Key{}, false
	}
	return link.Key{Domain: domain.ID, Code: short.Code}, true
}

// at returns the domain that has exactly this host.
func (s *Set) at(host shorturl.Host) (*Domain, bool) {
	if fallback := s.view.Load().fallback; host.Is(shorturl.ParseHost(fallback.Name)) {
		return fallback, true
	}
	if stored := s.table.All()[host.Name]; stored != nil && host.Name != defaultEntry {
		return s.ByID(stored.ID), true
	}
	return nil, false
}

// All returns the domains in use: the default one, then the others by name.
func (s *Set) All() []*Domain {
	v := s.view.Load()
	added := slices.SortedFunc(maps.Values(v.added), func(a, b *Domain) int { return cmp.Compare(a.Name, b.Name) })
	return append([]*Domain{v.fallback}, added...)
}

// Clean returns the exact Location for a field's URL, and its host. It refuses
// what the policy does, a short domain of this server, and a blocked host.
func (s *Set) Clean(field, raw string) (location, host string, err error) {
	if location, err = s.cfg.Policy.Clean(raw); err != nil {
		return "", "", link.Invalidf("%s: %v", field, err)
	}
	host = destination.Host(location)
	if s.view.Load().added[host] != nil && strings.EqualFold(location[:min(4, len(location))], "http") {
		return "", "", link.Invalidf("%s: %v", field, destination.ErrOwn)
	}
	if s.cfg.Blocklist.Blocks(location) {
		return "", "", link.Invalidf(
			"%s: the host %s is blocked on this server; link elsewhere, or ask an admin to take it off the blocklist", field, host)
	}
	return location, host, nil
}
