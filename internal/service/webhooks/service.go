// Package webhooks tells a workspace's URLs of its links' changes, its finished jobs and its clicks.
// Each process queues what it has to tell in the store, and sends it from there. Another takes over what it leaves.
package webhooks

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/registry"
)

// Request is one attempt of a delivery.
type Request struct {
	URL, ID string
	// Secrets each sign it.
	Secrets []string
	Body    []byte
}

// Answer is how an attempt ended.
type Answer struct {
	// Status is zero if the receiver gave none.
	Status     int
	RetryAfter time.Duration
	// Problem is empty if the receiver took the delivery. It is shown to the workspace's admins.
	Problem string
}

// Sender calls the receivers.
type Sender interface {
	// CheckURL refuses a URL that plainly cannot be called.
	CheckURL(url string) error
	Send(ctx context.Context, request Request) Answer
}

// Config holds a service's collaborators. All are required but Gate.
type Config struct {
	Store    Store
	Registry registry.Store
	Sender   Sender
	Audit    *audit.Log
	CPU      *admission.CPU
	// Confirm finds out from a link's history whether a write has happened.
	Confirm func(context.Context, Write) (Outcome, error)
	// Claim stores value unless the name has one, and returns the value in force. It is exact within the region.
	Claim func(ctx context.Context, name [32]byte, value []byte, life time.Duration) ([]byte, error)
	// Gate fails while a node runs that would tell no webhook of its writes.
	Gate   func(context.Context) error
	Region string
	// Alone says that no other process can have the store.
	Alone  bool
	Now    func() time.Time
	Logger *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	cfg   Config
	hooks *registry.Table[subscription]
	// subscribers has the webhooks of each workspace and event.
	subscribers      atomic.Pointer[map[topic][]*subscription]
	clickSubscribers atomic.Pointer[[]string]
	// editing orders this node's changes to the webhooks.
	editing sync.Mutex

	// outboxes has, by its ID, the region of each outbox that may hold something.
	outboxes *registry.Table[string]
	// own is nil until the process has something to tell. opening is held to replace it.
	own     atomic.Pointer[outbox]
	opening *semaphore.Weighted
	stopped bool

	clicks clickBuffer

	delivered, failures, givenUp, clicksDropped atomic.Uint64
}

// Open loads the webhooks. [Service.Run] must follow.
func Open(ctx context.Context, cfg Config) (s *Service, err error) {
	s = &Service{cfg: cfg, opening: semaphore.NewWeighted(1)}
	s.clicks.full = make(chan struct{}, 1)
	if s.hooks, err = registry.Open(ctx, cfg.Registry, "webhooks", registry.Options[subscription]{Changed: s.index}); err != nil {
		return nil, err
	}
	s.outboxes, err = registry.Open(ctx, cfg.Registry, "outboxes", registry.Options[string]{Now: cfg.Now})
	return s, err
}

// Run stores clicks, and takes over the outboxes of processes that have gone, until ctx ends. It then leaves its own to the others.
func (s *Service) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { s.storeClicks(ctx) })
	loops.Go(func() { s.adoptOrphans(ctx) })
	loops.Wait()
	s.leave()
}

// Stats describes this process's deliveries.
type Stats struct {
	// Delivered and Failures count attempts, and GivenUp the deliveries whose last attempt failed.
	Delivered, Failures, GivenUp uint64
	ClicksDropped                uint64
	Backlog
}

// Stats returns the current figures.
func (s *Service) Stats() Stats {
	stats := Stats{
		Delivered: s.delivered.Load(), Failures: s.failures.Load(), GivenUp: s.givenUp.Load(), ClicksDropped: s.clicksDropped.Load(),
	}
	if o := s.own.Load(); o != nil {
		stats.Backlog = o.backlog()
	}
	return stats
}
