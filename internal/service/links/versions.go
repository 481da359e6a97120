package links

import (
	"context"
	"errors"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	versionsPerRead = 50
	// maxVersionsWalked bounds the work for a link that a program edits all the time.
	maxVersionsWalked = 1000
)

// WalkVersions passes visit what the link under a key is and has been, newest first, for as long as it returns true.
// A deleted link has its earlier versions. As for [Service.Lookup], a link that is out of the caller's reach has none.
func (s *Service) WalkVersions(ctx context.Context, caller *access.Principal, key link.Key, visit func(*link.Record) bool) error {
	r, found, err := s.lookupStored(ctx, caller, key)
	if !found || r.Erased || !visit(new(s.Mended(r))) || !visit(&r) {
		return err
	}
	below := r.LastChange().Number
	for range maxVersionsWalked / versionsPerRead {
		if below <= link.FirstRevision {
			break
		}
		versions, err := s.cfg.Versions.Versions(ctx, key, r.ID, below, versionsPerRead)
		if errors.Is(err, link.ErrUnreadable) {
			return nil
		}
		if err != nil {
			return err
		}
		for i := range versions {
			if !visit(&versions[i]) {
				return nil
			}
			below = versions[i].LastChange().Number
		}
		if len(versions) < versionsPerRead {
			break
		}
	}
	return nil
}
