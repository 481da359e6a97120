package move

import (
	"context"
	"errors"

	"ringlet/client/wire"
)

// Target is a server that loads clicks.
type Target interface {
	LoadClicks(ctx context.Context, batches wire.ClickBatches) (*wire.ClicksLoaded, error)
}

// TargetFunc is a function as a [Target].
type TargetFunc func(context.Context, wire.ClickBatches) (*wire.ClicksLoaded, error)

// LoadClicks implements [Target].
func (f TargetFunc) LoadClicks(ctx context.Context, batches wire.ClickBatches) (*wire.ClicksLoaded, error) {
	return f(ctx, batches)
}

// Transfer is how far one file has come to one target. The zero value has not begun.
type Transfer struct {
	// Offset is how much of the file the target has, and Clicks how many clicks that is.
	Offset, Clicks int64
	// Earlier is how many of those it had before this transfer.
	Earlier int64
	// Damaged counts the batches that could not be read.
	Damaged int
	// complete is the size of the file when it was last sent to its end.
	complete int64
	begun    bool
}

// Send brings the target up to the end of the file. After an error, or once the file has grown, it can be called again.
func (t *Transfer) Send(ctx context.Context, file File, to Target) error {
	if !t.begun {
		if err := t.post(ctx, file, to, nil); err != nil {
			return err
		}
		t.begun = true
		t.Earlier = t.Clicks
	}
	for t.Unsent(file) > 0 {
		batches, err := file.read(t.Offset)
		if err != nil {
			return err
		}
		if len(batches) == 0 {
			t.complete = file.Size // the rest is part of a line
			break
		}
		if err := t.post(ctx, file, to, batches); err != nil {
			// The target may have been restored again, and so have less than it had.
			t.begun, t.Offset, t.complete = false, 0, 0
			return err
		}
	}
	return nil
}

// Unsent returns how many of the file's bytes the target is not known to have.
func (t *Transfer) Unsent(file File) int64 { return max(file.Size-max(t.Offset, t.complete), 0) }

func (t *Transfer) post(ctx context.Context, file File, to Target, batches []wire.ClickBatch) error {
	loaded, err := to.LoadClicks(ctx, wire.ClickBatches{Move: file.Move, Source: file.Source, After: t.Offset, Batches: batches})
	if err != nil {
		return err
	}
	if len(batches) > 0 && loaded.Sequence <= t.Offset {
		return errors.New("the server took the clicks, but does not say that it has them")
	}
	t.Offset, t.Clicks = loaded.Sequence, loaded.Clicks
	for _, batch := range batches {
		if batch.Data == nil {
			t.Damaged++
		}
	}
	return nil
}
