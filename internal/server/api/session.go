package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/move"
	"ringlet/internal/visitor"
)

const (
	sessionCookie = "ringlet_session"
	sessionPath   = "/api/session"
)

func (a *API) registerSession() {
	open := a.operations("Browser sessions", public)
	handle(a, whileReadOnly(open("signIn", "POST "+sessionPath, "Sign a browser in", 400, 422)), a.signIn)
	handleEmpty(a, whileReadOnly(open("signOut", "DELETE "+sessionPath, "Sign a browser out")), a.signOut)
	handle(a, open("getSession", "GET "+sessionPath, "Say who is signed in"), a.session)
}

// sessionOf returns the session behind a request's cookie, or nil.
func (a *API) sessionOf(req *fasthttp.RequestCtx) *access.Session {
	return a.cfg.Sessions.Resume(string(req.Request.Header.Cookie(sessionCookie)))
}

func (a *API) session(ctx context.Context, _ *access.Principal, _ *none) (*wire.Session, error) {
	return a.showSession(ctx, a.sessionOf(callOf(ctx).req)), nil
}

func (a *API) showSession(ctx context.Context, session *access.Session) *wire.Session {
	shown := &wire.Session{SignInURL: a.cfg.SignInURL}
	if session == nil {
		return shown
	}
	caller := a.enterAny(ctx, session.Who)
	shown.SignedIn = true
	shown.Actor = new(caller.Actor())
	shown.Name = caller.Name
	shown.ExpiresAt = &session.End
	shown.Operator = new(caller.Has(access.Operator))
	if !caller.IsPerson() {
		shown.KeyID = caller.ID
	}
	if caller.Workspace == "" {
		shown.Contacts = a.cfg.Guard.Contacts()
		return shown
	}
	shown.Workspace = caller.Workspace
	shown.Scopes = caller.Allowed().Names()
	shown.DeletedFor = link.FormatDuration(a.cfg.DeletedFor)
	shown.CDNPurge = a.cfg.CDNPurge
	shown.ReadOnly = a.cfg.Move.ReadOnly()
	if a.cfg.CDNTTL > 0 {
		shown.CDNTTL = link.FormatDuration(a.cfg.CDNTTL)
	}
	if a.cfg.DefaultTTL > 0 {
		shown.DefaultTTL = link.FormatDuration(a.cfg.DefaultTTL)
	}
	return shown
}

// enterAny returns somebody in the first workspace that they may act in: the one that the request names, or their own.
func (a *API) enterAny(ctx context.Context, who *access.Principal) *access.Principal {
	named := string(callOf(ctx).req.Request.Header.Peek(wire.HeaderWorkspace))
	for _, workspace := range append([]string{named, who.Workspace}, who.OwnWorkspaces()...) {
		if caller, err := a.cfg.Guard.Enter(ctx, who, workspace); err == nil && caller.Workspace != "" {
			return caller
		}
	}
	return who
}

func (a *API) signIn(ctx context.Context, _ *access.Principal, in *Input[wire.SignIn]) (*wire.Session, error) {
	req := callOf(ctx).req
	if err := cmp.Or(checkSameOrigin(req), checkCookieWillStay(req)); err != nil {
		return nil, err
	}
	secret := strings.TrimSpace(in.Body.value.Key)
	key, err := a.cfg.Guard.Authenticate(secret)
	if err != nil {
		return nil, a.refuseKey(req, err, bearerHeader)
	}
	if err := a.cfg.Meter.Admit(ctx, &key.Principal); err != nil {
		return nil, err
	}
	token, err := a.cfg.Sessions.Begin(ctx, key, secret)
	if err != nil {
		return nil, err
	}
	SetSessionCookie(req, token, access.SessionLife, isSecure(req))
	return a.showSession(ctx, a.cfg.Sessions.Resume(token)), nil
}

func (a *API) signOut(ctx context.Context, _ *access.Principal, _ *none) error {
	req := callOf(ctx).req
	if err := checkSameOrigin(req); err != nil {
		return err
	}
	SetSessionCookie(req, "", -time.Second, isSecure(req)) // this browser is signed out even if the store is down
	if a.sessionOf(req) == nil {
		return nil
	}
	end, err := a.cfg.Move.BeginWrite(ctx)
	if err != nil && a.cfg.Move.ReadOnly() {
		return move.Refusal("this browser is signed out, but the server is read-only while it moves, so a copy of its cookie would still work")
	}
	if err != nil {
		return err
	}
	defer end()
	return a.cfg.Sessions.End(ctx, string(req.Request.Header.Cookie(sessionCookie)))
}

// cameOverTLS leaves out the way from an edge, which says nothing of the browser's.
func cameOverTLS(req *fasthttp.RequestCtx) bool { return req.IsTLS() && visitor.RelayedOf(req) == nil }

func isSecure(req *fasthttp.RequestCtx) bool {
	return cameOverTLS(req) || strings.HasPrefix(string(req.Request.Header.Peek("Origin")), "https:")
}

// SetSessionCookie keeps the cookie off short links, where it would make a CDN pass them by. A negative life removes it.
func SetSessionCookie(req *fasthttp.RequestCtx, token string, life time.Duration, secure bool) {
	cookie := http.Cookie{
		Name: sessionCookie, Value: token, Path: "/api/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: secure, SameSite: http.SameSiteStrictMode,
	}
	req.Response.Header.Add("Set-Cookie", cookie.String())
}
