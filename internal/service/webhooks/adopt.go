package webhooks

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"maps"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	// otherRegionsWait leaves an outbox to its own region, which needs no other to read it.
	otherRegionsWait = 4 * time.Second
	// claimFor is how long one node has to take an outbox over before another joins in. That would only send some twice.
	claimFor  = 30 * time.Second
	adoptPage = 200
	// clockSlack allows for nodes' clocks to differ.
	clockSlack = time.Minute
)

// sighting is since when this node has seen an outbox at a beat.
type sighting struct {
	number int64
	since  time.Time
}

// adoptOrphans moves what other outboxes have left into this process's, until ctx ends. What fails is left to the next look.
func (s *Service) adoptOrphans(ctx context.Context) {
	ctx = s.cfg.CPU.Background(ctx)
	claimant := []byte(rand.Text())
	seen := map[string]sighting{}
	for running := true; running; running = wait.For(ctx, beatEvery) {
		listed := s.outboxes.All()
		maps.DeleteFunc(seen, func(name string, _ sighting) bool { return listed[name] == nil })
		for name, region := range listed {
			id, _ := link.ParseID(name)
			if s.isOwn(id) {
				continue
			}
			last, err := s.readBeat(ctx, id, false)
			if err != nil {
				continue
			}
			if before, ok := seen[name]; !ok || before.number != last.Number {
				seen[name] = sighting{last.Number, time.Now()}
			}
			far := *region != s.cfg.Region
			if time.Since(seen[name].since) >= s.patience(last, far) && s.claim(ctx, name, claimant) {
				_ = s.adopt(ctx, id, last, far)
			}
		}
	}
}

// isOwn waits for an outbox that is being opened, which is listed before it is known.
func (s *Service) isOwn(id link.ID) bool {
	_ = s.opening.Acquire(context.Background(), 1) // cannot fail without a deadline
	defer s.opening.Release(1)
	o := s.own.Load()
	return o != nil && o.id == id && o.held()
}

// readBeat returns an outbox's last beat, or one for its start.
func (s *Service) readBeat(ctx context.Context, id link.ID, everywhere bool) (*beat, error) {
	last := &beat{At: id.Time()}
	_, err := s.read(ctx, Range{List: beatList(id), Everywhere: everywhere}, last)
	return last, err
}

// patience is how long a beat must be the last before this node takes its outbox over.
func (s *Service) patience(last *beat, far bool) (total time.Duration) {
	if s.cfg.Alone {
		return 0
	}
	if !last.Left {
		total += takeOverAfter
	}
	if far {
		total += otherRegionsWait
	}
	return total
}

func (s *Service) claim(ctx context.Context, outbox string, claimant []byte) bool {
	if s.cfg.Alone {
		return true
	}
	holder, err := s.cfg.Claim(ctx, sha256.Sum256([]byte("outbox "+outbox)), claimant, claimFor)
	return err == nil && string(holder) == string(claimant)
}

// adopt copies the rest of an outbox's queues, and takes it off the list. far says that it is another region's.
func (s *Service) adopt(ctx context.Context, id link.ID, last *beat, far bool) error {
	// Beats also stop coming when their region is cut off.
	latest, err := s.readBeat(ctx, id, far)
	if err != nil || latest.Number != last.Number {
		return err
	}
	if err := s.hooks.Refresh(ctx); err != nil {
		return err
	}
	now := s.cfg.Now()
	end := latest.At
	if now.After(end) {
		end = now
	}
	total := 0
	for webhook := range s.hooks.All() {
		rest := Range{List: queueList(id, webhook), From: firstID(latest.At), To: lastID(end.Add(longestPause + clockSlack)), Everywhere: far}
		if from, ok := latest.From[webhook]; ok {
			rest.From = from
		}
		if oldest := firstID(now.Add(-KeptFor)); rest.From.Compare(oldest) < 0 {
			rest.From = oldest
		}
		copied, err := s.copyQueue(ctx, webhook, rest)
		if err != nil {
			return err
		}
		total += copied
	}
	if total > 0 {
		s.cfg.Logger.Info("took over the webhook deliveries of a node that has stopped", "deliveries", total)
	}
	// If the entry comes back from a region that was away, the outbox is only read once more.
	return s.outboxes.PutUntil(ctx, map[string]*string{id.String(): nil}, now.Add(time.Hour))
}

// fetchMessage has an entry's message stored again, in this region, which it may not have reached.
func (s *Service) fetchMessage(ctx context.Context, e *entry) error {
	var m message
	found, err := s.readAnywhere(ctx, Range{List: messageList(e.webhook, e.Delivery)}, &m)
	if errors.Is(err, link.ErrUnreadable) {
		return nil // it is skipped when it is due
	}
	if found {
		e.message = &m
	}
	return err
}

func (s *Service) copyQueue(ctx context.Context, webhook string, rest Range) (copied int, _ error) {
	rest.Limit = adoptPage
	for {
		admission.Yield(ctx)
		rows, err := s.cfg.Store.WebhookRows(ctx, rest)
		if err != nil {
			return copied, err
		}
		var entries []entry
		for _, row := range rows {
			e := entry{webhook: webhook, due: row.ID.Time()}
			if decode(row.Value, &e.item) != nil {
				continue // its own process would have skipped it too
			}
			if latest := s.cfg.Now().Add(longestPause); e.due.After(latest) {
				e.due = latest
			}
			if rest.Everywhere {
				if err := s.fetchMessage(ctx, &e); err != nil {
					return copied, err
				}
			}
			entries = append(entries, e)
		}
		if err := s.persist(ctx, func() error { return s.enqueue(ctx, entries...) }); err != nil {
			return copied, err
		}
		copied += len(entries)
		if len(rows) < adoptPage {
			return copied, nil
		}
		rest.From = rows[len(rows)-1].ID.Successor()
	}
}
