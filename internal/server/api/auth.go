package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/move"
)

const bearerHeader = "the header Authorization: Bearer KEY"

var errNoKey = errors.New("no key")

// identify returns whom a request's Authorization stands for or, without that, its cookie.
func (a *API) identify(req *fasthttp.RequestCtx) (*access.Principal, error) {
	if secret, given := BearerKey(req); given {
		key, err := a.cfg.Guard.Authenticate(secret)
		if err != nil {
			return nil, a.refuseKey(req, err, bearerHeader)
		}
		return &key.Principal, nil
	}
	session := a.sessionOf(req)
	if session == nil {
		return nil, a.refuseKey(req, errNoKey, bearerHeader)
	}
	return session.Who, checkSameOrigin(req)
}

// BearerKey returns the key in a request's Authorization.
func BearerKey(req *fasthttp.RequestCtx) (secret string, given bool) {
	scheme, secret, _ := strings.Cut(string(req.Request.Header.Peek("Authorization")), " ")
	return strings.TrimSpace(secret), strings.EqualFold(scheme, "Bearer") && secret != ""
}

// Authenticate returns whom a key stands for, to a handler outside the API. [WriteError] has the answer to its error.
func (a *API) Authenticate(req *fasthttp.RequestCtx, secret string) (*access.Principal, error) {
	key, err := a.cfg.Guard.Authenticate(secret)
	if err != nil {
		return nil, a.refuseKey(req, err, bearerHeader)
	}
	return a.cfg.Guard.Enter(context.Background(), &key.Principal, "")
}

// authorize returns who makes a call that needs a scope, in the workspace that it names, or nil if it needs none.
func (a *API) authorize(req *fasthttp.RequestCtx, op *huma.Operation) (caller *access.Principal, err error) {
	needs := scopeOf(op)
	if needs == public {
		return caller, nil
	}
	if secret, _ := BearerKey(req); op.Metadata[moveTokenData] != nil && move.IsToken(secret) {
		return a.cfg.Move.Authenticate(secret)
	}
	who, err := a.identify(req)
	if err != nil {
		return nil, err
	}
	return a.enter(req, who, needs)
}

// enter returns a key or a person in the workspace that the request names, if it has a scope there.
func (a *API) enter(req *fasthttp.RequestCtx, who *access.Principal, needs access.Scope) (*access.Principal, error) {
	workspace, err := takeWorkspace(req)
	if err != nil {
		return nil, err
	}
	caller, err := a.cfg.Guard.Enter(context.Background(), who, workspace)
	if err != nil {
		return nil, err
	}
	return caller, caller.Require(needs)
}

// takeWorkspace returns the workspace that a request names, if any. A browser cannot
// give an image or a download a header, so a GET may have ?workspace= instead, which this removes.
func takeWorkspace(req *fasthttp.RequestCtx) (string, error) {
	inHeader := string(req.Request.Header.Peek(wire.HeaderWorkspace))
	if !req.IsGet() && !req.IsHead() {
		return inHeader, nil
	}
	inQuery := takeParameter(req.URI(), "workspace")
	if inHeader != "" && inQuery != "" && inHeader != inQuery {
		return "", link.Invalidf("workspace: differs from the header %s; keep one", wire.HeaderWorkspace)
	}
	return cmp.Or(inHeader, inQuery), nil
}

// refuseKey counts wrong guesses by address. A valid key never comes here, so it cannot be locked out.
// place is where the key belongs.
func (a *API) refuseKey(req *fasthttp.RequestCtx, why error, place string) error {
	if errors.Is(why, access.ErrUnknownKey) {
		client, _ := a.cfg.Proxies.Client(req.RemoteAddr(), &req.Request.Header)
		if wait, allowed := a.cfg.FailedLogins.Take(client, 0); !allowed {
			return link.Limited(wait, "the API key is wrong, and too many wrong keys have come from this address; send a valid one")
		}
	}
	detail := "the API key is missing or wrong; send it in " + place
	switch {
	case errors.Is(why, access.ErrRevokedKey):
		detail = "this API key was revoked; ask an admin for a new one"
	case errors.Is(why, access.ErrExpiredKey):
		detail = "this API key has expired; ask an admin to extend it, or for a new one"
	}
	p := newProblem(http.StatusUnauthorized, detail)
	p.headers = http.Header{"Www-Authenticate": {"Bearer"}}
	return p
}
