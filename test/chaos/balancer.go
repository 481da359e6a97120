package main

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"ringlet/internal/service/edges/protocol"
	"ringlet/test/chaos/history"
)

// balancer is an edge's origin in one region. It ends TLS, and gives each request to the next node that runs, frozen or not.
type balancer struct {
	url      string
	edge     string
	nodes    []*node
	recorder *history.Recorder
	toNodes  *http.Transport
	turn     atomic.Int64

	server  http.Server
	serving sync.WaitGroup
}

func (r *run) newBalancer(s *site, region string) (*balancer, error) {
	inside := s.network.Region(region)
	address := net.JoinHostPort(inside.Address(1), "443")
	port, err := inside.Listen(address)
	if err != nil {
		return nil, err
	}
	b := &balancer{
		url: "https://" + address, edge: s.place.Node, recorder: r.recorder,
		nodes: slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return n.place.Region != region }),
		// A kept connection could be to a node that has since been restarted.
		toNodes: &http.Transport{DialContext: r.network.Region(region).Dial, DisableKeepAlives: true},
	}
	b.server = http.Server{Handler: b, ErrorLog: log.New(io.Discard, "", 0)}
	b.serving.Go(func() { _ = b.server.ServeTLS(port, s.tls.ServerFile, s.tls.ServerFile) }) // It ends with close.
	return b, nil
}

func (b *balancer) close() {
	_ = b.server.Close() // Nothing more is wanted of it.
	b.serving.Wait()
}

func (b *balancer) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	running := slices.DeleteFunc(slices.Clone(b.nodes), func(n *node) bool { return !n.Ready() })
	if len(running) == 0 {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	n := running[int(b.turn.Add(1))%len(running)]
	call := history.Call{From: b.edge, To: n.place, Span: history.Span{Start: b.recorder.Now()}}
	defer func() {
		call.End = b.recorder.Now()
		if bearsOnVisits(req.URL.Path) {
			b.recorder.Call(call)
		}
	}()
	proxy := httputil.ReverseProxy{
		Transport: b.toNodes, ErrorLog: b.server.ErrorLog,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(n.client.URL, "://")
			r.SetXForwarded()
		},
		ModifyResponse: func(res *http.Response) error {
			call.Answered = res.StatusCode < http.StatusInternalServerError
			return nil
		},
	}
	proxy.ServeHTTP(w, req)
}

// bearsOnVisits leaves out the health checks and the clicks, which also go to origins that the edge does not follow.
func bearsOnVisits(path string) bool {
	return path == protocol.PathSync || path == protocol.PathLinks || !strings.HasPrefix(path, protocol.Prefix)
}
