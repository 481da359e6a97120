package links

import (
	"ringlet/client/wire"
	"ringlet/internal/link"
)

// State returns what a visitor of a link would meet now. The link is [Service.Mended].
func (s *Service) State(r *link.Record) wire.State {
	if s.cfg.Domains.ByID(r.Key.Domain).Removed {
		return wire.StateDomainRemoved
	}
	return s.cfg.Env.State(r)
}
