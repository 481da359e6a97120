package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/access"
	"ringlet/internal/transfer/upload"
)

const (
	// A file may take hours to arrive, so its call holds none of the seats. A workspace may send half of
	// filesArriving at once, and sparesArriving more workspaces one each. Each holds about a MiB.
	filesArriving, sparesArriving = 32, 64
	// fileTimeout is longer than the largest file takes at the lowest rate.
	fileTimeout = 24 * time.Hour
	// fileData marks, in its Metadata, an operation whose body is a job's file if a job is asked for.
	fileData = "file"
)

// withFile describes an operation whose body is a file. Its handler reads that itself.
func withFile(op huma.Operation) huma.Operation {
	op.Metadata[fileData] = true
	file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{"application/octet-stream": file}}
	return withLargeBody(op)
}

// sendsFile reports whether a request's body is to be streamed.
func sendsFile(req *fasthttp.RequestCtx, op *huma.Operation) bool {
	if op.Metadata[fileData] == nil {
		return false
	}
	preference := Preference{Prefer: string(req.Request.Header.Peek(wire.HeaderPrefer))}
	return preference.async()
}

// admitFile is [API.admit] for a call that streams its body.
func (a *API) admitFile(_ *fasthttp.RequestCtx, _ *huma.Operation, flow admission.Flow) (release func(), err error) {
	if a.arriving.Admit(context.Background(), flow, 1, admission.Patience) != nil {
		a.shed.Add(1)
		return nil, link.Limited(10*time.Second, "this workspace is sending too many files at once, so this call did nothing; send it later")
	}
	return func() { a.arriving.Release(flow, 1) }, nil
}

// startUpload stores the request's body as it arrives, and starts its job.
func (a *API) startUpload(ctx context.Context, caller *access.Principal, in *recipientsInput) (*wire.Job, error) {
	req := callOf(ctx).req
	empty := listener.BodySize(req, upload.MaxBytes) <= 0
	switch {
	case in.From != 0:
		return nil, link.Invalidf("from: a job takes the whole file; leave it out")
	case in.File != "" && !empty:
		return nil, link.Invalidf("file and a body are both given; keep one")
	case in.File != "":
		return a.cfg.Uploads.Start(ctx, caller, in.Params, nil, in.File)
	case empty:
		return nil, link.Invalidf("the file is empty; send it as the request's body, or name an earlier job with file")
	}
	body, err := listener.StreamBody(req, upload.MaxBytes)
	if err != nil {
		return nil, fileProblem(err)
	}
	return a.cfg.Uploads.Start(ctx, caller, in.Params, arrivingFile{ctx, body}, "")
}

// arrivingFile is a request's body, whose errors are answers.
type arrivingFile struct {
	ctx  context.Context
	body io.Reader
}

func (f arrivingFile) Read(p []byte) (int, error) {
	admission.Yield(f.ctx)
	n, err := f.body.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, fileProblem(err)
}

func fileProblem(err error) *problem {
	status, detail := listener.Explain(err)
	switch status {
	case http.StatusRequestEntityTooLarge:
		detail = fmt.Sprintf(`the file is larger than the limit of %d MiB; split it, or use "ringlet import"`, upload.MaxBytes>>20)
	case http.StatusRequestTimeout:
		detail = "the file stopped arriving, or came at less than 32 kbit/s; send it again"
	}
	return newProblem(status, detail)
}
