package listener

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/test/certs"
	"ringlet/test/rig"
)

const get = "GET /a HTTP/1.1\r\nHost: short.test\r\n\r\n"

func port(t *testing.T) net.Listener {
	t.Helper()
	ln, err := Listen("127.0.0.1:0")
	rig.Check(t, err)
	return ln
}

func serve(t *testing.T, ln net.Listener, cfg Config) *Server {
	t.Helper()
	if cfg.Handler == nil {
		cfg.Handler = func(ctx *fasthttp.RequestCtx) { fmt.Fprint(ctx, ctx.IsTLS()) }
	}
	cpu, err := admission.NewCPU()
	rig.Check(t, err)
	cfg.CPU = cpu
	cfg.Visits = func() uint64 { return 0 }
	cfg.Refuse = func(ctx *fasthttp.RequestCtx, status int, detail string) { ctx.Error(detail, status) }
	cfg.Logger = slog.New(slog.DiscardHandler)
	s := New(ln, cfg)
	s.Start()
	t.Cleanup(func() {
		rig.Check(t, s.Shutdown(context.Background()))
		rig.Check(t, cpu.Close())
		if open := s.Stats().Open; open != 0 {
			t.Errorf("%d connections are still counted as open", open)
		}
	})
	return s
}

type client struct {
	net.Conn
	t  *testing.T
	in *bufio.Reader
}

func dial(t *testing.T, s *Server, secure *tls.Config) *client {
	t.Helper()
	return dialPort(t, s.port, secure)
}

func dialPort(t *testing.T, port net.Listener, secure *tls.Config) *client {
	t.Helper()
	conn, err := net.Dial("tcp", port.Addr().String())
	rig.Check(t, err)
	if secure != nil {
		conn = tls.Client(conn, secure)
	}
	t.Cleanup(func() { conn.Close() })
	rig.Check(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	return &client{conn, t, bufio.NewReader(conn)}
}

func (c *client) send(text string) *client {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	rig.Check(c.t, err)
	return c
}

func (c *client) expect(status int) (body string, closes bool) {
	c.t.Helper()
	res, err := http.ReadResponse(c.in, nil)
	rig.Check(c.t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	if rig.Check(c.t, err); res.StatusCode != status {
		c.t.Fatalf("got %d %.200s, want %d", res.StatusCode, text, status)
	}
	return string(text), res.Close
}

func (c *client) expectClosed() {
	c.t.Helper()
	if _, err := c.in.ReadByte(); !errors.Is(err, io.EOF) {
		c.t.Fatalf("got %v, want the connection closed", err)
	}
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	rig.Eventually(t, func() error {
		if !holds() {
			return errors.New("still waiting until " + what)
		}
		return nil
	})
}

// bothKinds runs a test without TLS, and with it.
func bothKinds(t *testing.T, test func(t *testing.T, serverTLS, clientTLS *tls.Config)) {
	t.Helper()
	files, err := certs.Make(t.TempDir(), "short.test", nil)
	rig.Check(t, err)
	certificates, err := LoadCertificates([]KeyPair{{files.ServerFile, files.ServerFile}}, nil)
	rig.Check(t, err)
	serverTLS := certificates.TLS(nil)
	authority, err := os.ReadFile(files.CAFile)
	rig.Check(t, err)
	clientTLS := &tls.Config{ServerName: "short.test", RootCAs: x509.NewCertPool()}
	clientTLS.RootCAs.AppendCertsFromPEM(authority)
	for name, sides := range map[string][2]*tls.Config{"plain": {}, "TLS": {serverTLS, clientTLS}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, sides[0], sides[1])
		})
	}
}
