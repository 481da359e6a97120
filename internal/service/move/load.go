package move

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
)

const (
	// These bound one request.
	maxBatches     = 100
	maxEntries     = 10_000
	maxDetailBytes = 16 << 20

	// progressKept outlasts any disk with the files.
	progressKept = 20 * 365 * 24 * time.Hour

	notRestored = `this server was not restored from a backup that the old one made after "ringlet move start" had finished`
)

var sourceName = regexp.MustCompile(`^[0-9a-f]{16}$`)

// progress is how far a source is loaded. All regions share it, and change it by conditional writes.
//
// A store recognises a repeated batch only within a region, and only if its source's batches come in order. So a node
// first claims the batches for its region, then stores them, and then records them as done.
type progress struct {
	// Done is the last batch that is stored, and Clicks the sum up to it.
	Done   int64 `json:"done"`
	Clicks int64 `json:"clicks"`
	// The batches after Done and up to Claimed may be stored in part, in Region and under the source As.
	Claimed int64  `json:"claimed"`
	Region  string `json:"region"`
	As      int64  `json:"as"`
}

// Load stores batches that the old server of a move has kept, but for those that it has stored before.
func (s *Service) Load(ctx context.Context, caller *access.Principal, in wire.ClickBatches) (*wire.ClicksLoaded, error) {
	if !caller.Has(access.LoadClicks) {
		if err := caller.Require(access.Operator); err != nil {
			return nil, err
		}
	}
	return s.loadUnlessReadOnly(ctx, in)
}

func (s *Service) loadUnlessReadOnly(ctx context.Context, in wire.ClickBatches) (*wire.ClicksLoaded, error) {
	if current := s.current(); current != nil && current.Move == in.Move {
		return nil, link.Errorf(link.ErrConflict, "this is the old server, which kept these clicks; name the new one, or cancel the move")
	}
	end, err := s.BeginWrite(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	return s.load(ctx, in)
}

// loaderBefore returns a target for a node that is settling: it takes clicks until the move has its mark.
func (s *Service) loaderBefore(move string) Target {
	return TargetFunc(func(ctx context.Context, in wire.ClickBatches) (*wire.ClicksLoaded, error) {
		if s.isMarked(move) {
			return nil, errSuperseded
		}
		return s.load(ctx, in)
	})
}

func (s *Service) load(ctx context.Context, in wire.ClickBatches) (*wire.ClicksLoaded, error) {
	if !sourceName.MatchString(in.Source) {
		return nil, link.Invalidf("source: must be 16 hexadecimal digits")
	}
	if !s.knows(in.Move) {
		return nil, link.Errorf(link.ErrConflict, notRestored)
	}
	batches, err := unpack(ctx, in)
	if err != nil {
		return nil, err
	}
	p, err := s.updateProgress(ctx, in, func(p *progress) error { return s.claim(p, in, batches) })
	if err != nil {
		return nil, err
	}
	for _, batch := range after(batches, p.Done) {
		batch.Source = p.As
		if len(batch.Entries) == 0 {
			continue
		}
		if err := s.cfg.Store.AddClicks(ctx, &batch.Batch); err != nil {
			return nil, err
		}
	}
	if len(after(batches, p.Done)) > 0 {
		p, err = s.updateProgress(ctx, in, func(p *progress) error {
			for _, batch := range after(batches, p.Done) {
				p.Done = batch.Sequence
				p.Clicks += batch.visits
			}
			return nil
		})
	}
	return &wire.ClicksLoaded{Source: in.Source, Sequence: p.Done, Clicks: p.Clicks}, err
}

func (s *Service) claim(p *progress, in wire.ClickBatches, batches []*unpacked) error {
	fresh := after(batches, p.Done)
	unfinished := p.Claimed > p.Done
	switch {
	case in.After > p.Done:
		return link.Errorf(link.ErrConflict, "after: this source is loaded only up to %d; send the batches from there on", p.Done)
	case len(fresh) == 0:
		return nil
	case unfinished && p.Region != s.cfg.Region:
		return link.Errorf(link.ErrConflict, "the region %s has begun to load these clicks, and alone knows which; send them there", p.Region)
	case !unfinished:
		// Each run has a source of its own in the store, since only one clock can keep a source's batches in order.
		p.Region = s.cfg.Region
		p.As = int64(xxhash.Sum64(fmt.Appendf(nil, "%s %s %d", in.Move, in.Source, s.process)))
	}
	p.Claimed = max(p.Claimed, fresh[len(fresh)-1].Sequence)
	return nil
}

// updateProgress applies a change to a source's progress, starting over if another node came first. It returns the result.
func (s *Service) updateProgress(ctx context.Context, in wire.ClickBatches, change func(*progress) error) (progress, error) {
	row := jobs.Row{List: "loaded " + in.Move, Name: in.Source}
	for {
		var old progress
		stored, err := s.cfg.Store.JobRow(ctx, row.List, row.Name)
		if err == nil && stored != nil {
			err = json.Unmarshal(stored, &old)
		}
		if err != nil {
			return old, err
		}
		next := old
		if err := change(&next); err != nil || next == old {
			return next, err
		}
		row.Value, _ = json.Marshal(next) // plain data
		err = s.cfg.Store.SwapJobRow(ctx, stored, row, s.cfg.Now().Add(progressKept))
		if !errors.Is(err, link.ErrConflict) {
			return next, err
		}
	}
}

// unpacked is a batch, and its visits before a store has marked any as stored.
type unpacked struct {
	clicks.Batch
	visits int64
}

// after returns the batches beyond a sequence.
func after(batches []*unpacked, sequence int64) []*unpacked {
	first := slices.IndexFunc(batches, func(b *unpacked) bool { return b.Sequence > sequence })
	if first < 0 {
		return nil
	}
	return batches[first:]
}

// unpack checks all of a request, so that nothing of a bad one is stored.
func unpack(ctx context.Context, in wire.ClickBatches) (batches []*unpacked, err error) {
	tooLarge := link.Errorf(link.ErrTooLarge, "batches: the limit is 100 batches, with 10,000 entries and 16 MiB in all; send fewer")
	if len(in.Batches) > maxBatches {
		return nil, tooLarge
	}
	previous := max(in.After, 0)
	var entries, detailBytes int
	for i, sent := range in.Batches {
		admission.Yield(ctx)
		if sent.Sequence <= previous {
			return nil, link.Invalidf("batches[%d].sequence: must be above %d", i, previous)
		}
		previous = sent.Sequence
		// A late batch has its links read, which also finds the tags that they were clicked under.
		batch := &unpacked{Batch: clicks.Batch{Sequence: sent.Sequence, Late: true}}
		if len(sent.Data) > 0 {
			if batch.Entries, err = clicks.Unpack(sent.Data); err != nil {
				return nil, link.Invalidf("batches[%d].data: cannot be read: %v", i, err)
			}
		}
		batch.visits = batch.Visits()
		entries += len(batch.Entries)
		for _, e := range batch.Entries {
			detailBytes += len(e.Detail)
		}
		if entries > maxEntries || detailBytes > maxDetailBytes {
			return nil, tooLarge
		}
		batches = append(batches, batch)
	}
	return batches, nil
}
