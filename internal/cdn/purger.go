package cdn

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/wait"
)

const (
	workers     = 8
	callTimeout = 5 * time.Second
	// maxPending bounds the memory that a CDN's outage can take, to about 20 MB.
	maxPending = 200_000
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
	// giveUpAfter is how long one purge is retried.
	giveUpAfter = 24 * time.Hour
	// flushFor is how long a stopping node goes on purging.
	flushFor = 3 * time.Second
	tick     = 20 * time.Millisecond
)

// Purger makes purge calls in the background, and retries them.
type Purger struct {
	call     Purge
	shortURL func(link.Key) string
	logger   *slog.Logger
	client   *http.Client

	mu    sync.Mutex
	queue schedule
	wake  chan struct{}

	// pending counts what is queued or in flight.
	pending                   atomic.Int64
	purged, failures, dropped atomic.Uint64
	// lastLogged is when a failure was last logged, in tens of Unix seconds.
	lastLogged atomic.Int64
}

// NewPurger returns a purger for a call that has passed [Purge.Check].
func NewPurger(call Purge, shortURL func(link.Key) string, logger *slog.Logger) *Purger {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = workers
	return &Purger{call: call, shortURL: shortURL, logger: logger, wake: make(chan struct{}, 1), client: &http.Client{
		Transport: transport, Timeout: callTimeout,
		// A redirect would carry the CDN's token elsewhere, or be a short link's own answer.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Purge schedules a purge after a delay, and returns at once.
func (p *Purger) Purge(key link.Key, delay time.Duration) {
	if p.pending.Add(1) > maxPending {
		p.drop()
		return
	}
	now := time.Now()
	p.push(task{key: key, due: now.Add(delay), since: now})
}

// AwaitRoom returns once the queue is at most a quarter full, so that a mass edit goes
// at the CDN's pace and loses no purge. It fails if that takes long.
func (p *Purger) AwaitRoom(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	for p.pending.Load() > maxPending/4 {
		if !wait.For(ctx, firstRetry) {
			return link.Errorf(link.ErrUnavailable, "the CDN is behind with its purges, so no more links were changed; try again later")
		}
	}
	return nil
}

func (p *Purger) drop() {
	p.pending.Add(-1)
	p.dropped.Add(1)
}

func (p *Purger) push(t task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	heap.Push(&p.queue, t)
	wait.Offer(p.wake)
}

// next takes a task that is due, or says how long until one may be.
func (p *Purger) next() (t task, wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 {
		return t, time.Hour
	}
	if wait = time.Until(p.queue[0].due); wait > 0 {
		return t, wait
	}
	return heap.Pop(&p.queue).(task), 0
}

// Run purges until stop ends, and then for a moment longer if work is left.
func (p *Purger) Run(stop context.Context) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { p.dispatch(ctx, &running) })
	<-stop.Done()
	for deadline := time.Now().Add(flushFor); p.pending.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(tick)
	}
	cancel()
	running.Wait()
	p.client.CloseIdleConnections()
	if left := p.pending.Load(); left > 0 {
		p.logger.Warn("stopping with CDN purges undone; those links may stay as they were until their CDN TTL ends", "links", left)
	}
}

func (p *Purger) dispatch(ctx context.Context, running *sync.WaitGroup) {
	for slots := make(chan struct{}, workers); ctx.Err() == nil; {
		t, wait := p.next()
		if wait == 0 {
			slots <- struct{}{}
			running.Go(func() {
				p.attempt(ctx, t)
				<-slots
			})
			continue
		}
		select {
		case <-time.After(wait):
		case <-p.wake:
		case <-ctx.Done():
		}
	}
}

func (p *Purger) attempt(ctx context.Context, t task) {
	err := p.send(ctx, t.key)
	if err == nil {
		p.purged.Add(1)
		p.pending.Add(-1)
		return
	}
	p.failures.Add(1)
	if now := time.Now().Unix() / 10; p.lastLogged.Swap(now) != now && ctx.Err() == nil {
		p.logger.Warn("a CDN purge failed, and will be retried", "code", t.key.Code, "err", err)
	}
	age := time.Since(t.since)
	if age > giveUpAfter {
		p.drop()
		return
	}
	t.due = time.Now().Add(min(max(age/2, firstRetry), lastRetry))
	p.push(t)
}

func (p *Purger) send(ctx context.Context, key link.Key) error {
	req, err := p.call.request(ctx, p.shortURL(key), key)
	if err != nil {
		return err
	}
	res, err := p.client.Do(req)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err // without the URL, which may hold a token
	} else if err != nil {
		return err
	}
	defer res.Body.Close()
	_, _ = io.CopyN(io.Discard, res.Body, 64<<10) // so that the connection is kept
	if res.StatusCode/100 != 2 {
		return fmt.Errorf("the CDN answered %s", res.Status)
	}
	return nil
}

// Stats counts purges.
type Stats struct {
	Purged, Failures, Dropped uint64
	Pending                   int64
}

// Stats returns the current figures.
func (p *Purger) Stats() Stats {
	return Stats{p.purged.Load(), p.failures.Load(), p.dropped.Load(), p.pending.Load()}
}

type task struct {
	key        link.Key
	due, since time.Time
}

// schedule is a heap of tasks, the first due on top.
type schedule []task

func (s schedule) Len() int           { return len(s) }
func (s schedule) Less(i, j int) bool { return s[i].due.Before(s[j].due) }
func (s schedule) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s *schedule) Push(t any)        { *s = append(*s, t.(task)) }

func (s *schedule) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
