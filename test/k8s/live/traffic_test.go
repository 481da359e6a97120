package live

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"ringlet/test/rig"
)

// traffic is a steady 100 requests a second at most, none of which may fail.
type traffic struct {
	cancel  context.CancelFunc
	senders sync.WaitGroup

	mu       sync.Mutex
	sent     int
	failures []error
}

// startTraffic visits links over kept and over fresh connections, and makes new ones.
func startTraffic(t *testing.T, kept *rig.Client, links []rig.Link) *traffic {
	ctx, cancel := context.WithCancel(t.Context())
	tr := &traffic{cancel: cancel}
	t.Cleanup(tr.senders.Wait)
	fresh := rig.NewClient(kept.URL, "").With("Connection", "close")
	for _, c := range []*rig.Client{kept, fresh} {
		tr.every(ctx, 25*time.Millisecond, func(i int) error {
			link := links[i%len(links)]
			return c.Redirects(link.Code, link.LongURL)
		})
	}
	tr.every(ctx, 100*time.Millisecond, func(i int) error {
		link, err := kept.Create(rig.Fields{"longUrl": fmt.Sprint("https://example.test/new/", i), "reuse": false})
		if err != nil {
			return err
		}
		return fresh.Redirects(link.Code, link.LongURL)
	})
	return tr
}

func (tr *traffic) every(ctx context.Context, pause time.Duration, send func(i int) error) {
	tr.senders.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			err := send(i)
			tr.mu.Lock()
			tr.sent++
			if err != nil {
				tr.failures = append(tr.failures, fmt.Errorf("%s: %w", time.Now().Format(time.StampMilli), err))
			}
			tr.mu.Unlock()
			time.Sleep(pause)
		}
	})
}

func (tr *traffic) stop() (sent int, failures []error) {
	tr.cancel()
	tr.senders.Wait()
	return tr.sent, tr.failures
}
