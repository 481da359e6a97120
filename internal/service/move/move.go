// Package move hands a server over to another. It makes the old one read-only, keeps the clicks
// that it counts from then on, and loads them once into the new one, or into the old if the move is cancelled.
package move

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/registry"
)

// Store is the store's role.
type Store interface {
	registry.Store
	jobs.Rows
	clicks.Writer
	clicks.Recogniser
}

// Node is the rest of this node.
type Node interface {
	// Flush stores all that the node holds only in memory.
	Flush(ctx context.Context) error
	// FlushClicks does that for clicks alone.
	FlushClicks(ctx context.Context) error
	// SpoolWaits reports whether clicks of an earlier run are still on their way to the store.
	SpoolWaits() bool
	// WebhookDeliveries returns how many it has still to make.
	WebhookDeliveries() int
	// RunningJobs names the jobs that run on any node.
	RunningJobs(ctx context.Context) ([]string, error)
	// Census returns one for each region.
	Census(ctx context.Context) []Census
	// Republish has the other nodes told soon that [Service.Report] has changed.
	Republish()
}

// Config holds a service's collaborators. MakeRoom and OutOfTouch may be nil.
type Config struct {
	Store Store
	Node  Node
	Audit *audit.Log
	// Connect returns a client of the server at a URL, and what releases it.
	Connect func(url, key string) (Target, func(), error)

	Name, Region string
	// DataDir is empty on a node that has no data folder.
	DataDir string
	// MakeRoom tries to free that many bytes on a full disk, and reports whether it did.
	MakeRoom func(size int) bool
	// Alone says that no other process can have the store.
	Alone bool
	// OutOfTouch reports whether this node has not followed the registries for so long that a move may have begun without it.
	OutOfTouch func() bool

	Now    func() time.Time
	Logger *slog.Logger
}

// Backups leave the table of state out, so that a restored store takes writes. They carry the table of marks.
const (
	stateTable = "move"
	marksTable = "moved"
)

// The rows of the table of state.
const (
	// currentRow is there while the server is read-only.
	currentRow = "current"
	// targetRow names the new server.
	targetRow = "target"
	// A row that begins with ownPrefix is kept for each move that this store has begun.
	ownPrefix = "own "
	// A row that begins with keeperPrefix names a node that may have unsent clicks.
	keeperPrefix = "keeper "
)

// row is any row of the table of state.
type row struct {
	Move string `json:"move"`

	At    time.Time  `json:"at,omitzero"`
	By    wire.Actor `json:"by,omitzero"`
	Token string     `json:"token,omitzero"`

	URL string `json:"url,omitzero"`
	// Round differs for each request to send clicks.
	Round string `json:"round,omitzero"`

	Region string `json:"region,omitzero"`
	Folder string `json:"folder,omitzero"`
}

// A mark is stored under a move's ID once all nodes have settled. So a store that has
// it is the old one, or was restored from a backup that has all but the kept clicks.
type mark struct {
	At        time.Time `json:"at"`
	TokenHash []byte    `json:"tokenHash,omitzero"`
}

// Service is safe for concurrent use.
type Service struct {
	cfg   Config
	state *registry.Table[row]
	marks *registry.Table[mark]
	// process tells this run from all others.
	process uint64
	wake    chan struct{}
	// writes counts those in flight.
	writes atomic.Int64

	folder *folder
	// keeping is the move for which new batches go to the folder, before it has its mark.
	keeping atomic.Pointer[string]
	// offered is the counter's batch while the store may have a part of it.
	offered atomic.Pointer[clicks.Batch]

	// These belong to Run.
	sender   *sender
	loadedAt time.Time

	mu     sync.Mutex
	report wire.MoveNode
}

// Open loads the state. The caller must also call [Service.Run] and, after the last click, [Service.Close].
func Open(ctx context.Context, cfg Config) (s *Service, err error) {
	s = &Service{cfg: cfg, process: rand.Uint64(), wake: make(chan struct{}, 1), folder: newFolder(cfg)}
	s.report = s.blankReport()
	onState := registry.Options[row]{Changed: func(map[string]*row) { wait.Offer(s.wake) }}
	if s.state, err = registry.Open(ctx, cfg.Store, stateTable, onState); err != nil {
		return nil, err
	}
	if s.marks, err = registry.Open(ctx, cfg.Store, marksTable, registry.Options[mark]{}); err != nil {
		return nil, err
	}
	current := s.current()
	if current == nil {
		return s, nil
	}
	if cfg.DataDir == "" {
		return nil, fmt.Errorf("the server is read-only for a move, so this node must keep its clicks on disk; %s", folderAdvice)
	}
	s.keeping.Store(&current.Move)
	return s, nil
}

const folderAdvice = "give it a --data-dir that it can write (clicks.persistence in the Helm chart)"

// current returns nil unless the server is read-only.
func (s *Service) current() *row { return s.state.All()[currentRow] }

// target returns nil unless a move's clicks are to be sent.
func (s *Service) target(move string) *row {
	if target := s.state.All()[targetRow]; target != nil && target.Move == move {
		return target
	}
	return nil
}

func (s *Service) isMarked(move string) bool { return s.marks.All()[move] != nil }
func (s *Service) isOwn(move string) bool    { return s.state.All()[ownPrefix+move] != nil }

// knows reports whether this store has all that was counted before a move.
func (s *Service) knows(move string) bool { return s.isMarked(move) || s.isOwn(move) }

// rowsWith returns the rows whose names have a prefix, by the rest of their names.
func (s *Service) rowsWith(prefix string) map[string]*row {
	rows := map[string]*row{}
	for name, r := range s.state.All() {
		if rest, found := strings.CutPrefix(name, prefix); found {
			rows[rest] = r
		}
	}
	return rows
}

// refresh reads both tables again.
func (s *Service) refresh(ctx context.Context) error {
	if err := s.marks.Refresh(ctx); err != nil {
		return err
	}
	return s.state.Refresh(ctx)
}

// newID returns 16 hexadecimal digits.
func newID() string { return fmt.Sprintf("%016x", rand.Uint64()) }
