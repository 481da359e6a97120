package listener

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"ringlet/test/rig"
)

const post = "POST /a HTTP/1.1\r\nHost: short.test\r\n"

// echo answers with the path, and a body of up to a megabyte.
func echo(ctx *fasthttp.RequestCtx) {
	if err := ReadBody(ctx, 1<<20); err != nil {
		status, detail := Explain(err)
		ctx.Error(detail, status)
		return
	}
	fmt.Fprintf(ctx, "%s %s", ctx.Path(), ctx.Request.Body())
}

func TestAConnectionKnowsWhetherItHasTLS(t *testing.T) {
	t.Parallel()
	bothKinds(t, func(t *testing.T, serverTLS, clientTLS *tls.Config) {
		c := dial(t, serve(t, port(t), Config{TLS: serverTLS}), clientTLS)
		if secure, _ := c.send(get).expect(200); secure != fmt.Sprint(serverTLS != nil) {
			t.Errorf("IsTLS is %s", secure)
		}
	})
}

// The pieces arrive while earlier requests are being answered, which is when a wake-up could be lost.
func TestEachRequestIsAnsweredOnceHoweverItIsCut(t *testing.T) {
	t.Parallel()
	var stream strings.Builder
	var want []string
	for i := range 60 {
		body := strings.Repeat("x", i*i*i%(2*SmallBody))
		fmt.Fprintf(&stream, "GET /%d HTTP/1.1\r\nHost: short.test\r\nCookie: %s\r\n\r\n", i, strings.Repeat("c", 40*i))
		fmt.Fprintf(&stream, "%sContent-Length: %d\r\n\r\n%s", post, len(body), body)
		fmt.Fprintf(&stream, "%sTransfer-Encoding: chunked\r\n\r\n1\r\ny\r\n%x\r\nz%s\r\n0\r\n\r\n", post, len(body)+1, body)
		want = append(want, fmt.Sprintf("/%d ", i), "/a "+body, "/a yz"+body)
	}
	bothKinds(t, func(t *testing.T, serverTLS, clientTLS *tls.Config) {
		s := serve(t, port(t), Config{TLS: serverTLS, Handler: echo})
		for _, piece := range []int{37, firstBytes, 5000, stream.Len()} {
			c := dial(t, s, clientTLS)
			go func() {
				for rest := stream.String(); rest != ""; rest = rest[min(piece, len(rest)):] {
					_, _ = io.WriteString(c, rest[:min(piece, len(rest))]) // a failure shows in the answers
				}
			}()
			for i := range want {
				if got, _ := c.expect(200); got != want[i] {
					t.Fatalf("in pieces of %d, answer %d is %.40q, want %.40q", piece, i, got, want[i])
				}
			}
		}
	})
}

func TestARequestThatArrivesDuringAnotherIsAnswered(t *testing.T) {
	t.Parallel()
	entered, leave := make(chan bool), make(chan bool)
	s := serve(t, port(t), Config{Handler: func(*fasthttp.RequestCtx) { <-leave; entered <- true }})
	c := dial(t, s, nil).send(get)
	for range 20 {
		leave <- true
		c.send(get)
		<-entered
		c.expect(200)
	}
	leave <- true
	<-entered
	c.expect(200)
}

func TestALargeBodyIsAskedForOnlyByItsHandler(t *testing.T) {
	t.Parallel()
	announce := fmt.Sprintf("%sExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", post, SmallBody+1)
	c := dial(t, serve(t, port(t), Config{Handler: echo}), nil)
	c.send(announce).expect(100)
	c.send(strings.Repeat("x", SmallBody+1)).expect(200)

	c = dial(t, serve(t, port(t), Config{}), nil)
	if _, closes := c.send(announce).expect(200); !closes {
		t.Error("an unread body could be taken for the next request")
	}
}

func TestABadRequestIsRefusedAndEndsItsConnection(t *testing.T) {
	t.Parallel()
	s := serve(t, port(t), Config{Handler: echo})
	for request, status := range map[string]int{
		"nonsense\r\n\r\n": 400,
		"GET /a HTTP/1.1\r\nHost: secret@short.test\r\n\r\n":                    400,
		post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nxx":               400,
		post + "Transfer-Encoding: chunked\r\n\r\nzz\r\n":                       400,
		post + "Cookie: " + strings.Repeat("c", maxHeaderBytes) + "\r\n\r\n":    431,
		post + "Content-Length: 2000000\r\n\r\n" + strings.Repeat("x", 2000000): 413,
	} {
		c := dial(t, s, nil)
		if text, _ := c.send(request + get).expect(status); strings.Contains(text, "secret") {
			t.Errorf("the refusal quotes the request: %s", text)
		}
		c.expectClosed()
	}
}

func TestTheLastAnswerArrivesThoughMoreWasSent(t *testing.T) {
	t.Parallel()
	entered, leave := make(chan bool), make(chan bool)
	s := serve(t, port(t), Config{Handler: func(*fasthttp.RequestCtx) { entered <- true; <-leave }})
	c := dial(t, s, nil).send("GET /a HTTP/1.0\r\n\r\n")
	<-entered
	c.send("\r\n")
	close(leave)
	c.expect(200)
}

func TestAClientThatHasFinishedSendingGetsItsAnswer(t *testing.T) {
	t.Parallel()
	s := serve(t, port(t), Config{})
	for earlier := range 20 {
		c := dial(t, s, nil)
		for range earlier {
			c.send(get).expect(200)
		}
		rig.Check(t, c.send(get).Conn.(*net.TCPConn).CloseWrite())
		c.expect(200)
		c.expectClosed()
	}
}

func TestAnAnswerLargerThanTheSocketArrivesWhole(t *testing.T) {
	t.Parallel()
	var want bytes.Buffer
	for i := range 2 << 20 {
		fmt.Fprintln(&want, i)
	}
	s := serve(t, port(t), Config{Handler: func(ctx *fasthttp.RequestCtx) { ctx.Response.SetBodyRaw(want.Bytes()) }})
	if got, _ := dial(t, s, nil).send(get).expect(200); got != want.String() {
		t.Errorf("got %d bytes, which differ from the %d sent", len(got), want.Len())
	}
}
