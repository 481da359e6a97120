package listener

import (
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
)

// seenFor is how long a client that was found to be there is not looked for again.
const seenFor = 10 * time.Millisecond

// ClientLeft reports whether the client of a request has given up. A handler
// asks after a wait, and then does no more for it. It costs nothing on a node that keeps up.
func ClientLeft(ctx *fasthttp.RequestCtx) bool {
	c := connOf(ctx)
	return c != nil && c.clientLeft(time.Now())
}

func (c *conn) clientLeft(now time.Time) bool {
	waited := now.Sub(c.received)
	if c.doubtful {
		waited = max(waited, admission.Stale)
	}
	if waited < admission.Stale && !c.server.cfg.CPU.Behind(now) || now.Sub(c.seen) < seenFor {
		return false
	}
	client := inspect(c.socket.TCPConn)
	// A queued request has waited for its own client's sake. If that has left, the answer before has brought a reset.
	left := client.reset || !c.request.queued && client.left(max(waited, client.silent))
	if left {
		c.server.abandoned.Add(1)
	} else {
		c.seen = now
	}
	return left
}

// clientState is what the kernel knows of the other end of a connection.
type clientState struct {
	// closed says that it will send no more, and reset that it will read no more either.
	closed, reset bool
	// silent is the time since it last sent data, or else connected.
	silent time.Duration
}

// left judges a client that has waited so long. One that has closed at once may
// only have finished sending, as `nc` does, and be waiting for its answer.
func (s clientState) left(waited time.Duration) bool {
	return s.reset || s.closed && waited >= admission.Stale
}
