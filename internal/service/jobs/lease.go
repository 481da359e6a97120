package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

// A lease has no end by any clock. Its holder writes the job every few seconds, and another node
// takes over once it has seen the job unchanged for long enough. The holder stops before that.
const (
	renewEvery    = 2 * time.Second
	stopAfter     = 8 * time.Second
	takeOverAfter = 10 * time.Second
	// otherRegionsWait leaves a job to its own region where that can take it, since an import knows its links exactly only there.
	otherRegionsWait = 20 * time.Second
	lookEvery        = time.Second
	// absentFor is how long a job may be listed as open before it is stored.
	absentFor = time.Minute
)

// sighting is since when this node has seen a job at a revision.
type sighting struct {
	revision int64
	since    time.Time
}

// Run works on this node's jobs, and takes over those that have lost their node, until ctx ends. It then hands its own on.
func (s *Service) Run(ctx context.Context) {
	var runs sync.WaitGroup
	defer runs.Wait()
	begin := func(j *job) {
		if run := s.addRun(j); run != nil {
			runs.Go(func() { run.hold(ctx) })
		}
	}
	seen := map[string]sighting{}
	orphans := make(chan *job)
	// Looking may wait for the store, which must not hold up a new job.
	runs.Go(func() {
		for ticks := time.Tick(lookEvery); ctx.Err() == nil; {
			s.look(ctx, seen, orphans)
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	})
	for {
		select {
		case j := <-s.started:
			begin(j)
		case j := <-orphans:
			begin(j)
		case <-ctx.Done():
			return
		}
	}
}

// look takes the lease of each open job that has lost its holder. What fails is left to the next look.
func (s *Service) look(ctx context.Context, seen map[string]sighting, orphans chan<- *job) {
	open := s.open.All()
	maps.DeleteFunc(seen, func(id string, _ sighting) bool { return open[id] == nil })
	for id := range open {
		if s.runOf(id) != nil {
			continue
		}
		j, err := s.load(ctx, id)
		switch {
		case errors.Is(err, link.ErrNotFound):
			if unchangedFor(seen, id, 0) > absentFor {
				s.forget(ctx, id)
			}
		case err != nil:
			return
		case !j.running():
			// Its own node is most likely about to.
			if unchangedFor(seen, id, j.Revision) >= s.patience(j) {
				s.finish(ctx, j)
			}
		case s.workers[j.Kind] != nil && unchangedFor(seen, id, j.Revision) >= s.patience(j):
			s.takeOver(ctx, j, orphans)
		}
	}
}

func unchangedFor(seen map[string]sighting, id string, revision int64) time.Duration {
	if last, ok := seen[id]; !ok || last.revision != revision {
		seen[id] = sighting{revision, time.Now()}
	}
	return time.Since(seen[id].since)
}

// patience is how long a job must be unchanged before this node takes it over.
func (s *Service) patience(j *job) (total time.Duration) {
	if s.cfg.Alone && !s.heldHere(j) {
		return 0
	}
	if j.Holder != "" {
		total += takeOverAfter
	}
	if j.Region != s.cfg.Region {
		total += otherRegionsWait
	}
	return total
}

func (s *Service) takeOver(ctx context.Context, j *job, orphans chan<- *job) {
	j.Holder = s.newHolder()
	j.Region = s.cfg.Region
	if s.store(ctx, j) != nil {
		return
	}
	s.cfg.Logger.Info("taking over a job", "job", j.ID, "kind", j.Kind, "workspace", j.Workspace)
	select {
	case orphans <- j:
	case <-ctx.Done():
	}
}

// newHolder names a run in this process.
func (s *Service) newHolder() string { return s.process + rand.Text() }

func (s *Service) heldHere(j *job) bool { return strings.HasPrefix(j.Holder, s.process) }

// finish tells of a job's end. Until that has worked the job counts as open, so that a later look tries again.
func (s *Service) finish(ctx context.Context, j *job) {
	if s.cfg.Finished != nil && !j.Refused && j.CreatedBy != nil {
		shown := s.show(j.Starter.Principal(j.id), j)
		shown.Error = j.plainError()
		if s.cfg.Finished(ctx, shown) != nil {
			return
		}
	}
	s.forget(ctx, j.ID)
}

// forget takes a job off the open ones. If it comes back from a region that was away, it is only looked at once more.
func (s *Service) forget(ctx context.Context, id string) {
	_ = s.open.PutUntil(ctx, map[string]*string{id: nil}, s.cfg.Now().Add(time.Hour)) // the next look tries again
}

// addRun returns a run of a job, or nil if this node has one.
func (s *Service) addRun(j *job) *Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runs[j.ID] != nil {
		return nil
	}
	s.runs[j.ID] = s.newRun(j)
	return s.runs[j.ID]
}

func (s *Service) runOf(id string) *Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[id]
}

var errLeaseLost = errors.New("another node has taken the job over")

// hold does the job for as long as it can renew the lease.
func (r *Run) hold(node context.Context) {
	s := r.service
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.runs, r.id)
	}()
	ctx, stop := context.WithCancel(node)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		select {
		case <-r.lapse.C:
			stop()
		case <-ctx.Done():
		}
	})
	renewing.Go(func() {
		defer stop()
		for wait.For(ctx, renewEvery) {
			if errors.Is(r.update(ctx, func(*job) {}), errLeaseLost) {
				return
			}
		}
	})
	ended := r.work(ctx)
	stop()
	renewing.Wait()

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewEvery)
	defer cancel()
	if ended {
		s.finish(last, r.job.Load())
		return
	}
	_ = r.update(last, func(j *job) { j.Holder = "" }) // else the lease lapses
}

// update changes the job while this run has its lease, and thereby renews that.
func (r *Run) update(ctx context.Context, change func(*job)) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	began := time.Now()
	next, err := r.service.update(ctx, r.job.Load(), func(j *job) error {
		if j.Holder != r.holder {
			return errLeaseLost
		}
		change(j)
		return nil
	})
	if errors.Is(err, link.ErrNotFound) {
		return errLeaseLost
	}
	if err != nil {
		return err
	}
	r.job.Store(next)
	r.lapse.Reset(stopAfter - time.Since(began))
	return nil
}
