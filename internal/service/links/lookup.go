package links

import (
	"context"
	"errors"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Lookup returns the link under a key as visitors meet it, if the caller's workspace has it and it is not deleted.
// It is for keys that the server has noted, and not the caller, so one that is out of reach counts as absent.
func (s *Service) Lookup(ctx context.Context, caller *access.Principal, key link.Key) (r link.Record, found bool, err error) {
	r, found, err = s.lookupStored(ctx, caller, key)
	if !found || r.Deleted {
		return link.Record{}, false, err
	}
	return s.Mended(r), true, nil
}

// lookupStored returns the record under a key, a deleted one too, if the caller's workspace has it.
func (s *Service) lookupStored(ctx context.Context, caller *access.Principal, key link.Key) (r link.Record, found bool, err error) {
	if err := caller.Require(access.Read); err != nil {
		return link.Record{}, false, err
	}
	r, err = s.cfg.Links.Get(ctx, key)
	if notHere(err) || errors.Is(err, link.ErrUnreadable) {
		return link.Record{}, false, nil
	}
	if err != nil || r.Workspace != caller.Workspace || r.Purged(s.cfg.Now()) {
		return link.Record{}, false, err
	}
	return r, true, nil
}
