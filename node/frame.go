package node

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/server/api"
	"ringlet/internal/server/listener"
	"ringlet/internal/server/redirect"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/resolve"
)

// stopTimeout bounds the wait for requests in flight. It outlasts an API call.
const stopTimeout = 30 * time.Second

// frame is what a [Node] and an [Edge] have in common: the ports, the parts that serve a visit, and an ordered stop.
type frame struct {
	front *front

	publicPort, internalPort net.Listener
	// plainPort is nil without HTTPListen.
	plainPort net.Listener
	// moreCertificates is nil unless certificates come by ACME.
	moreCertificates listener.Source
	public           *listener.Server
	internal         *http.Server

	cpu      *admission.CPU
	resolver *resolve.Resolver
	counter  *clicks.Counter
	visits   *redirect.Handler

	stopping atomic.Bool
	// closers undo what was opened, last first.
	closers []func() error
}

func (f *frame) bindPorts() (err error) {
	if f.publicPort, err = f.bind("--listen", f.front.Listen); err != nil {
		return err
	}
	if f.internalPort, err = f.bind("--internal-listen", f.front.InternalListen); err != nil {
		return err
	}
	if f.front.HTTPListen != "" {
		f.plainPort, err = f.bind("--http-listen", f.front.HTTPListen)
	}
	return err
}

func (f *frame) shareCPU() (err error) {
	if f.cpu, err = admission.NewCPU(); err == nil {
		f.closers = append(f.closers, f.cpu.Close)
	}
	return err
}

// listen makes the two servers.
func (f *frame) listen(public fasthttp.RequestHandler, internal http.Handler) {
	f.public = listener.New(f.publicPort, listener.Config{
		Handler: public, Refuse: api.Refuse, CPU: f.cpu, Visits: func() uint64 { return f.visits.Stats().Redirects },
		MaxConnections: f.front.MaxConnections, TLS: f.tlsConfig(), PlainPort: f.plainPort, Logger: f.front.Logger,
	})
	f.internal = &http.Server{Handler: internal, ReadHeaderTimeout: 5 * time.Second, IdleTimeout: 5 * time.Minute}
}

func (f *frame) ready(context.Context) error {
	if f.stopping.Load() {
		return errors.New("this node is stopping")
	}
	return nil
}

// URL returns where the public listener is reached from this machine.
func (f *frame) URL() string { return localURL(f.front.scheme(), f.publicPort.Addr()) }

// InternalURL returns where the internal listener is reached from this machine.
func (f *frame) InternalURL() string { return localURL("http", f.internalPort.Addr()) }

// logServing takes further attributes of the line.
func (f *frame) logServing(more ...any) {
	if f.plainPort != nil {
		f.front.Logger.Info("short links are on plain HTTP too", "url", f.HTTPURL())
	}
	attributes := slices.Concat([]any{"url", f.URL(), "internal", f.InternalURL()}, more, []any{"version", f.front.Version})
	f.front.Logger.Info("serving", attributes...)
}

// beginStop fails readiness, and ends each connection with its next answer.
func (f *frame) beginStop() {
	f.front.Logger.Info("stopping")
	f.public.Drain()
	f.stopping.Store(true)
}

// stopServers waits for the requests in flight.
func (f *frame) stopServers() {
	stop, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if err := f.public.Shutdown(stop); err != nil {
		// What is left is clients that will not finish sending or reading.
		f.front.Logger.Warn("stopping with connections still open", "err", err)
	}
	_ = f.internal.Close()
}

// background runs work until the frame closes.
func (f *frame) background(work func(ctx context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	f.closers = append(f.closers, func() error {
		cancel()
		running.Wait()
		return nil
	})
}

// closeWithin adds a closer that has a time limit, and whose failure is only logged.
func (f *frame) closeWithin(limit time.Duration, closer func(context.Context) error, level slog.Level, consequence string) {
	f.closers = append(f.closers, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), limit)
		defer cancel()
		if err := closer(ctx); err != nil {
			f.front.Logger.Log(ctx, level, consequence, "err", err)
		}
		return nil
	})
}

func (f *frame) close() (err error) {
	for _, closer := range slices.Backward(f.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
