package cluster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
)

const (
	// maxHold is how long a call waits for the store or a lock before it answers
	// "ask again". So a slow store is not mistaken for a dead peer.
	maxHold     = 100 * time.Millisecond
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
	server := &fasthttp.Server{
		Handler:     func(ctx *fasthttp.RequestCtx) { ctx.SetStatusCode(c.answer(ctx)) },
		ReadTimeout: 2 * time.Second, WriteTimeout: 2 * time.Second, IdleTimeout: idleTimeout,
		NoDefaultServerHeader: true, NoDefaultDate: true, NoDefaultContentType: true, LazyRequestTime: true,
		Logger: slog.NewLogLogger(c.cfg.Logger.Handler(), slog.LevelDebug),
	}
	c.running.Go(func() { _ = server.Serve(tls.NewListener(ln, c.trust.tls)) }) // ends when ln is closed
	c.running.Go(func() {
		<-c.ctx.Done()
		_ = server.Shutdown()
		_ = ln.Close()
		c.loads.Wait()
	})
}

func (c *Cluster) answer(ctx *fasthttp.RequestCtx) (status int) {
	path := string(ctx.Path())
	parts := unpack(ctx.PostBody())
	switch {
	case (path == pathLookup || path == pathPeek) && len(parts) >= 2:
		stored, status := c.answerLookup(parts[0], parts[1], path == pathPeek)
		ctx.SetBodyString(stored)
		return status
	case path == pathChanged:
		return c.answerChanged(parts)
	case path == pathLock && len(parts) > 0:
		return c.answerLock(string(parts[0]), parts[1:])
	case path == pathUnlock && len(parts) > 0:
		c.locks.release(string(parts[0]))
	case path == pathGuess && len(parts) >= 2:
		ctx.SetBodyString(c.cfg.Guesses.Take(unpackGuesser(parts)).String())
	case path == pathRefund && len(parts) >= 3 && len(parts[2]) == 1:
		c.cfg.Guesses.Refund(unpackGuesser(parts), int(parts[2][0]))
	case path == pathStatus:
		_ = json.NewEncoder(ctx).Encode(c.ownStatus()) // without it, the caller shows this node as unreachable
	case path != pathPing:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func (c *Cluster) answerLookup(storedKey, progress []byte, cacheOnly bool) (stored string, status int) {
	key, err := link.ParseKey(storedKey)
	if err != nil {
		return "", http.StatusBadRequest
	}
	if c.cfg.Log.Behind(progress) {
		return "", http.StatusConflict
	}
	if stored, cached := c.cache.Cached(key); cached {
		return stored, http.StatusOK
	}
	if cacheOnly {
		return "", http.StatusNotFound
	}
	return c.load(key)
}

// load lets a slow load go on after the answer. The caller's next call joins it.
func (c *Cluster) load(key link.Key) (string, int) {
	var stored string
	loaded := make(chan error, 1)
	c.loads.Go(func() {
		var err error
		stored, err = c.cache.Load(key)
		loaded <- err
	})
	select {
	case err := <-loaded:
		switch {
		case err == nil:
			return stored, http.StatusOK
		case errors.Is(err, link.ErrNotFound):
			return "", http.StatusNotFound
		}
		return "", http.StatusServiceUnavailable
	case <-time.After(maxHold):
		return "", http.StatusAccepted
	}
}

func (c *Cluster) answerChanged(parts [][]byte) int {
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

func (c *Cluster) answerLock(token string, parts [][]byte) int {
	terms := make([]link.Term, len(parts))
	for i, part := range parts {
		copy(terms[i][:], part)
	}
	ctx, cancel := context.WithTimeout(c.ctx, maxHold)
	defer cancel()
	if !c.locks.grant(ctx, token, terms) {
		return http.StatusAccepted
	}
	return http.StatusOK
}
