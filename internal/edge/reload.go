package edge

import (
	"context"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/edges/protocol"
)

const (
	reloadTimeout = 30 * time.Second
	// reloadAgainAfter follows a failure, or an answer from a node that had not yet heard of a change.
	reloadAgainAfter = time.Second
)

// reloads has the keys of cached links that have changed. Loading them again keeps a campaign warm through a mend.
type reloads struct {
	wake chan struct{}

	mu   sync.Mutex
	keys map[link.Key]struct{}
}

func newReloads() reloads {
	return reloads{wake: make(chan struct{}, 1), keys: map[link.Key]struct{}{}}
}

func (r *reloads) add(keys []link.Key) {
	if len(keys) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		r.keys[key] = struct{}{}
	}
	wait.Offer(r.wake)
}

func (r *reloads) addLater(keys []link.Key) {
	if len(keys) > 0 {
		time.AfterFunc(reloadAgainAfter, func() { r.add(keys) })
	}
}

// take returns as many keys as one call may have.
func (r *reloads) take() (keys []link.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.keys {
		if len(keys) == protocol.MaxLinks {
			wait.Offer(r.wake)
			break
		}
		keys = append(keys, key)
		delete(r.keys, key)
	}
	return keys
}

// Reload loads the cached links again that have changed, until ctx ends. ahead is as for [Store.Put].
func (s *Store) Reload(ctx context.Context, ahead func(*link.Record) bool) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.reloads.wake:
		}
		keys := s.reloads.take()
		if len(keys) > 0 && s.reload(ctx, keys, ahead) != nil {
			s.reloads.add(keys)
			wait.For(ctx, reloadAgainAfter)
		}
	}
}

func (s *Store) reload(ctx context.Context, keys []link.Key, ahead func(*link.Record) bool) error {
	ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	request := &protocol.LinksRequest{}
	for _, key := range keys {
		request.Keys = append(request.Keys, key.Append(nil))
	}
	var answer protocol.LinksAnswer
	if err := s.cfg.Origins.Call(ctx, protocol.PathLinks, request, &answer, 0); err != nil {
		return err
	}
	s.Put(&answer, ahead)
	return nil
}
