package domains

import "bytes"

// hosts is a view as visitors get it, under one generation of the blocklist.
type hosts struct {
	generation uint32
	fallback   *Domain
	added      map[string]*Domain
}

// ForHost returns the domain that answers a request's lower-case Host, without
// the settings that lead to a blocked host. It allocates only after a change.
func (s *Set) ForHost(host []byte) *Domain {
	h := s.hosts()
	if len(h.added) > 0 {
		host, _, _ = bytes.Cut(host, []byte(":"))
		if d := h.added[string(bytes.TrimSuffix(host, []byte(".")))]; d != nil {
			return d
		}
	}
	return h.fallback
}

// hosts reads the generation before it asks the list, so a result that a change
// overtakes is made again by the next call.
func (s *Set) hosts() *hosts {
	v, generation := s.view.Load(), s.cfg.Blocklist.Generation()
	if h := v.hosts.Load(); h != nil && h.generation == generation {
		return h
	}
	h := &hosts{generation: generation, fallback: s.withoutBlocked(*v.fallback), added: make(map[string]*Domain, len(v.added))}
	for name, d := range v.added {
		h.added[name] = s.withoutBlocked(*d)
	}
	v.hosts.Store(h)
	return h
}

func (s *Set) withoutBlocked(d Domain) *Domain {
	if s.cfg.Blocklist.Blocks(d.RootURL) {
		d.RootURL = ""
	}
	if s.cfg.Blocklist.Blocks(d.NotFoundURL) {
		d.NotFoundURL = ""
	}
	return &d
}
