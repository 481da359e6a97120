package links

import (
	"context"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// findCandidates is how many of a destination's newest links [Service.FindOrCreate] considers, findPage at a time.
const findCandidates, findPage = 1000, 50

// FindOrCreate returns the newest link that will do for a request, or else what create makes.
// Concurrent calls for one destination take turns, so equal requests make one link.
func (s *Service) FindOrCreate(ctx context.Context, caller *access.Principal, req Request, create func() Result) Result {
	if err := caller.Require(access.Write); err != nil {
		return Result{Err: err}
	}
	d, err := s.draft(caller, &req, s.basisAt(s.cfg.Now()))
	if err != nil {
		return Result{Err: err}
	}
	unlock, err := s.cfg.Sharing.Lock(ctx, link.NewTerm(caller.Workspace, link.ByURL, d.record.LongURL))
	if err != nil {
		return Result{Err: err}
	}
	defer unlock()
	found, err := s.findExisting(ctx, caller, &req, &d.record)
	switch {
	case err != nil:
		return Result{Err: err}
	case found == nil:
		return create()
	}
	result := Result{Link: *found, Reused: true}
	if !caller.Has(access.Read) {
		result.redactCreate(&req, d.record.LongURL)
	}
	return result
}

// findExisting returns nil if no link will do. Like reuse, it makes do with what this region has.
func (s *Service) findExisting(ctx context.Context, caller *access.Principal, req *Request, want *link.Record) (*link.Record, error) {
	here := thisRegion{Index: s.cfg.Index, links: s.cfg.Links}
	candidates := []link.Posting{{Key: link.Key{Domain: want.Key.Domain, Code: req.Alias}}}
	if req.Alias == "" {
		plain, err := here.Postings(ctx, link.NewTerm(want.Workspace, link.ByURL, want.LongURL), link.ID{}, findCandidates)
		if err != nil {
			return nil, err
		}
		shared, err := here.Postings(ctx, link.NewTerm(want.Workspace, link.BySharedURL, want.LongURL), link.ID{}, findCandidates)
		if err != nil {
			return nil, err
		}
		candidates = link.Newest(append(plain, shared...), findCandidates)
	}
	for page := range slices.Chunk(candidates, findPage) {
		records, err := loadPosted(ctx, here, page)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			r = s.Mended(r)
			if s.hasWhatIsAsked(req, want, &r) && (req.Alias != "" || s.hasNoSurprise(req, want, &r)) && mayLearnOf(caller, want, &r) {
				return &r, nil
			}
		}
	}
	return nil, nil
}

// hasWhatIsAsked compares the destination, and the tags, times and limit that a request gives.
func (s *Service) hasWhatIsAsked(req *Request, want, r *link.Record) bool {
	return r.Workspace == want.Workspace && !r.Deleted && !r.Purged(s.cfg.Now()) &&
		r.Key.Domain == want.Key.Domain && r.LongURL == want.LongURL &&
		(len(want.Tags) == 0 || len(r.Tags) == len(want.Tags) && containsAll(r.Tags, want.Tags)) &&
		(want.MaxClicks == 0 || r.MaxClicks == want.MaxClicks) &&
		(want.StartsAt.IsZero() || r.StartsAt.Equal(want.StartsAt)) &&
		(req.Expiry == nil || r.ExpiresAt.Equal(want.ExpiresAt))
}

// hasNoSurprise refuses a link that tracks one recipient, or that stops or splits visitors in a way that the request does not ask for.
func (s *Service) hasNoSurprise(req *Request, want, r *link.Record) bool {
	expiresAsUsual := r.ExpiresAt.IsZero() || s.cfg.DefaultTTL > 0 && s.State(r) == wire.StateActive
	return r.Ref == "" && r.Password == "" && !r.Disabled && r.Split == nil &&
		r.MaxClicks == want.MaxClicks && r.StartsAt.Equal(want.StartsAt) && (req.Expiry != nil || expiresAsUsual)
}

// mayLearnOf gives a caller who cannot read only a link of its own, whose tags and title it has just sent again.
func mayLearnOf(caller *access.Principal, want, r *link.Record) bool {
	return caller.Has(access.Read) || r.CreatedBy == want.CreatedBy && len(r.Tags) == len(want.Tags) && r.Title == want.Title
}
