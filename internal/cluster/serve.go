package cluster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
)

const (
	// holdFor is how long a call waits for the store or a lock before it answers
	// "ask again". So a slow store is not mistaken for a dead peer.
	holdFor     = 100 * time.Millisecond
	idleTimeout = 2 * time.Minute
)

// Serve starts answering the peers' calls, which arrive on ln as TLS. It is
// called once, before [Cluster.Join]. Close closes ln.
func (c *Cluster) Serve(ln net.Listener, cache Cache) {
	c.cache = cache
	if c.trust == nil {
		_ = ln.Close() // nobody may call a node that stays alone
		return
	}
	var loads sync.WaitGroup
	server := &fasthttp.Server{
		Handler:     func(ctx *fasthttp.RequestCtx) { ctx.SetStatusCode(c.answer(ctx, &loads)) },
		ReadTimeout: 2 * time.Second, WriteTimeout: 2 * time.Second, IdleTimeout: idleTimeout,
		NoDefaultServerHeader: true, NoDefaultDate: true, NoDefaultContentType: true, LazyRequestTime: true,
		Logger: slog.NewLogLogger(c.cfg.Logger.Handler(), slog.LevelDebug),
	}
	c.running.Go(func() { _ = server.Serve(tls.NewListener(ln, c.trust.tls)) }) // ends when ln is closed
	c.running.Go(func() {
		<-c.ctx.Done()
		_ = server.Shutdown()
		_ = ln.Close()
		loads.Wait()
	})
}

func (c *Cluster) answer(ctx *fasthttp.RequestCtx, loads *sync.WaitGroup) (status int) {
	parts := unpack(ctx.PostBody())
	switch path := string(ctx.Path()); {
	case (path == pathLookup || path == pathPeek) && len(parts) >= 2:
		key, err := link.ParseKey(parts[0])
		if err != nil {
			return http.StatusBadRequest
		}
		if c.cfg.Log.Behind(parts[1]) {
			return http.StatusConflict
		}
		record, cached := c.cache.Cached(key)
		if !cached && path == pathPeek {
			return http.StatusNotFound
		}
		if status = http.StatusOK; !cached {
			record, status = c.load(key, loads)
		}
		if status == http.StatusOK {
			ctx.Response.SetBodyRaw(record.Append(make([]byte, 0, 64+len(record.LongURL))))
		}
		return status
	case path == pathChanged:
		return c.takeChanges(parts)
	case path == pathLock && len(parts) > 0:
		return c.takeLock(string(parts[0]), parts[1:])
	case path == pathUnlock && len(parts) > 0:
		c.locks.release(string(parts[0]))
		return http.StatusOK
	case path == pathStatus && json.NewEncoder(ctx).Encode(c.ownStatus()) == nil, path == pathPing:
		return http.StatusOK
	}
	return http.StatusBadRequest
}

// load lets a slow load go on after the answer. The caller's next call joins it.
func (c *Cluster) load(key link.Key, loads *sync.WaitGroup) (link.Record, int) {
	var record link.Record
	loaded := make(chan error, 1)
	loads.Go(func() {
		var err error
		record, err = c.cache.Load(key)
		loaded <- err
	})
	select {
	case err := <-loaded:
		switch {
		case err == nil:
			return record, http.StatusOK
		case errors.Is(err, link.ErrNotFound):
			return link.Record{}, http.StatusNotFound
		}
		return link.Record{}, http.StatusServiceUnavailable
	case <-time.After(holdFor):
		return link.Record{}, http.StatusAccepted
	}
}

func (c *Cluster) takeChanges(parts [][]byte) int {
	for ; len(parts) >= 2; parts = parts[2:] {
		key, keyErr := link.ParseKey(parts[0])
		record, err := link.Decode(key, parts[1])
		if keyErr != nil || err != nil {
			return http.StatusBadRequest
		}
		c.cache.Changed(&record)
	}
	return http.StatusOK
}

func (c *Cluster) takeLock(token string, parts [][]byte) int {
	terms := make([]link.Term, len(parts))
	for i, part := range parts {
		copy(terms[i][:], part)
	}
	ctx, cancel := context.WithTimeout(c.ctx, holdFor)
	defer cancel()
	if !c.locks.grant(ctx, token, terms) {
		return http.StatusAccepted
	}
	return http.StatusOK
}
