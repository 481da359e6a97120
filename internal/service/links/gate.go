package links

import (
	"context"
	"sync"

	"ringlet/internal/link"
)

// Gate holds back the settings that [link.Settings.DependOnVisitor], which a node of an earlier release does not know.
type Gate interface {
	// Check returns nil if links may be given such settings. Its refusal is a [link.ErrConflict].
	Check(ctx context.Context) error
}

// gateDrafts refuses a batch's requests that have such settings, before anything is spent on them.
func (s *Service) gateDrafts(ctx context.Context, b *batch) {
	if s.cfg.Gate == nil {
		return
	}
	check := sync.OnceValue(func() error { return s.cfg.Gate.Check(ctx) })
	for i := range b.drafts {
		if b.results[i].Err == nil && b.drafts[i].record.DependOnVisitor() {
			b.results[i].Err = check()
		}
	}
}

// gateSwap refuses a write by which a key gains such settings. old is nil for a free key.
func (s *Service) gateSwap(ctx context.Context, old, next *link.Record) error {
	if s.cfg.Gate == nil || !next.DependOnVisitor() || old != nil && old.DependOnVisitor() {
		return nil
	}
	return s.cfg.Gate.Check(ctx)
}
