package node

import (
	"context"
	"time"

	"ringlet/internal/clicks"
	"ringlet/internal/kafka"
	"ringlet/internal/link"
)

// streamFlush is how long a stopping node waits for Kafka to take the last events.
const streamFlush = 5 * time.Second

func (n *Node) startCounting() (err error) {
	cfg := clicks.Config{
		Store: n.store, Places: n.cfg.places, Region: n.cfg.Region, Now: n.cfg.Now, Logger: n.cfg.Logger,
		DomainName: func(id link.DomainID) string { return n.domains.ByID(id).Name },
	}
	if len(n.cfg.Kafka.Brokers) > 0 {
		if n.stream, err = kafka.New(n.cfg.Kafka, n.cfg.Logger); err != nil {
			return err
		}
		cfg.Stream = n.stream
		n.closers = append(n.closers, func() error {
			ctx, cancel := context.WithTimeout(context.Background(), streamFlush)
			defer cancel()
			if err := n.stream.Close(ctx); err != nil {
				n.cfg.Logger.Error("stopping with click events that Kafka did not take", "err", err)
			}
			return nil
		})
	}
	n.counter = clicks.NewCounter(cfg)
	n.background(n.counter.Run)
	return nil
}
