package outbox

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/edge/origins"
	"ringlet/internal/service/edges/protocol"
)

// region is what is on its way to one region.
type region struct {
	// pinned are the files that it may have a part of, the oldest first.
	pinned []file
	// next is the pin of its next batch. Each run has a source of its own, so this need not outlast one.
	next pin
	// busy is set during a delivery, since several origins may lead to it.
	busy bool
	// failedAt is when a delivery last failed, unless one has succeeded since.
	failedAt time.Time
}

// stuck reports whether another region had better take the next batch.
func (r *region) stuck() bool {
	return !r.failedAt.IsZero() && (len(r.pinned) > 0 || time.Since(r.failedAt) < retryAfter)
}

// region needs the lock.
func (o *Outbox) region(id string) *region {
	if o.regions[id] == nil {
		o.regions[id] = &region{next: pin{region: id, source: rand.Int64(), sequence: 1}}
	}
	return o.regions[id]
}

// regionOf returns nil for an origin that must get no counts now. The caller holds the lock.
func (o *Outbox) regionOf(state origins.State) *region {
	if !state.Answers || !o.identify() || state.DeploymentID != o.deployment || !hexID.MatchString(state.RegionID) {
		return nil
	}
	return o.region(state.RegionID)
}

// countsFor returns the files that an origin is to be offered next, if any, and its region. The caller holds the lock.
func (o *Outbox) countsFor(origin *origins.Origin) (*region, []file) {
	r := o.regionOf(origin.State())
	switch {
	case r == nil:
		return nil, nil
	case len(r.pinned) > 0:
		return r, slices.DeleteFunc(slices.Clone(r.pinned), func(f file) bool { return f.pin != r.pinned[0].pin })
	case origin == o.bestForCounts():
		return r, slices.Clone(o.counts[:min(len(o.counts), callFiles)])
	}
	return r, nil
}

// bestForCounts returns who gets the next new batch, or nil. It passes over a region that is stuck with one. The caller holds the lock.
func (o *Outbox) bestForCounts() *origins.Origin {
	for _, origin := range o.cfg.Origins.Answering() {
		state := origin.State()
		if r := o.regionOf(state); r != nil && !state.ReadOnly && !r.stuck() {
			return origin
		}
	}
	return nil
}

// deliverCounts offers an origin one batch, and reports whether there was one.
func (o *Outbox) deliverCounts(ctx context.Context, origin *origins.Origin) (found bool, err error) {
	r, b, err := o.takeBatch(origin)
	if r == nil {
		return false, nil
	}
	if err == nil && len(b.files) > 0 {
		err = o.offer(ctx, origin, r, b)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	r.busy = false
	r.failedAt = time.Time{}
	if err != nil {
		r.failedAt = time.Now()
	}
	return true, err
}

// batch is some files that have the same pin.
type batch struct {
	files []file
	packs [][]byte
	// repeat says that it may have been offered before.
	repeat bool
}

// takeBatch returns a pinned batch and its region, which is then busy. The region is nil if there is nothing to do.
func (o *Outbox) takeBatch(origin *origins.Origin) (r *region, b batch, err error) {
	o.pinning.Lock()
	defer o.pinning.Unlock()
	o.mu.Lock()
	r, files := o.countsFor(origin)
	if len(files) == 0 || r.busy {
		o.mu.Unlock()
		return nil, b, nil
	}
	r.busy = true
	o.mu.Unlock()

	b.repeat = files[0].pin != pin{}
	b.files, b.packs, err = o.load(files)
	if err == nil && !b.repeat {
		b.files, err = o.repin(b.files, r.next)
		r.next.sequence++
	}
	return r, b, err
}

func (o *Outbox) offer(ctx context.Context, origin *origins.Origin, r *region, b batch) error {
	var connections atomic.Int32
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connections.Add(1) }})
	p := b.files[0].pin
	request := &protocol.ClicksRequest{
		RegionID: p.region, Source: p.source, Sequence: p.sequence, After: p.after, Repeat: b.repeat, Packs: b.packs,
	}
	var answer protocol.ClicksAnswer
	err := call(ctx, origin, protocol.PathClicks, request, &answer)
	if err == nil {
		r.next.after = max(answer.Position, 0)
		o.stored.Add(o.remove(b.files...))
		return nil
	}
	if !b.repeat && storedNothing(err, connections.Load()) {
		o.pinning.Lock()
		defer o.pinning.Unlock()
		_, failure := o.repin(b.files, pin{})
		err = errors.Join(err, failure)
	}
	return err
}

// storedNothing reports whether a call that failed is known to have had no effect.
// If it had two connections it was sent twice, and the answer says nothing of the first time.
func storedNothing(err error, connections int32) bool {
	answer, answered := errors.AsType[*origins.StatusError](err)
	if !answered || answer.Problem == nil {
		return connections == 0
	}
	return connections == 1 && (answer.Status < http.StatusInternalServerError || answer.Problem.Reason == wire.ReasonReadOnly)
}
