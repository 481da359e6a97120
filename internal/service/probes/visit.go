package probes

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	maxShortURLs     = 1000
	maxShortURLBytes = 2048
	visitsAtOnce     = 32
)

// Redirects is what answers visitors.
type Redirects interface {
	// Trace returns what a visitor of a short URL would get, and counts nothing. Another workspace's link is absent.
	Trace(ctx context.Context, workspace, shortURL string) (wire.Arrival, error)
}

// Visit returns what the visitors of some short URLs would get. It shows only the caller's own links, so it is no way to guess codes.
func (s *Service) Visit(ctx context.Context, caller *access.Principal, shortURLs []string) ([]wire.Arrival, error) {
	if err := caller.Require(access.Read); err != nil {
		return nil, err
	}
	if len(shortURLs) > maxShortURLs {
		return nil, link.Errorf(link.ErrTooLarge, "shortUrls: there are more than the limit of 1,000; split the batch")
	}
	for i, shortURL := range shortURLs {
		if len(shortURL) > maxShortURLBytes {
			return nil, link.Invalidf("shortUrls/%d: is longer than the limit of %d bytes", i, maxShortURLBytes)
		}
	}
	arrivals := make([]wire.Arrival, len(shortURLs))
	return arrivals, fanout.Each(len(shortURLs), visitsAtOnce, func(i int) (err error) {
		admission.Yield(ctx)
		if err := ctx.Err(); err != nil {
			return err
		}
		arrivals[i], err = s.Redirects.Trace(ctx, caller.Workspace, shortURLs[i])
		return err
	})
}
