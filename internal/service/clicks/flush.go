package clicks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
)

// logDroppedEvery is the number of failed attempts between two lines about dropped clicks.
const logDroppedEvery = 20

// sealedBatch is a batch on its way to the store.
type sealedBatch struct {
	batch *Batch
	// since is when its first click was counted.
	since time.Time
	// err is why the store did not take it.
	err error
}

// flush offers a batch until it is stored or retrying ends. Each write runs under ctx.
func (c *Counter) flush(ctx, retrying context.Context, s sealedBatch) sealedBatch {
	defer c.logDropped()
	failures := 0
	// s.err keeps the store's own error.
	_ = retry.Policy{First: retryAfter}.Do(retrying, func() error {
		s.batch.Late = time.Since(s.since) > LateAfter
		s.err = c.offer(ctx, s.batch)
		if s.err == nil {
			return nil
		}
		failures++
		if failures == 1 {
			c.cfg.Logger.Warn("cannot store clicks; keeping them and trying again", "err", s.err)
		}
		if failures%logDroppedEvery == 0 {
			c.logDropped()
		}
		return s.err
	})
	if s.err != nil {
		return s
	}
	c.droppedAtLastFlush.Store(c.dropped.Load())
	return sealedBatch{}
}

// offer gives a batch to the store once, and counts the visits that the store took.
func (c *Counter) offer(ctx context.Context, batch *Batch) error {
	waiting, _ := unstored(batch)
	err := c.cfg.Store.AddClicks(ctx, batch)
	if err != nil {
		c.failures.Add(1)
		left, _ := unstored(batch)
		waiting -= left
	}
	c.counted.Add(waiting)
	return err
}

func (c *Counter) logDropped() {
	dropped := c.dropped.Load()
	logged := c.droppedLogged.Swap(dropped)
	if dropped > logged {
		c.cfg.Logger.Error("clicks were left uncounted, because too many were waiting for the store", "clicks", dropped-logged)
	}
}

// spool saves batches that the store refused. Its error says what is lost.
func (c *Counter) spool(batches []*Batch, refusal error) error {
	ofLinks, ofGroups := unstored(batches...)
	if ofLinks+ofGroups == 0 {
		return nil // the store failed only after it had them all
	}
	var file string
	err := errors.New("there is no data folder")
	if c.cfg.Spool != nil {
		file, err = c.cfg.Spool.save(batches)
	}
	if err == nil {
		c.cfg.Logger.Warn("the store did not take the last clicks; they are kept on disk for the next start",
			"clicks", ofLinks, "file", file, "err", refusal)
		return nil
	}
	c.dropped.Add(ofLinks)
	lost := fmt.Sprintf("%d clicks were lost", ofLinks)
	if ofLinks == 0 {
		lost = fmt.Sprintf("%d clicks were lost to the statistics of tags and workspaces", ofGroups)
	}
	return fmt.Errorf("%s: the store did not take them (%w), and they cannot be kept on disk (%w); "+
		"give --data-dir a folder that can be written", lost, refusal, err)
}

// unstored returns the visits to links, and to tags and workspaces, that the store is not known to have.
func unstored(batches ...*Batch) (ofLinks, ofGroups uint64) {
	for _, batch := range batches {
		for i := range batch.Entries {
			e := &batch.Entries[i]
			switch {
			case e.Stored:
			case e.Subject[0] == kindLink:
				ofLinks += uint64(e.Count.People + e.Count.Bots)
			default:
				ofGroups += uint64(e.Count.People + e.Count.Bots)
			}
		}
	}
	return ofLinks, ofGroups
}

// spoolPollEvery is how soon a node finds a file that another has left in a folder that they share.
const spoolPollEvery = 30 * time.Second

// DeliverSpool stores the clicks that wait in the spool, and any that come later, until ctx ends.
func (c *Counter) DeliverSpool(ctx context.Context) {
	if c.cfg.Spool == nil {
		return
	}
	// A file that cannot be removed, as in a read-only folder, is delivered once in each run.
	seen := map[string]bool{}
	own, others, err := c.cfg.Spool.files()
	if err != nil {
		c.cfg.Logger.Warn("cannot look for clicks that were kept on disk", "err", err)
	}
	if len(others) > 0 {
		c.cfg.Logger.Info("clicks on disk wait for a node of another store, keyspace or region", "files", others)
	}
	for {
		for _, path := range own {
			if !seen[path] && ctx.Err() == nil {
				seen[path] = true
				c.deliver(ctx, path)
			}
		}
		if !wait.For(ctx, spoolPollEvery) {
			return
		}
		own, _, _ = c.cfg.Spool.files() // only the first look is logged
	}
}

// SpoolWaits reports whether the spool has clicks for this store.
func (c *Counter) SpoolWaits() bool {
	if c.cfg.Spool == nil {
		return false
	}
	own, _, _ := c.cfg.Spool.files() // what cannot be listed is not delivered either
	return len(own) > 0
}

// deliver removes a file only when the store has all of it. If the node ends
// sooner, the next one offers it all again, and the store knows the repeats.
func (c *Counter) deliver(ctx context.Context, path string) {
	log := c.cfg.Logger.With("file", path)
	var batches []*Batch
	content, err := os.ReadFile(path)
	if err == nil {
		batches, err = decodeSpool(content)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return // another node has delivered it
	case errors.Is(err, errDamaged):
		c.damagedFiles.Add(1)
		err = errors.Join(err, os.Rename(path, path+DamagedSuffix))
		log.Error("a file of clicks is damaged and cannot be counted; setting it aside", "err", err)
		return
	case err != nil:
		log.Error("cannot read a file of clicks; leaving it for the next start", "err", err)
		return
	}
	visits, _ := unstored(batches...)
	for _, batch := range batches {
		batch.spooled = true
		// With since unset, the batch is marked as late.
		if c.flush(ctx, ctx, sealedBatch{batch: batch}).err != nil {
			return
		}
	}
	log.Info("stored the clicks that were kept on disk", "clicks", visits)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("cannot remove a file of clicks that are stored; they will not count twice", "err", err)
	}
}
