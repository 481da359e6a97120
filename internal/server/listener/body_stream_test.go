package listener

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"
)

const streamLimit = 1 << 20

// countBody answers with the length of a streamed body.
func countBody(ctx *fasthttp.RequestCtx) {
	var n int64
	body, err := StreamBody(ctx, streamLimit)
	if err == nil {
		n, err = io.Copy(io.Discard, body)
	}
	if err != nil {
		status, detail := Explain(err)
		ctx.Error(detail, status)
		return
	}
	fmt.Fprint(ctx, n)
}

func TestAStreamedBodyArrivesWholeOrIsRefused(t *testing.T) {
	t.Parallel()
	s := serve(t, port(t), Config{Handler: countBody})
	const post = "POST / HTTP/1.1\r\nHost: short.test\r\n"
	sized := func(n int) string { return fmt.Sprintf("%sContent-Length: %d\r\n\r\n", post, n) }
	inChunks := func(n int) string {
		return fmt.Sprintf("%sTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", post, n, strings.Repeat("x", n))
	}
	c := dial(t, s, nil)
	for _, n := range []int{1, SmallBody, SmallBody + 1, streamLimit} {
		for _, request := range []string{sized(n) + strings.Repeat("x", n), inChunks(n)} {
			if body, closes := c.send(request).expect(http.StatusOK); body != fmt.Sprint(n) || closes {
				t.Errorf("%.80q: read %s of %d bytes; the connection closes: %v", request, body, n, closes)
			}
		}
	}
	dial(t, s, nil).send(sized(streamLimit + 1)).expect(http.StatusRequestEntityTooLarge)
	dial(t, s, nil).send(inChunks(streamLimit + 1)).expect(http.StatusRequestEntityTooLarge)

	cut := dial(t, s, nil).send(sized(streamLimit) + "only this")
	if err := cut.Conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	cut.expect(http.StatusBadRequest)
}

// paced sends a piece after each pause, as a connection that keeps the deadline would deliver it.
type paced struct {
	conn  *conn
	piece int
	pause time.Duration
}

var errLate = errors.New("late")

func (p paced) Read([]byte) (int, error) {
	time.Sleep(p.pause)
	if time.Now().After(p.conn.due) {
		return 0, errLate
	}
	return p.piece, nil
}

func TestAStreamedBodyMayBeSlowButNotTrickle(t *testing.T) {
	for _, test := range []struct {
		piece int
		want  error
	}{{piece: minStreamRate, want: ErrBodyTooLarge}, {piece: minStreamRate / 2, want: errLate}} {
		synctest.Test(t, func(t *testing.T) {
			c := new(conn)
			s := &bodyStream{conn: c, req: new(fasthttp.Request), from: paced{c, test.piece, time.Second}, left: streamLimit}
			s.patience = longestSilence
			var err error
			for buffer := make([]byte, minStreamRate); err == nil; {
				_, err = s.Read(buffer)
				time.Sleep(time.Minute) // a slow store is not the sender's fault
			}
			if !errors.Is(err, test.want) {
				t.Errorf("at %d bytes a second: %v, want %v", test.piece, err, test.want)
			}
		})
	}
}
