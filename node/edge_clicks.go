package node

import (
	"fmt"
	"log/slog"
	"time"

	"ringlet/internal/edge/outbox"
	"ringlet/internal/service/clicks"
)

// lastDelivery is how long a stopping edge tries to deliver its clicks. The rest stay on disk.
const lastDelivery = 3 * time.Second

// startCounting starts its parts in the reverse of the order in which they stop: the last clicks are counted, saved and sent.
func (e *Edge) startCounting() (err error) {
	e.outbox, err = outbox.Open(outbox.Config{DataDir: e.cfg.DataDir, MaxBytes: e.cfg.ClicksDisk, Origins: e.origins, Logger: e.cfg.Logger})
	if err != nil {
		return fmt.Errorf("--data-dir %s: %w", e.cfg.DataDir, err)
	}
	e.closers = append(e.closers, e.outbox.Close)
	e.background(e.outbox.Run)
	e.closeWithin(lastDelivery, e.outbox.Drain, slog.LevelWarn, "stopping with clicks on disk, which the next start delivers")
	e.background(e.outbox.SaveEvents)
	e.counter = clicks.NewCounter(clicks.Config{
		Store: e.outbox, Stream: e.outbox, Streams: e.outbox.Streams, DomainName: e.store.DomainName,
		Places: e.front.places, Now: e.cfg.Now, Logger: e.cfg.Logger, CPU: e.cpu,
	})
	e.closers = append(e.closers, e.lostClicks) // called once Run has returned
	e.background(e.counter.Run)
	return nil
}

// lostClicks replaces the counter's error, whose advice is for a node.
func (e *Edge) lostClicks() error {
	if e.counter.Err() == nil {
		return nil
	}
	const advice = "raise --clicks-disk, or give --data-dir a folder that has room"
	return fmt.Errorf("%d clicks were lost, because they could not be kept on disk; %s", e.counter.Stats().Dropped, advice)
}

func (e *Edge) collectOutbox(out scrape) {
	box := e.outbox.Stats()
	counted := e.counter.Stats()
	collectClicks(out, clicks.Stats{
		Stored: box.Stored, Dropped: counted.Dropped, FlushFailures: counted.FlushFailures, DamagedFiles: box.DamagedFiles,
	}, 0)
	gauge(out, "ringlet_edge_outbox_bytes", "Room that clicks and their events take on the edge's disk.", box.Bytes)
	gauge(out, "ringlet_edge_outbox_limit_bytes", "Its bound.", e.cfg.ClicksDisk)
	gauge(out, "ringlet_edge_clicks_waiting", "Visits on disk that no origin is known to have.", box.Waiting)
	gauge(out, "ringlet_edge_clicks_oldest_seconds", "How long the first of them has waited.", box.Oldest.Seconds())
	counter(out, "ringlet_edge_delivery_failures_total", "Deliveries of clicks or events that failed, and are retried.", box.Failures)
	gauge(out, "ringlet_edge_events_waiting", "Click events on disk for an origin that streams.", box.EventsWaiting)
	counter(out, "ringlet_edge_events_sent_total", "Click events that an origin took.", box.EventsSent)
	counter(out, "ringlet_edge_events_dropped_total", "Click events given up for want of room.", box.EventsDropped)
}
