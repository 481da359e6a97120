// Package listener runs the public HTTP server: its limits, its timeouts, TLS,
// and the answers to requests that never reach a handler.
package listener

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/valyala/fasthttp"
)

const (
	maxHeaderBytes = 16 << 10
	keptBodyBytes  = 32 << 10
	// readTimeout is for a request's head, and again for its body, which also
	// gets a second for every minBodyRate bytes that it announces.
	readTimeout  = 5 * time.Second
	minBodyRate  = 256 << 10
	writeTimeout = 30 * time.Second
	// idleTimeout outlasts the usual load balancer's, so the balancer closes first.
	idleTimeout = 11 * time.Minute
)

// Config describes the server. Only TLS may be nil.
type Config struct {
	Handler fasthttp.RequestHandler
	// BodyLimit returns the most bytes that a request's body may have.
	BodyLimit func(head *fasthttp.RequestHeader) int
	// Refuse writes the answer to a request that could not be read, of which ctx
	// may hold nothing. For a 413 it should add what BodyLimit allows.
	Refuse func(ctx *fasthttp.RequestCtx, status int, detail string)
	TLS    *tls.Config
	Logger *slog.Logger
}

// Server serves one listener.
type Server struct {
	cfg    Config
	server *fasthttp.Server
}

// New returns a server that is not yet serving.
func New(cfg Config) *Server {
	// Otherwise every idle connection keeps a buffer as large as its largest batch.
	fasthttp.SetBodySizePoolLimit(keptBodyBytes, keptBodyBytes)
	s := &Server{cfg: cfg}
	s.server = &fasthttp.Server{
		Handler:                      cfg.Handler,
		HeaderReceived:               s.admit,
		ExpectHandler:                s.expect,
		ErrorHandler:                 s.refuse,
		Logger:                       debugLog{cfg.Logger},
		ReadBufferSize:               maxHeaderBytes,
		MaxRequestBodySize:           1, // admit raises it for requests that have a body
		ReadTimeout:                  readTimeout,
		WriteTimeout:                 writeTimeout,
		IdleTimeout:                  idleTimeout,
		LazyRequestTime:              true,
		CloseOnShutdown:              true,
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		SecureErrorLogMessage:        true,
	}
	return s
}

// Serve blocks until ln is closed, as [Server.Shutdown] does.
func (s *Server) Serve(ln net.Listener) error {
	ln = lingerListener{ln}
	if s.cfg.TLS != nil {
		ln = tls.NewListener(ln, s.cfg.TLS)
	}
	return s.server.Serve(ln)
}

// Shutdown stops accepting, and waits for the requests in flight.
func (s *Server) Shutdown(ctx context.Context) error { return s.server.ShutdownWithContext(ctx) }

func (s *Server) admit(head *fasthttp.RequestHeader) fasthttp.RequestConfig {
	const chunked = -1
	size := head.ContentLength()
	if size <= 0 && size != chunked {
		return fasthttp.RequestConfig{}
	}
	limit := s.cfg.BodyLimit(head)
	if size == chunked || size > limit {
		size = limit
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: limit, ReadTimeout: readTimeout + time.Duration(size/minBodyRate)*time.Second}
}

// expect answers "Expect: 100-continue", and does not ask for a body that it would refuse.
func (s *Server) expect(ctx *fasthttp.RequestCtx) (status int) {
	if head := &ctx.Request.Header; head.ContentLength() <= s.cfg.BodyLimit(head) {
		return http.StatusContinue
	}
	s.refuse(ctx, fasthttp.ErrBodyTooLarge)
	return ctx.Response.StatusCode()
}

func (s *Server) refuse(ctx *fasthttp.RequestCtx, err error) {
	lingerOnClose(ctx.Conn())
	_, headTooLarge := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case headTooLarge:
		s.cfg.Refuse(ctx, http.StatusRequestHeaderFieldsTooLarge, "the request headers are larger than the limit of "+humanize.IBytes(maxHeaderBytes))
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		s.cfg.Refuse(ctx, http.StatusRequestEntityTooLarge, "the request body is larger than the limit")
	case isNetErr && netErr.Timeout():
		s.cfg.Refuse(ctx, http.StatusRequestTimeout, fmt.Sprintf("the request timed out: it arrived too slowly; send it within %s", readTimeout))
	default:
		s.cfg.Refuse(ctx, http.StatusBadRequest, "the request is not valid HTTP: "+err.Error())
	}
}

// debugLog keeps what clients do wrong out of the ordinary log.
type debugLog struct{ logger *slog.Logger }

func (l debugLog) Printf(format string, args ...any) {
	l.logger.Debug("http: " + fmt.Sprintf(format, args...))
}
