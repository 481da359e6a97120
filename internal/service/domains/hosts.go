package domains

import (
	"bytes"

	"ringlet/internal/link"
	"ringlet/internal/link/destination"
	"ringlet/internal/link/shorturl"
)

// Hosts is the domains as visitors get them: without the settings that lead to a blocked host. It never changes.
type Hosts struct {
	Default *Domain
	ByName  map[string]*Domain
	// generation is the blocklist's.
	generation uint32
}

// ForHost returns the domain that answers a request's lower-case Host, which may be a removed one.
func (h *Hosts) ForHost(host []byte) *Domain {
	if len(h.ByName) > 0 {
		host, _, _ = bytes.Cut(host, []byte(":"))
		if d := h.ByName[string(bytes.TrimSuffix(host, []byte(".")))]; d != nil {
			return d
		}
	}
	return h.Default
}

// ForHost is [Hosts.ForHost]. It allocates only after a change.
func (s *Set) ForHost(host []byte) *Domain { return s.Hosts().ForHost(host) }

// Serves reports whether a host has links here in its own right, and not merely as one of those that the default domain answers for.
func (h *Hosts) Serves(host string) bool {
	name := shorturl.ParseHost(host).Name
	if d := h.ByName[name]; d != nil {
		return !d.Removed
	}
	return name == shorturl.ParseHost(h.Default.Name).Name
}

// Hosts returns the same value until something changes. It reads the generation before it asks
// the list, so a result that a change overtakes is made again by the next call.
func (s *Set) Hosts() *Hosts {
	v := s.view.Load()
	generation := s.cfg.Blocklist.Generation()
	if h := v.hosts.Load(); h != nil && h.generation == generation {
		return h
	}
	h := &Hosts{generation: generation, Default: s.servedAt(v.fallback.Name, *v.fallback), ByName: map[string]*Domain{}}
	for id, d := range v.byID {
		if id == link.DefaultDomain {
			continue
		}
		if d.Removed && (d.ToDefault || s.namesDefault(d.Name)) {
			h.ByName[d.Name] = h.Default
			continue
		}
		h.ByName[d.Name] = s.servedAt(d.Name, *d)
		// A domain that was added with www. in its name keeps that host.
		if alias := shorturl.WWW + d.Name; h.ByName[alias] == nil && !s.namesDefault(alias) {
			h.ByName[alias] = s.servedAt(alias, *d)
		}
	}
	v.hosts.Store(h)
	return h
}

// servedAt drops the settings that lead to a blocked host, or from a domain's www. host back to it.
func (s *Set) servedAt(host string, d Domain) *Domain {
	for _, setting := range []*string{&d.RootURL, &d.NotFoundURL} {
		loops := host != d.Name && destination.Host(*setting) == host
		if loops || s.cfg.Blocklist.Blocks(*setting) {
			*setting = ""
		}
	}
	return &d
}
