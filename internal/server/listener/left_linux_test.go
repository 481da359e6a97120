package listener

import (
	"crypto/tls"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/test/rig"
)

// heldPort accepts nothing until it is opened.
type heldPort struct {
	*net.TCPListener
	open chan struct{}
}

func (p heldPort) Accept() (net.Conn, error) {
	<-p.open
	return p.TCPListener.Accept()
}

func TestClientsThatLeftTheBacklogGetNoHandshakeAndNoHandler(t *testing.T) {
	t.Parallel()
	bothKinds(t, func(t *testing.T, serverTLS, clientTLS *tls.Config) {
		const leavers = 20
		var handled atomic.Int32
		held := heldPort{port(t).(*net.TCPListener), make(chan struct{})}
		s := serve(t, held, Config{TLS: serverTLS, Handler: func(*fasthttp.RequestCtx) { handled.Add(1) }})
		for range leavers {
			rig.Check(t, dial(t, s, nil).send(get).Close())
		}
		time.AfterFunc(2*admission.Stale, func() { close(held.open) })
		dial(t, s, clientTLS).send(get).expect(200)
		if abandoned := s.Stats().Abandoned; abandoned != leavers || handled.Load() != 1 {
			t.Errorf("%d were dropped and %d handled", abandoned, handled.Load())
		}
	})
}

func TestAClientThatSentAllItsRequestsAndWaitsHasNotLeft(t *testing.T) {
	t.Parallel()
	var handled atomic.Int32
	s := serve(t, port(t), Config{Handler: func(ctx *fasthttp.RequestCtx) {
		if handled.Add(1) == 1 {
			time.Sleep(2 * admission.Stale)
		} else if ClientLeft(ctx) {
			ctx.SetStatusCode(503)
		}
	}})
	c := dial(t, s, nil).send(get + get)
	rig.Check(t, c.Conn.(*net.TCPConn).CloseWrite())
	c.expect(200)
	c.expect(200)
}

func TestAHandlerLearnsThatItsClientHasLeft(t *testing.T) {
	t.Parallel()
	requests, done := make(chan *fasthttp.RequestCtx), make(chan struct{})
	defer close(done)
	s := serve(t, port(t), Config{Handler: func(ctx *fasthttp.RequestCtx) { requests <- ctx; <-done }})
	dial(t, s, nil).send(get)
	stays := <-requests
	leaver := dial(t, s, nil).send(get)
	leaves := <-requests
	rig.Check(t, leaver.Close())
	until(t, "it is known", func() bool { return ClientLeft(leaves) })
	if ClientLeft(stays) {
		t.Error("a client that has waited longer, and is still there, counts as gone")
	}
}
