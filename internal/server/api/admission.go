package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/access"
)

const (
	// Calls in progress hold seats, which bounds their memory and how long each takes. A call has one, and more for
	// the rows and bytes that it handles. So a workspace runs 256 creates at once, 8 long lists, or 2 of the largest batches.
	seats = 512
	// spareSeats let nine more workspaces each begin a call of any size, however long the others keep theirs.
	spareSeats   = 1024
	rowsPerSeat  = 32
	bytesPerSeat = 128 << 10
	// walkSeats let a workspace run 2 calls at once that go through many pages of links.
	walkSeats = seats / 4
	// leastRowBytes is about the least that a link takes in a batch.
	leastRowBytes = 32

	// firstTurn is about what a create costs the processor.
	firstTurn = 100 * time.Microsecond
	// batchPatience is longer than others', since a batch's client expects to wait, and would have to send it all again.
	batchPatience = 10 * time.Second

	// rowsData names the function of [withRows] in an operation's Metadata.
	rowsData = "rows"
	// walkData marks there an operation that takes [walkSeats].
	walkData = "walk"
)

// withRows says how many rows an operation may read or write, or the like of that in other work.
func withRows(op huma.Operation, rows func(query *fasthttp.Args) int) huma.Operation {
	op.Metadata[rowsData] = rows
	return op
}

func always(rows int) func(*fasthttp.Args) int { return func(*fasthttp.Args) int { return rows } }

// weigh returns the seats that a call takes, and how long it may wait for them.
func weigh(req *fasthttp.RequestCtx, op *huma.Operation) (weight int, patience time.Duration) {
	size := listener.BodySize(req, bodyLimit(op))
	rows := 0
	patience = admission.Patience
	if bodyLimit(op) == maxBatchBytes {
		rows = min(size/leastRowBytes, maxBatchLinks)
		patience = batchPatience
	}
	if count, ok := op.Metadata[rowsData].(func(*fasthttp.Args) int); ok {
		rows = count(req.QueryArgs())
	}
	if op.Metadata[walkData] != nil {
		return walkSeats, batchPatience
	}
	return 1 + rows/rowsPerSeat + size/bytesPerSeat, patience
}

// flowOf returns whose share a call takes. caller is nil on a public route.
func flowOf(caller *access.Principal, op *huma.Operation) admission.Flow {
	switch needs := scopeOf(op); {
	case op.Metadata[probeData] != nil:
		return admission.Control
	case caller == nil:
		return admission.Anonymous
	case needs == access.Admin || needs == access.Operator || needs == access.SignedIn:
		return admission.Admin(caller.Workspace)
	}
	return admission.Flow(caller.Workspace)
}

// admit waits until a call may begin: for the processor, and then for its seats, which release gives back.
func (a *API) admit(req *fasthttp.RequestCtx, op *huma.Operation, flow admission.Flow) (release func(), err error) {
	if a.cfg.CPU.Admit(flow, firstTurn) != nil {
		a.shed.Add(1)
		return nil, errOverloaded
	}
	weight, patience := weigh(req, op)
	if patience == batchPatience {
		// Batches can wait long, so they have a line of their own, and the workspace's other calls pass them.
		flow += "/batches"
	}
	if a.seats.Admit(context.Background(), flow, weight, patience) != nil {
		a.shed.Add(1)
		return nil, link.Limited(admission.Patience, "this workspace has too many calls in progress, so this one did nothing; send fewer at once")
	}
	if listener.ClientLeft(req) {
		a.seats.Release(flow, weight)
		return nil, errOverloaded
	}
	return func() { a.seats.Release(flow, weight) }, nil
}

var errOverloaded = newProblem(http.StatusServiceUnavailable, "this node is overloaded, so it did nothing; try again shortly")

// Stats describes admission.
type Stats struct {
	// Shed counts the calls that waited in vain, and Waiting is those that wait for seats now.
	Shed    uint64
	Waiting int
}

// Stats returns the current figures.
func (a *API) Stats() Stats { return Stats{Shed: a.shed.Load(), Waiting: a.seats.Waiting()} }
