package webhooks

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	// otherRegionsWait leaves an outbox to its own region, which needs no other to read it.
	otherRegionsWait = 4 * time.Second
	// claimFor keeps nodes from beginning on one outbox together. That would only send some deliveries twice.
	claimFor  = takeOverAfter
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
	last := &beat{At: id.Time(), From: map[string]link.ID{}}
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
	total := 0
	for webhook := range s.hooks.All() {
		copied, err := s.copyQueue(ctx, orphan{id, latest, far}, webhook)
		if err != nil {
			return err
		}
		total += copied
	}
	if total > 0 {
		s.cfg.Logger.Info("took over the webhook deliveries of a node that has stopped", "deliveries", total)
	}
	// If the entry comes back from a region that was away, the outbox is only read once more.
	return s.outboxes.PutUntil(ctx, map[string]*string{id.String(): nil}, s.cfg.Now().Add(time.Hour))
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

// orphan is an outbox that is being taken over.
type orphan struct {
	id link.ID
	*beat
	far bool
}

// rest returns the range that holds what is left of a queue.
func (s *Service) rest(o orphan, webhook string) Range {
	now := s.cfg.Now()
	latest := slices.MaxFunc([]time.Time{now, o.At}, time.Time.Compare)
	rest := Range{List: queueList(o.id, webhook), From: firstID(o.At), To: lastID(latest.Add(longestPause + clockSlack))}
	rest.Limit = adoptPage
	rest.Everywhere = o.far
	if from, ok := o.From[webhook]; ok {
		rest.From = from
	}
	if s.cfg.Alone {
		rest.To = link.MaxID() // an idle process has written no beats, so its clock may have been anywhere
	} else if oldest := firstID(now.Add(-KeptFor)); rest.From.Compare(oldest) < 0 {
		rest.From = oldest
	}
	return rest
}

func (s *Service) copyQueue(ctx context.Context, o orphan, webhook string) (copied int, _ error) {
	for {
		admission.Yield(ctx)
		rows, err := s.cfg.Store.WebhookRows(ctx, s.rest(o, webhook))
		if err != nil || len(rows) == 0 {
			return copied, err
		}
		var entries []entry
		for _, row := range rows {
			e := entry{webhook: webhook, wait: min(row.ID.Time().Sub(s.cfg.Now()), longestPause)}
			if decode(row.Value, &e.item) != nil {
				continue // its own process would have skipped it too
			}
			if o.far {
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
		// A beat in the outbox's name keeps other nodes off it, and lets them go on from here if this one ends.
		o.From[webhook] = rows[len(rows)-1].ID.Successor()
		o.Number++
		o.Left = false
		if err := s.storeBeat(ctx, o.id, o.beat); err != nil {
			return copied, err
		}
	}
}
