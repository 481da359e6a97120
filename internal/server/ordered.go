package server

import (
	"crypto/tls"
	"fmt"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link/shorturl"
	"ringlet/internal/server/listener"
)

// Ordered serves the certificates that come by ACME, and the answers to their challenges. Nothing here starts an order.
type Ordered struct {
	// Named returns the certificate for a lower-case name, or nil.
	Named func(name string) *tls.Certificate
	// AnswerTLS returns the one that answers the name's open challenge.
	AnswerTLS func(name string) (*tls.Certificate, error)
	// Fallback, unless empty, names the certificate for a client that asks for no name, or for one that has none.
	Fallback string
}

// Certificate is a [listener.Source].
func (o *Ordered) Certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := strings.ToLower(hello.ServerName)
	if listener.IsChallenge(hello) {
		return o.AnswerTLS(name)
	}
	if own := o.Named(name); own != nil {
		return own, nil
	}
	if fallback := o.Named(o.Fallback); fallback != nil {
		return fallback, nil
	}
	return nil, fmt.Errorf("there is no certificate for %.100q", name)
}

// ServeChallenges returns the handler for [ChallengePath]. find takes a lower-case name.
func ServeChallenges(find func(name, token string) (answer string, ok bool)) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		name := shorturl.ParseHost(string(ctx.Host())).Name
		token := strings.TrimPrefix(string(ctx.URI().PathOriginal()), ChallengePath)
		answer, ok := find(name, token)
		if !ok {
			ctx.SetStatusCode(fasthttp.StatusNotFound)
			answer = "No such challenge is open.\n"
		}
		ctx.SetContentType("text/plain; charset=utf-8")
		ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "private, no-store")
		ctx.SetBodyString(answer)
	}
}
