package node

import (
	"context"

	"ringlet/internal/service/clicks"
)

type unfinishedOutbox struct{}

func (unfinishedOutbox) AddClicks(context.Context, *clicks.Batch) error { return nil }

func (e *Edge) startCounting() error {
	e.counter = clicks.NewCounter(clicks.Config{
		Store: unfinishedOutbox{}, Places: e.front.places, Now: e.cfg.Now, Logger: e.cfg.Logger, CPU: e.cpu,
	})
	e.closers = append(e.closers, e.counter.Err) // called once Run has returned
	e.background(e.counter.Run)
	return nil
}
