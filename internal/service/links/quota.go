package links

import (
	"context"
	"errors"
	"slices"

	"ringlet/internal/link"
)

// charge counts the batch's new links against the caller's quota. refundUnused is to be called at the end.
func (s *Service) charge(ctx context.Context, b *batch) (refundUnused func(), err error) {
	charged := append(b.pending(claim), b.pending(generate)...)
	if len(charged) == 0 {
		return func() {}, nil
	}
	refund, err := s.cfg.Quotas.Spend(ctx, b.caller, len(charged))
	if err != nil {
		charged = s.unpaid(ctx, b, charged)
		refund, err = s.cfg.Quotas.Spend(ctx, b.caller, len(charged))
	}
	return func() { refund(len(slices.DeleteFunc(charged, b.staysCharged))) }, err
}

// staysCharged reports whether a request made a link. A retry is free, so under
// an idempotency key a link that the store failed on stays charged too.
func (b *batch) staysCharged(i int) bool {
	result := &b.results[i]
	if b.replay {
		return false
	}
	if result.Err == nil {
		return result.Link.ID != link.ID{} && !result.Reused
	}
	_, refused := errors.AsType[*link.Error](result.Err)
	storeFailed := !refused || errors.Is(result.Err, link.ErrUnavailable) || errors.Is(result.Err, link.ErrNoSpace)
	return storeFailed && b.retry != nil
}

// checkQuota refuses an import whose new links do not fit the caller's quota
// together, though they are made in two steps.
func (s *Service) checkQuota(ctx context.Context, b *batch, goodRows int) error {
	fits := func(links int) error {
		refund, err := s.cfg.Quotas.Spend(ctx, b.caller, links)
		if err == nil {
			refund(links)
		}
		return err
	}
	if fits(goodRows) == nil {
		return nil
	}
	if err := s.dryRun(ctx, b); err != nil {
		return err
	}
	fresh := 0
	for _, result := range b.results {
		if result.Err == nil && !result.Reused {
			fresh++
		}
	}
	return fits(fresh)
}

// unpaid leaves out what an earlier attempt or import has paid for. It reads the
// store, so it is asked only once the quota has refused.
func (s *Service) unpaid(ctx context.Context, b *batch, requests []int) []int {
	if b.retry != nil {
		if first, _ := s.cfg.Claims.Claimed(ctx, claimName(b.caller.Workspace, b.retry.Key)); first != nil {
			return nil
		}
	}
	return slices.DeleteFunc(requests, func(i int) bool {
		if b.drafts[i].imported == nil || b.steps[i].action != claim {
			return false
		}
		stored, err := s.cfg.Links.Get(ctx, b.record(i).Key)
		return err == nil && !stored.Purged(b.at) && !stored.Undone
	})
}
