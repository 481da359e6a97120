package api

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
	"ringlet/internal/visitor"
)

// These are where Shlink's clients put their key.
const (
	KeyHeader    = "X-Api-Key"
	KeyParameter = "apiKey"
)

// HasKey reports whether a request carries a key, in any place where one is read.
func HasKey(req *fasthttp.RequestCtx) bool {
	_, hasBearer := BearerKey(req)
	return hasBearer || len(req.Request.Header.Peek(KeyHeader)) > 0 || req.QueryArgs().Has(KeyParameter)
}

// Call is a request to another product's API, which a handler outside this package answers.
type Call struct {
	// Operation names it in metrics and the log.
	Operation string
	// Needs is zero for a health route. Any other call needs Key, and a cookie does not count.
	Needs access.Scope
	// KeyPlace tells a caller whose Key is wrong where that belongs.
	Key, KeyPlace string
	// Writes has it refused during a move, whatever its method.
	Writes bool
	// Walks says that it may go through thousands of links.
	Walks bool
	// Handle writes a long answer to body, which takes turns on the processor.
	Handle func(ctx context.Context, caller *access.Principal, body io.Writer) error
	// Refuse answers an error. [API.Explain] knows those that are not Handle's own.
	Refuse func(err error)
}

// Run answers a call under the same checks, limits and metrics as the API's own.
func (a *API) Run(req *fasthttp.RequestCtx, c Call) {
	op := c.operation()
	a.call(req, op, c.Refuse, func() error {
		caller, err := a.authorizeKey(req, &c)
		if err != nil {
			return err
		}
		return a.run(req, op, caller, func(ctx context.Context) error {
			return c.Handle(ctx, caller, &exchange{req: req, ctx: ctx})
		})
	})
}

func (c *Call) operation() *huma.Operation {
	op := &huma.Operation{OperationID: c.Operation, Method: http.MethodGet, Metadata: map[string]any{scopeData: c.Needs}}
	if c.Writes {
		op.Method = http.MethodPost
	}
	if c.Walks {
		op.Metadata[walkData] = true
	}
	if c.Needs == public {
		op.Metadata[probeData] = true
	}
	return op
}

func (a *API) authorizeKey(req *fasthttp.RequestCtx, c *Call) (caller *access.Principal, err error) {
	if c.Needs == public {
		return caller, nil
	}
	if c.Key == "" {
		return nil, a.refuseKey(req, errNoKey, c.KeyPlace)
	}
	key, err := a.cfg.Guard.Authenticate(c.Key)
	if err != nil {
		return nil, a.refuseKey(req, err, c.KeyPlace)
	}
	return a.enter(req, &key.Principal, c.Needs)
}

// Explain returns what this API would say of an error, and how many seconds to wait, if any. It logs one that is the server's own.
func (a *API) Explain(err error) (_ wire.Problem, retryAfter string) {
	p, _ := errors.AsType[*problem](a.fail(err))
	return p.Problem, p.headers.Get("Retry-After")
}

// RefusedAsPlain answers a request that came to the plain port, and reports whether it did.
func (a *API) RefusedAsPlain(req *fasthttp.RequestCtx) bool {
	https := visitor.NeedsHTTPS(req, a.cfg.HTTPS)
	if https != nil {
		RefusePlain(req, https)
	}
	return https != nil
}
