package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

var errNoKey = errors.New("no key")

// identify returns the key in a request's Authorization or, without that, behind its cookie.
func (a *API) identify(head *fasthttp.RequestHeader) (key *access.Key, byCookie bool, err error) {
	scheme, secret, _ := strings.Cut(string(head.Peek("Authorization")), " ")
	if strings.EqualFold(scheme, "Bearer") && secret != "" {
		key, err = a.cfg.Guard.Authenticate(strings.TrimSpace(secret))
		return key, false, err
	}
	key = a.cfg.Sessions.Resume(string(head.Cookie(sessionCookie)))
	if key == nil {
		err = errNoKey
	}
	return key, true, err
}

// authenticate returns who makes a request.
func (a *API) authenticate(req *fasthttp.RequestCtx) (*access.Principal, error) {
	key, byCookie, err := a.identify(&req.Request.Header)
	if err != nil {
		return nil, a.refuseKey(req, err)
	}
	if byCookie {
		err = checkSameOrigin(req)
	}
	return &key.Principal, err
}

// authorize returns who makes a call that needs a scope, or nil if it needs none.
func (a *API) authorize(req *fasthttp.RequestCtx, needs access.Scope) (caller *access.Principal, err error) {
	if needs == public {
		return caller, nil
	}
	if caller, err = a.authenticate(req); err != nil {
		return nil, err
	}
	return caller, caller.Require(needs)
}

// refuseKey counts wrong guesses by address. A valid key never comes here, so it cannot be locked out.
func (a *API) refuseKey(req *fasthttp.RequestCtx, why error) error {
	if errors.Is(why, access.ErrUnknownKey) {
		client, _ := a.cfg.Proxies.Client(req.RemoteAddr(), &req.Request.Header)
		if wait, allowed := a.cfg.FailedLogins.Take(client, 0); !allowed {
			return link.Limited(wait, "the API key is wrong, and too many wrong keys have come from this address; send a valid one")
		}
	}
	detail := "the API key is missing or wrong; send it in the header Authorization: Bearer KEY"
	if errors.Is(why, access.ErrRevokedKey) {
		detail = "this API key was revoked; ask an admin for a new one"
	}
	p := newProblem(http.StatusUnauthorized, detail)
	p.headers = http.Header{"Www-Authenticate": {"Bearer"}}
	return p
}

const (
	sessionCookie = "ringlet_session"
	csrfHeader    = "X-Ringlet-CSRF"
)

func (a *API) registerSession() {
	open := a.operations("Browser sessions", public)
	handle(a, open("signIn", "POST /api/session", "Sign a browser in", 400, 422), a.signIn)
	handleEmpty(a, open("signOut", "DELETE /api/session", "Sign a browser out"), a.signOut)
	handle(a, open("getSession", "GET /api/session", "Say who is signed in"), a.session)
}

func (a *API) session(ctx context.Context, _ *access.Principal, _ *none) (*wire.Session, error) {
	return showSession(a.cfg.Sessions.Resume(string(callOf(ctx).req.Request.Header.Cookie(sessionCookie)))), nil
}

func showSession(key *access.Key) *wire.Session {
	if key == nil {
		return &wire.Session{}
	}
	return &wire.Session{
		SignedIn: true, KeyID: key.ID, Name: key.Name, Workspace: key.Workspace,
		Scopes: key.Allowed().Names(), Operator: new(key.Has(access.Operator)),
	}
}

func (a *API) signIn(ctx context.Context, _ *access.Principal, in *Input[wire.SignIn]) (*wire.Session, error) {
	req := callOf(ctx).req
	if err := checkSameOrigin(req); err != nil {
		return nil, err
	}
	secret := strings.TrimSpace(in.Body.value.Key)
	key, err := a.cfg.Guard.Authenticate(secret)
	if err != nil {
		return nil, a.refuseKey(req, err)
	}
	if err := a.cfg.Meter.Admit(ctx, &key.Principal); err != nil {
		return nil, err
	}
	token, err := a.cfg.Sessions.Begin(ctx, key, secret)
	if err != nil {
		return nil, err
	}
	setCookie(req, token, int(access.SessionLife.Seconds()))
	return showSession(key), nil
}

func (a *API) signOut(ctx context.Context, _ *access.Principal, _ *none) error {
	req := callOf(ctx).req
	if err := checkSameOrigin(req); err != nil {
		return err
	}
	setCookie(req, "", -1) // this browser is signed out even if the store is down
	return a.cfg.Sessions.End(ctx, string(req.Request.Header.Cookie(sessionCookie)))
}

// setCookie keeps the cookie off short links, where it would make a CDN pass them by.
func setCookie(req *fasthttp.RequestCtx, token string, seconds int) {
	secure := req.IsTLS() || strings.HasPrefix(string(req.Request.Header.Peek("Origin")), "https:")
	cookie := http.Cookie{
		Name: sessionCookie, Value: token, Path: "/api/", MaxAge: seconds, HttpOnly: true, Secure: secure, SameSite: http.SameSiteStrictMode,
	}
	req.Response.Header.Add("Set-Cookie", cookie.String())
}

// checkSameOrigin refuses a change that another site had a browser send. No form
// can set the header, and no script elsewhere may, since CORS is never granted.
func checkSameOrigin(req *fasthttp.RequestCtx) error {
	if req.IsGet() || req.IsHead() {
		return nil
	}
	head := &req.Request.Header
	same := true
	if site := head.Peek("Sec-Fetch-Site"); len(site) > 0 {
		same = string(site) == "same-origin"
	} else if origin := head.Peek("Origin"); len(origin) > 0 {
		parsed, err := url.Parse(string(origin))
		// A proxy may have dropped the port.
		same = err == nil && (strings.EqualFold(parsed.Host, string(req.Host())) || strings.EqualFold(parsed.Hostname(), string(req.Host())))
	}
	if !same || len(head.Peek(csrfHeader)) == 0 {
		return link.Errorf(link.ErrForbidden, "a change by a signed-in browser must come from this site, with the header %s; "+
			"programs send Authorization: Bearer KEY", csrfHeader)
	}
	return nil
}
