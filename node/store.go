package node

import (
	"context"
	"time"

	"ringlet/idgen"
	"ringlet/internal/access"
	"ringlet/internal/shorten"
	"ringlet/internal/store"
	"ringlet/internal/store/embedded"
)

// backend gathers the roles for wiring. No service sees more than its own.
type backend interface {
	shorten.Links
	shorten.Index
	shorten.Claims
	idgen.Leases
	access.AdminKeys
	Region() store.Region
	Health(ctx context.Context) error
}

func (n *Node) openStore(context.Context) error {
	s, err := embedded.Open(embedded.Config{
		Dir:        n.cfg.DataDir,
		SweepEvery: min(max(n.cfg.GoneFor, time.Second), time.Minute),
		Logger:     n.cfg.Logger,
		Now:        n.cfg.Now,
	})
	if err != nil {
		return err
	}
	n.store, n.closers = s, append(n.closers, s.Close)
	return nil
}
