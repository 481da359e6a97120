package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"ringlet/internal/server/api"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/edges/protocol"
)

// maxHeldBytes is the largest answer that is held whole. Any other is streamed, which ends the client's connection.
const maxHeldBytes = 1 << 20

var errRefused = errors.New("it refuses this edge")

// answer gives the client the origin's answer. abort ends a wait for more of it.
func (x *exchange) answer(res *http.Response, watch watchdog, abort func()) error {
	if err := x.checkVerdict(res); err != nil {
		return err
	}
	head := &x.ctx.Response.Header
	head.SetStatusCode(res.StatusCode)
	dropHopHeaders(res.Header)
	for name, values := range res.Header {
		for _, value := range values {
			head.Add(name, value)
		}
	}
	var err error
	from := watchedReader{res.Body, watch}
	switch {
	case x.ctx.IsHead():
		head.SetContentLength(int(res.ContentLength))
	case res.ContentLength >= 0 && res.ContentLength <= maxHeldBytes:
		_, err = io.Copy(x.ctx, from)
	default:
		err = x.stream(from, abort)
	}
	if err != nil {
		x.ctx.Response.Reset()
	}
	return err
}

// checkVerdict refuses an answer that is not meant for the client.
func (x *exchange) checkVerdict(res *http.Response) error {
	switch res.Header.Get(protocol.HeaderVerdict) {
	case protocol.Accepted:
		return nil
	case protocol.Refused:
		return fmt.Errorf("%w with %d", errRefused, res.StatusCode)
	}
	// A node of an earlier release looks for a link in the domain of the origin's own name. A link has spellings under /api/ too.
	redirects := res.StatusCode/100 == 3 && res.StatusCode != http.StatusNotModified
	if x.visit || redirects {
		return fmt.Errorf("its answer %d is from a proxy, or from a release that knows no edges", res.StatusCode)
	}
	return nil
}

func (x *exchange) stream(from io.Reader, abort func()) error {
	// The origin knows which downloads may pause for long, and ends the others itself.
	listener.AllowPauses(x.ctx, api.BackupPause)
	return listener.Stream(context.Background(), x.ctx, func(ctx context.Context, to io.Writer) error {
		defer context.AfterFunc(ctx, abort)()
		_, err := io.Copy(to, from)
		return err
	})
}

type watchedReader struct {
	from  io.Reader
	watch watchdog
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.watch.restart()
	defer r.watch.pause()
	return r.from.Read(p)
}
