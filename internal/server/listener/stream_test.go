package listener

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/test/rig"
)

func TestAStreamThatIsCutShortNeverLooksWhole(t *testing.T) {
	bothKinds(t, func(t *testing.T, serverTLS, clientTLS *tls.Config) {
		body := strings.Repeat("row\n", streamPiece)
		headRead := make(chan struct{}, 1)
		s := serve(t, port(t), Config{TLS: serverTLS, Handler: func(req *fasthttp.RequestCtx) {
			err := Stream(t.Context(), req, func(_ context.Context, w io.Writer) error {
				path := string(req.Path())
				if path == "/refused" {
					return errors.New("refused")
				}
				_, err := io.WriteString(w, body)
				if path == "/cut" {
					<-headRead
					return errors.New("cut")
				}
				return err
			})
			if err != nil {
				req.Error(err.Error(), http.StatusServiceUnavailable)
			}
		}})
		for _, version := range []string{"1.1", "1.0"} {
			ask := func(path string) *client {
				return dial(t, s, clientTLS).send("GET " + path + " HTTP/" + version + "\r\nHost: short.test\r\n\r\n")
			}
			if got, _ := ask("/whole").expect(http.StatusOK); got != body {
				t.Errorf("HTTP/%s: got %d of %d bytes", version, len(got), len(body))
			}
			ask("/refused").expect(http.StatusServiceUnavailable)

			res, err := http.ReadResponse(ask("/cut").in, nil)
			rig.Check(t, err)
			headRead <- struct{}{}
			if _, err := io.ReadAll(res.Body); err == nil {
				t.Errorf("HTTP/%s: a body that was cut short ended without an error", version)
			}
			res.Body.Close()
		}
	})
}

func TestAStalledClientHoldsNoStreamForEver(t *testing.T) {
	for name, pause := range map[string]time.Duration{"its pause is too long": time.Millisecond, "the server stops": time.Hour} {
		t.Run(name, func(t *testing.T) {
			begun, ended := make(chan struct{}), make(chan struct{})
			s := serve(t, port(t), Config{Handler: func(req *fasthttp.RequestCtx) {
				defer close(ended)
				AllowPauses(req, pause)
				_ = Stream(t.Context(), req, func(_ context.Context, w io.Writer) (err error) {
					close(begun)
					for err == nil {
						_, err = w.Write(make([]byte, streamPiece))
					}
					return err
				})
			}})
			dial(t, s, nil).send("GET / HTTP/1.1\r\nHost: short.test\r\n\r\n")
			<-begun
			if pause == time.Hour {
				time.AfterFunc(100*time.Millisecond, s.endStreams) // by then the socket is most likely full
			}
			select {
			case <-ended:
			case <-time.After(writeTimeout / 2):
				t.Error("the stream goes on")
			}
		})
	}
}
