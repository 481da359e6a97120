package server

import (
	"crypto/tls"
	"fmt"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link/shorturl"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/certificates"
)

// Challenges are those that an ACME authority has set for any node. Names are in lower case.
type Challenges interface {
	AnswerHTTP(name, token string) (answer string, ok bool)
	AnswerTLS(name string) (*tls.Certificate, error)
}

// Ordered serves the certificates that come by ACME, and the answers to their challenges. Nothing here starts an order.
type Ordered struct {
	Certificates *certificates.Service
	Challenges   Challenges
	// Fallback, unless empty, names the certificate for a client that asks for no name, or for one that has none.
	Fallback string
}

// Certificate is a [listener.Source].
func (o *Ordered) Certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := strings.ToLower(hello.ServerName)
	if listener.IsChallenge(hello) {
		return o.Challenges.AnswerTLS(name)
	}
	if own := o.Certificates.Certificate(name); own != nil {
		return own, nil
	}
	if fallback := o.Certificates.Certificate(o.Fallback); fallback != nil {
		return fallback, nil
	}
	return nil, fmt.Errorf("there is no certificate for %.100q", name)
}

// ServeChallenge answers a request under [ChallengePath].
func (o *Ordered) ServeChallenge(ctx *fasthttp.RequestCtx) {
	name := shorturl.ParseHost(string(ctx.Host())).Name
	token := strings.TrimPrefix(string(ctx.URI().PathOriginal()), ChallengePath)
	answer, ok := o.Challenges.AnswerHTTP(name, token)
	if !ok {
		ctx.SetStatusCode(fasthttp.StatusNotFound)
		answer = "No such challenge is open.\n"
	}
	ctx.SetContentType("text/plain; charset=utf-8")
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "private, no-store")
	ctx.SetBodyString(answer)
}
