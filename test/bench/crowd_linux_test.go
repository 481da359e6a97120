package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

// threeRequests asks for /0, /1 and /2.
func threeRequests(c crowd, url string) crowd {
	numbered := stream{perSecond: 3, status: http.StatusFound, request: func(buffer []byte, i int) []byte {
		return fmt.Appendf(buffer, "GET /%d HTTP/1.1\r\nHost: test\r\n\r\n", i)
	}}
	return c.at(url).following(numbered, time.Second)
}

func TestACrowdGivesUpOnOneRequestAndSendsTheRest(t *testing.T) {
	t.Parallel()
	// Close waits for the first handler, which ends only if its client closes the connection.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/0":
			<-r.Context().Done()
		case "/1":
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			w.WriteHeader(http.StatusFound)
		}
	}))
	defer server.Close()
	got, err := threeRequests(crowd{KeepAlive: true}, server.URL).run(t.Context(), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	if got.Latencies[0] != abandoned || got.Latencies[1] != refused || got.Latencies[2] >= clientPatience {
		t.Errorf("got %v, want one given up, one refused and one answered", got.Latencies)
	}
}

func TestEachVisitorOfACrowdMakesAFullHandshake(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !r.TLS.DidResume {
			w.WriteHeader(http.StatusFound)
		}
	}))
	var opened atomic.Int64
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	got, err := threeRequests(crowd{}, server.URL).run(t.Context(), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	if opened.Load() != 3 || slices.Max(got.Latencies) >= clientPatience {
		t.Errorf("got %v over %d connections, want three answers over three", got.Latencies, opened.Load())
	}
}
