package node

import (
	"context"
	"log/slog"
	"time"

	"ringlet/client"
	"ringlet/internal/service/move"
	"ringlet/internal/store/embedded"
)

// lastSend is how long a stopping node tries to send a move's last clicks to the new server.
const lastSend = 5 * time.Second

// openMove comes before the counter starts, so that it closes after the last flush.
func (n *Node) openMove(ctx context.Context) (err error) {
	cfg := move.Config{
		Store: n.store, Node: moveRole{n}, Audit: n.audit, Connect: n.connectToNewServer,
		Name: n.name(), Region: n.cfg.Region, DataDir: n.cfg.DataDir, Now: n.cfg.Now, Logger: n.cfg.Logger,
	}
	if folder, ok := n.store.(*embedded.Store); ok {
		cfg.Alone = true
		cfg.MakeRoom = folder.MakeRoomForSpool
	} else {
		cfg.OutOfTouch = n.shared.OutOfTouch
	}
	if n.move, err = move.Open(ctx, cfg); err != nil {
		return err
	}
	n.closeWithin(lastSend, n.move.Close, slog.LevelWarn, "stopping with clicks on disk that the new server of the move may lack")
	return nil
}

func (n *Node) connectToNewServer(url, key string) (move.Target, func(), error) {
	c, err := client.New(url, key, client.WithUserAgent("ringlet/"+n.cfg.Version), client.WithNames("--to", "the timeout"))
	if err != nil {
		return nil, nil, err
	}
	return c, c.Close, nil
}

// moveRole implements [move.Node] with parts that are opened later.
type moveRole struct{ n *Node }

func (r moveRole) Flush(ctx context.Context) error       { return r.n.flush(ctx) }
func (r moveRole) FlushClicks(ctx context.Context) error { return r.n.counter.Flush(ctx) }
func (r moveRole) SpoolWaits() bool                      { return r.n.counter.SpoolWaits() }
func (r moveRole) WebhookDeliveries() int                { return r.n.webhooks.Stats().Deliveries }
func (r moveRole) Republish()                            { r.n.cluster.Republish() }

func (r moveRole) Census(ctx context.Context) []move.Census { return r.n.cluster.Census(ctx) }

func (r moveRole) RunningJobs(ctx context.Context) ([]string, error) {
	return r.n.jobs.RunningAnywhere(ctx)
}

func (n *Node) collectMove(out scrape) {
	report := n.move.Report()
	gauge(out, "ringlet_read_only", "Whether writes are refused for a move.", oneIf(n.move.ReadOnly()))
	gauge(out, "ringlet_move_kept_bytes", "Size of the clicks that are kept on disk for the new server.", report.KeptBytes)
	gauge(out, "ringlet_move_unsent_bytes", "The part of that which the new server is not known to have.", report.UnsentBytes)
}
