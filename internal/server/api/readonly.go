package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"
)

// Every operation but a GET is a write, and is refused during a move, unless it is marked otherwise here.
const (
	// whileReadOnlyData marks, in its Metadata, an operation that works during a move.
	whileReadOnlyData = "while read-only"
	// dryRunData names the function of [withDryRun] there.
	dryRunData = "dry run"
)

func whileReadOnly(op huma.Operation) huma.Operation {
	op.Metadata[whileReadOnlyData] = true
	return op
}

// withDryRun lets the requests through during a move that ask only what an operation would do.
func withDryRun(op huma.Operation, isDryRun func(*fasthttp.RequestCtx) bool) huma.Operation {
	op.Metadata[dryRunData] = isDryRun
	return op
}

func dryRunInBody(req *fasthttp.RequestCtx) bool {
	var body struct {
		DryRun bool `json:"dryRun"`
	}
	return json.Unmarshal(req.PostBody(), &body) == nil && body.DryRun
}

func dryRunInQuery(req *fasthttp.RequestCtx) bool {
	values := req.QueryArgs().PeekMulti("dryRun")
	return len(values) == 1 && string(values[0]) == "true"
}

// beginWrite refuses a write during a move. Otherwise a move waits until end is called.
func (a *API) beginWrite(ctx context.Context, req *fasthttp.RequestCtx, op *huma.Operation) (end func(), err error) {
	if op.Method == http.MethodGet || op.Metadata[whileReadOnlyData] != nil {
		return func() {}, nil
	}
	end, err = a.cfg.Move.BeginWrite(ctx)
	isDryRun, offersOne := op.Metadata[dryRunData].(func(*fasthttp.RequestCtx) bool)
	// A job is stored even if it is a dry run.
	if err != nil && offersOne && !sendsFile(req, op) && isDryRun(req) {
		return func() {}, nil
	}
	return end, err
}
