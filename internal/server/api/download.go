package api

import (
	"context"
	"io"
	"mime"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/server/listener"
)

// downloadOutput is the output of a handler that answers with [download].
type downloadOutput struct{}

// withDownload describes an operation that answers with [download], in one of some media types.
func withDownload(op huma.Operation, description string, mediaTypes ...string) huma.Operation {
	content := map[string]*huma.MediaType{}
	for _, mediaType := range mediaTypes {
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	op.DefaultStatus = http.StatusOK
	op.Responses["200"] = &huma.Response{Description: description, Content: content}
	return op
}

// download answers with a file of any length. The context that write gets has the call's flow, but not its timeout.
// An error before the first byte is answered as any other is, and a later one cuts the connection.
func download(ctx context.Context, contentType, name string, write func(context.Context, io.Writer) error) (*downloadOutput, error) {
	req := callOf(ctx).req
	req.Response.Header.Set("Content-Type", contentType)
	req.Response.Header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	err := listener.Stream(context.WithoutCancel(ctx), req, func(ctx context.Context, w io.Writer) error {
		return write(ctx, yieldingWriter{ctx, w})
	})
	if err != nil {
		req.Response.Header.Del("Content-Disposition")
	}
	return &downloadOutput{}, err
}

// yieldingWriter makes a long answer take turns on the processor.
type yieldingWriter struct {
	ctx context.Context
	out io.Writer
}

func (w yieldingWriter) Write(b []byte) (int, error) {
	admission.Yield(w.ctx)
	return w.out.Write(b)
}
