// Package tags keeps the list of a workspace's tags, which are its campaigns.
package tags

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/service/clicks"
)

// Clicks gives the figures of tags, in the order of their names.
type Clicks interface {
	OfTags(ctx context.Context, workspace string, names []string) ([]clicks.TagFigures, error)
}

// Config holds a service's collaborators. All are required.
type Config struct {
	Store  Store
	Clicks Clicks
	Now    func() time.Time
	Logger *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	cfg Config
	// stored has the time of the last use that this node has stored for a tag. A lost entry costs one more write.
	stored *otter.Cache[name, time.Time]

	mu sync.Mutex
	// unstored has the later uses of those tags, by workspace and tag.
	unstored map[string]map[string]time.Time
	// cluttered has the workspaces in which a list has met many tags without links.
	cluttered map[string]bool
}

type name struct{ workspace, tag string }

// New returns a service. The caller must also call [Service.Run].
func New(cfg Config) *Service {
	return &Service{
		cfg: cfg, stored: otter.Must(&otter.Options[name, time.Time]{MaximumSize: 1 << 14}),
		unstored: map[string]map[string]time.Time{}, cluttered: map[string]bool{},
	}
}

// Run does the background work until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { s.runFlushes(ctx) })
	running.Go(func() { s.runPrunes(ctx) })
	running.Wait()
}
