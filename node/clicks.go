package node

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/outbound/kafka"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/edges"
	"ringlet/internal/store/embedded"
)

// streamFlush is how long a stopping node waits for Kafka to take the last events.
const streamFlush = 5 * time.Second

func (n *Node) startCounting() (err error) {
	cfg := clicks.Config{
		Store: n.move, Spool: n.newSpool(), Places: n.front.places, Region: n.cfg.Region, Now: n.cfg.Now, Logger: n.cfg.Logger,
		CPU: n.cpu, DomainName: func(id link.DomainID) string { return n.domains.ByID(id).Name },
		Stream: clickStream{n}, Streams: clickStream{n}.wants,
	}
	if len(n.cfg.Kafka.Brokers) > 0 {
		if n.stream, err = kafka.New(n.cfg.Kafka, n.cfg.Logger); err != nil {
			return err
		}
		n.closeWithin(streamFlush, n.stream.Close, slog.LevelError, "stopping with click events that Kafka did not take")
	}
	n.counter = clicks.NewCounter(cfg)
	n.closers = append(n.closers, n.counter.Err) // called once Run has returned
	n.background(n.counter.Run)
	n.background(n.counter.DeliverSpool)
	return nil
}

func (n *Node) newReporter() *clicks.Reporter {
	return &clicks.Reporter{Store: n.store, Region: n.cfg.Region, Retention: n.cfg.StatsRetention, Now: n.cfg.Now}
}

// newSpool returns where clicks wait if the node stops while its store is down, or nil if there is no data folder.
func (n *Node) newSpool() *clicks.Spool {
	if n.cfg.DataDir == "" {
		return nil
	}
	spool := &clicks.Spool{Dir: filepath.Join(n.cfg.DataDir, "clicks"), StoreID: n.regionID()}
	if s, ok := n.store.(*embedded.Store); ok {
		spool.MakeRoom = s.MakeRoomForSpool
	}
	return spool
}

// regionID names this region of this store. Only the region that may have part of a batch of clicks can tell which part that is.
func (n *Node) regionID() string {
	var keyspace string
	if n.shared != nil {
		keyspace = n.cfg.Cassandra.Keyspace
	}
	region := n.store.Region()
	sum := sha256.Sum256(fmt.Appendf(nil, "clicks %q %d %x", keyspace, region.Number, region.ShuffleKey))
	return hex.EncodeToString(sum[:8])
}

// deploymentID names this store with all its regions, and stays the same through a move.
func (n *Node) deploymentID() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "deployment %x", n.store.Region().ShuffleKey))
	return hex.EncodeToString(sum[:8])
}

func (n *Node) clicksOfEdges() edges.ClicksConfig {
	stream := clickStream{n}
	cfg := edges.ClicksConfig{Store: n.store, Move: n.move, Stream: n.counter.Forward, Streams: stream.wantsAny, StreamBehind: stream.behind}
	if n.shared != nil {
		cfg.Order = n.shared
	}
	if n.stream == nil {
		cfg.StreamsOnly = n.webhooks.ClickSubscribers
	}
	return cfg
}

// clickStream passes each click to Kafka, if there is one, and to the webhooks of its workspace.
type clickStream struct{ n *Node }

func (s clickStream) Send(event *clicks.Event) {
	if s.n.stream != nil {
		s.n.stream.Send(event)
	}
	s.n.webhooks.Send(event)
}

func (s clickStream) wants(workspace string) bool {
	return s.n.stream != nil || s.n.webhooks.Wants(workspace, wire.EventClicksCounted)
}

func (s clickStream) wantsAny() bool {
	return s.n.stream != nil || len(s.n.webhooks.ClickSubscribers()) > 0
}

func (s clickStream) behind() bool {
	return s.n.stream != nil && s.n.stream.Behind() || s.n.webhooks.ClicksBehind()
}
