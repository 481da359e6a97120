package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/access"
)

const (
	keyScheme = "apiKey"
	// scopeData names an operation's scope in its Metadata.
	scopeData = "scope"
	// unmeteredData marks, in its Metadata, an operation that does not count towards a key's rate.
	unmeteredData = "unmetered"
	// public is the scope of operations that need no key.
	public access.Scope = 0
)

// operations returns a function that describes operations with one tag and scope. The services check scopes themselves:
// the one given here is for the document, and turns a caller away before the body is read.
//
// route is a method and a path. statuses are those of the operation's own failures, and of its success if that is 201.
func (a *API) operations(tag string, needs access.Scope) func(id, route, summary string, statuses ...int) huma.Operation {
	return func(id, route, summary string, statuses ...int) huma.Operation {
		method, path, _ := strings.Cut(route, " ")
		op := huma.Operation{
			OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{tag},
			Metadata:  map[string]any{scopeData: needs},
			Responses: map[string]*huma.Response{},
			// The strict type and the services check bodies, with better messages.
			SkipValidateBody: true,
		}
		if needs != public {
			op.Security = []map[string][]string{{keyScheme: {}}}
			op.Description = describeScope(needs)
			op.Parameters = []*huma.Param{{
				Name: wire.HeaderWorkspace, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
				Description: "The workspace to act in, for an operator or a member of several.",
			}}
			// A mistyped filter must not list everything.
			op.RejectUnknownQueryParameters = true
		}
		if needs != public || method != http.MethodGet {
			statuses = append(statuses, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests)
		}
		for _, status := range append(statuses, http.StatusServiceUnavailable) {
			if status == http.StatusCreated {
				op.DefaultStatus = status
			} else {
				op.Responses[strconv.Itoa(status)] = a.response(http.StatusText(status), problemType, wire.Problem{})
			}
		}
		return op
	}
}

func describeScope(needs access.Scope) string {
	switch needs {
	case access.Operator:
		return "Needs an operator."
	case access.SignedIn:
		return "Needs a key or a session."
	}
	return "Needs the scope " + strings.Join(needs.Names(), " or ") + "."
}

// withLargeBody lets a caller with a key send an operation a whole batch, or a domain's app files.
func withLargeBody(op huma.Operation) huma.Operation {
	op.MaxBodyBytes = maxBatchBytes + 1 // huma refuses a body of exactly its limit
	return op
}

func bodyLimit(op *huma.Operation) int {
	switch {
	case scopeOf(op) == public: // so that strangers never hold a seat while they send
		return listener.SmallBody
	case op.MaxBodyBytes > maxBatchBytes:
		return maxBatchBytes
	}
	return maxBodyBytes
}

func scopeOf(op *huma.Operation) access.Scope {
	needs, _ := op.Metadata[scopeData].(access.Scope) // public if it has none
	return needs
}

// callContext is what a handler may know of its request.
type callContext struct {
	req *fasthttp.RequestCtx
	// caller is nil on a public route.
	caller *access.Principal
}

type callContextKey struct{}

func callOf(ctx context.Context) callContext { return ctx.Value(callContextKey{}).(callContext) }

// none is the input of an operation that has none.
type none struct{}

// handleRaw registers a handler whose result is an output as huma defines it. The handler gets only a body that could be read.
func handleRaw[I, O any](a *API, op huma.Operation, handler func(context.Context, *access.Principal, *I) (*O, error)) {
	huma.Register(a.huma, op, func(ctx context.Context, in *I) (*O, error) {
		if body, ok := any(in).(interface{ bodyErr() error }); ok && body.bodyErr() != nil {
			return nil, a.fail(body.bodyErr())
		}
		out, err := handler(ctx, callOf(ctx).caller, in)
		if err != nil {
			return nil, a.fail(err)
		}
		return out, nil
	})
}

// handle registers a handler whose result is the answer's JSON.
func handle[I, O any](a *API, op huma.Operation, handler func(context.Context, *access.Principal, *I) (*O, error)) {
	handleRaw(a, op, func(ctx context.Context, caller *access.Principal, in *I) (*struct{ Body *O }, error) {
		body, err := handler(ctx, caller, in)
		return &struct{ Body *O }{body}, err
	})
}

// handleEmpty registers a handler that answers 204.
func handleEmpty[I any](a *API, op huma.Operation, handler func(context.Context, *access.Principal, *I) error) {
	handleRaw(a, op, func(ctx context.Context, caller *access.Principal, in *I) (*struct{}, error) {
		return nil, handler(ctx, caller, in)
	})
}

const documentPath = "/api/openapi.json"

func newDocument(version string) *huma.OpenAPI {
	return &huma.OpenAPI{
		Info: &huma.Info{Title: "Ringlet", Version: version, Description: "Create, change and follow short links."},
		Components: &huma.Components{
			SecuritySchemes: map[string]*huma.SecurityScheme{keyScheme: {Type: "http", Scheme: "bearer"}},
		},
	}
}

func (a *API) response(description, mediaType string, body any) *huma.Response {
	schema := a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(body), true, "")
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{mediaType: {Schema: schema}}}
}

// describeOptionals has the document show each [wire.Optional] as its value or null. Other fields share the settings' types.
func (a *API) describeOptionals() {
	for field := range reflect.TypeFor[wire.Settings]().Fields() {
		value, _ := field.Type.FieldByName("Value")
		a.huma.OpenAPI().Components.Schemas.RegisterTypeAlias(field.Type, reflect.PointerTo(value.Type))
	}
}

// registerDocument adds the redirects, which bypass huma for speed, and serves the whole.
func (a *API) registerDocument() {
	document := a.huma.OpenAPI()
	document.AddOperation(visit("follow", "/{code}", "Follow a link"))
	document.AddOperation(visit("followAtV1", "/api/v1/{code}", "Follow a link (textbook spelling)"))
	document.AddOperation(visit("followAtURLs", "/api/urls/{code}", "Follow a link (textbook spelling)"))
	document.AddOperation(submitForm())
	schemas := document.Components.Schemas.Map()
	// huma adds its own error type, which explainHumaError keeps out of every answer.
	delete(schemas, "ErrorModel")
	delete(schemas, "ErrorDetail")
	for _, setting := range link.AllSettings() {
		schemas["Link"].Properties[setting.Name].Nullable = false // an answer leaves out what is not set
		if setting.Secret {
			delete(schemas["Link"].Properties, setting.Name)
			delete(schemas["Content"].Properties, setting.Name)
		}
	}

	render := sync.OnceValues(a.Document)
	a.router.Handle(&huma.Operation{OperationID: "openapi", Method: http.MethodGet, Path: documentPath}, func(ctx huma.Context) {
		text, err := render()
		if err != nil {
			panic(err)
		}
		ctx.SetHeader("Content-Type", "application/json")
		_, _ = ctx.BodyWriter().Write(text) // writes to memory
	})
}

// Document returns the OpenAPI document.
func (a *API) Document() ([]byte, error) { return json.Marshal(a.huma.OpenAPI()) }
