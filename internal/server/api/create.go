package api

import (
	"context"
	"crypto/sha256"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

const maxBatchLinks = 1000

type createInput[T any] struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"255" doc:"With the same body, returns the same links for 24 hours."`
	Input[T]
}

// newLinks and importBody are [wire.NewLinks] and [wire.Import] as the server reads them.
type (
	newLinks struct {
		Links boundedList[wire.NewLink] `json:"links"`
	}
	importBody struct {
		Links  boundedList[wire.ImportRow] `json:"links"`
		DryRun bool                        `json:"dryRun"`
		Job    string                      `json:"job"`
	}
)

type createOutput struct {
	Status int
	Body   *wire.Link
}

func (a *API) registerCreate() {
	write := a.operations("Links", access.Write)
	for _, spelling := range []struct{ id, route, summary string }{
		{"createLink", "POST /api/v1/links", "Create a link"},
		{"createLinkAtDataShorten", "POST /api/v1/data/shorten", "Create a link (textbook spelling)"},
		{"createLinkAtURLsShorten", "POST /api/urls/shorten", "Create a link (textbook spelling)"},
	} {
		op := write(spelling.id, spelling.route, spelling.summary, 201, 400, 409, 410, 413, 422, 507)
		op.Responses["200"] = a.response("An existing link to the same URL", "application/json", wire.Link{})
		handleRaw(a, op, a.create)
	}
	schemas := a.huma.OpenAPI().Components.Schemas
	schemas.RegisterTypeAlias(reflect.TypeFor[newLinks](), reflect.TypeFor[wire.NewLinks]())
	schemas.RegisterTypeAlias(reflect.TypeFor[importBody](), reflect.TypeFor[wire.Import]())
	handle(a, withLargeBody(write("createLinks", "POST /api/v1/links/batch", "Create up to 1,000 links", 400, 413, 422, 507)), a.createBatch)
	imports := write("importLinks", "POST /api/v1/imports", "Import up to 1,000 links", 400, 404, 409, 413, 422, 507)
	handle(a, withLargeBody(withDryRun(imports, dryRunInBody)), a.importBatch)
	a.registerImports()
}

func (a *API) create(ctx context.Context, caller *access.Principal, in *createInput[wire.NewLink]) (*createOutput, error) {
	retry, err := idempotency(in.IdempotencyKey, in.Body)
	if err != nil {
		return nil, err
	}
	req, err := links.NewRequest(&in.Body.value)
	if err != nil {
		return nil, err
	}
	made := a.cfg.Links.CreateOne(ctx, caller, req, retry)
	if made.Err != nil {
		return nil, made.Err
	}
	return &createOutput{Status: statusOf(&made), Body: a.showResult(&made)}, nil
}

func (a *API) createBatch(ctx context.Context, caller *access.Principal, in *createInput[newLinks]) (*wire.BatchResults, error) {
	retry, err := idempotency(in.IdempotencyKey, in.Body)
	if err != nil {
		return nil, err
	}
	return makeAll(a, in.Body.value.Links, links.NewRequest, func(reqs []links.Request) ([]links.Result, error) {
		return a.cfg.Links.Create(ctx, caller, reqs, retry)
	})
}

func (a *API) importBatch(ctx context.Context, caller *access.Principal, in *Input[importBody]) (*wire.BatchResults, error) {
	body := &in.Body.value
	if body.Job == "" || body.DryRun {
		return a.importRows(ctx, caller, body.Links, body.DryRun)
	}
	return makeAll(a, body.Links, links.ImportRequest, func(reqs []links.Request) ([]links.Result, error) {
		return a.cfg.Bulk.Import(ctx, caller, body.Job, reqs)
	})
}

func (a *API) importRows(
	ctx context.Context, caller *access.Principal, rows boundedList[wire.ImportRow], dryRun bool,
) (*wire.BatchResults, error) {
	return makeAll(a, rows, links.ImportRequest, func(reqs []links.Request) ([]links.Result, error) {
		return a.cfg.Links.Import(ctx, caller, reqs, dryRun)
	})
}

// makeAll passes on the items that could be read, and answers for them all.
func makeAll[T any](
	a *API, items boundedList[T], request func(*T) (links.Request, error), create func([]links.Request) ([]links.Result, error),
) (*wire.BatchResults, error) {
	if items == nil {
		return nil, link.Invalidf(`links: is missing; send {"links": [{"longUrl": …}, …]}`)
	}
	reqs := make([]links.Request, 0, len(items))
	for i := range items {
		item := &items[i]
		var req links.Request
		if item.err == nil {
			req, item.err = request(&item.value)
		}
		if item.err == nil {
			reqs = append(reqs, req)
		}
	}
	var made []links.Result
	if len(reqs) > 0 {
		var err error
		if made, err = create(reqs); err != nil {
			return nil, err
		}
	}
	results := make([]wire.BatchResult, len(items))
	var failure error
	for i := range items {
		result := &links.Result{Err: items[i].err}
		if result.Err == nil {
			result = &made[0]
			made = made[1:]
		}
		if result.Err == nil {
			results[i] = wire.BatchResult{Status: statusOf(result), Link: a.showResult(result), RowMatch: result.Wire(a.show)}
			continue
		}
		p, internal := problemOf(result.Err)
		results[i] = wire.BatchResult{Status: p.Status, Error: &p.Problem}
		if internal {
			failure = result.Err
		}
	}
	if failure != nil {
		a.cfg.Logger.Warn("a link could not be stored", "err", failure)
	}
	return &wire.BatchResults{Results: results}, nil
}

func statusOf(made *links.Result) int {
	if made.Reused {
		return http.StatusOK
	}
	return http.StatusCreated
}

// idempotency hashes a create's body as [wire.NewLink] writes it. Nodes of every version must agree on the hash,
// and do as long as that type keeps its order and leaves out the fields that are not given.
func idempotency[T any](key string, body strict[T]) (*links.Idempotency, error) {
	if key == "" {
		return nil, nil
	}
	canonical, err := json.Marshal(body)
	return &links.Idempotency{Key: key, BodyHash: sha256.Sum256(canonical)}, err
}

// MarshalJSON implements [json.Marshaler]. It spells equal requests alike.
func (s strict[T]) MarshalJSON() ([]byte, error) {
	if s.err != nil {
		return []byte("null"), nil //nolint:nilerr // the error is the value's, not the encoder's
	}
	if n, ok := any(&s.value).(*wire.NewLink); ok {
		dropDefaults(n)
		n.Password.Value = "" // the service adds its slow hash
	}
	return json.Marshal(s.value)
}

// dropDefaults leaves out the two settings that the first release hashed as absent when empty. A new setting needs no line here.
func dropDefaults(n *wire.NewLink) {
	if n.FallbackURL.Value == "" {
		n.FallbackURL = wire.Optional[string]{}
	}
	if !n.ForwardQuery.Value {
		n.ForwardQuery = wire.Optional[bool]{}
	}
}
