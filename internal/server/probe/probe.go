// Package probe answers the requests of "ringlet domain check". They bypass the API, since they have no key and may be large.
package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link/destination"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server/api"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/probes"
	"ringlet/internal/transfer/upload"
	"ringlet/internal/visitor"
)

const (
	// firstTurn is about what a probe costs the processor.
	firstTurn = 20 * time.Microsecond
	// bodyTimeout is far longer than a check sends for.
	bodyTimeout = time.Minute
	bodyPiece   = 64 << 10
)

// Handler handles the paths that [Owns] reports.
type Handler struct {
	Probes  *probes.Service
	Proxies *visitor.Proxies
	CPU     *admission.CPU
	Region  string
	// ReadOnly reports whether the server is being moved.
	ReadOnly func() bool
}

// Owns reports whether a path, as it was sent, is a probe's.
func Owns(path []byte) bool { return bytes.HasPrefix(path, []byte(probes.Path)) }

// Serve says what it sees of a request. Without a token in force, it reads no body and tells nothing.
func (h *Handler) Serve(req *fasthttp.RequestCtx) {
	if h.CPU.Admit(admission.Anonymous, firstTurn) != nil {
		api.Refuse(req, http.StatusServiceUnavailable, "this node is overloaded; try again shortly")
		return
	}
	secret, ok := h.Probes.Verify(strings.TrimPrefix(string(req.URI().PathOriginal()), probes.Path))
	if !ok {
		api.Refuse(req, http.StatusNotFound, "there is no such probe")
		return
	}
	if err := h.discardBody(req); err != nil {
		status, detail := listener.Explain(err)
		api.Refuse(req, status, detail)
		return
	}
	body, err := h.observe(req).Encrypt(secret)
	if err != nil {
		api.Refuse(req, http.StatusInternalServerError, err.Error())
		return
	}
	if req.QueryArgs().Has(probes.LongLocation) {
		req.Response.Header.Set("Location", "/"+strings.Repeat("a", destination.MaxBytes-1))
	}
	req.Response.Header.Set("Cache-Control", cdn.NoStore)
	req.Success("application/octet-stream", body)
}

// discardBody takes as much as an upload may have, in turns with other work.
func (h *Handler) discardBody(req *fasthttp.RequestCtx) error {
	body, err := listener.StreamBody(req, upload.MaxBytes)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(h.CPU.WithTask(context.Background(), admission.Anonymous, firstTurn), bodyTimeout)
	defer cancel()
	for ctx.Err() == nil {
		_, err := io.CopyN(io.Discard, body, bodyPiece)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		admission.Yield(ctx)
	}
	return ctx.Err()
}

func (h *Handler) observe(req *fasthttp.RequestCtx) *probes.Answer {
	answer := &probes.Answer{
		Region:   h.Region,
		ReadOnly: h.ReadOnly(),
		Host:     string(req.Host()),
		Domain:   h.Probes.Domains.ForHost(req.Host()).Name,
		Arrival:  arrivalOf(req, h.Proxies),
	}
	if relayed := visitor.RelayedOf(req); relayed != nil {
		answer.Edge = relayed.Edge
		_ = json.Unmarshal(req.Request.Header.Peek(protocol.HeaderArrival), &answer.Arrival) // without it, this node's own stays
	}
	return answer
}

// DescribeArrival returns an edge's [protocol.HeaderArrival].
func DescribeArrival(req *fasthttp.RequestCtx, proxies *visitor.Proxies) string {
	text, _ := json.Marshal(arrivalOf(req, proxies)) // none of its fields can fail
	return string(text)
}

func arrivalOf(req *fasthttp.RequestCtx, proxies *visitor.Proxies) probes.Arrival {
	head := &req.Request.Header
	arrival := probes.Arrival{TLS: req.IsTLS(), KeptHopOption: bytes.Contains(head.Peek("Connection"), []byte(probes.HopOption))}
	if tcp, ok := req.RemoteAddr().(*net.TCPAddr); ok {
		arrival.Peer = tcp.AddrPort()
	}
	arrival.Visitor, arrival.PeerTrusted = proxies.Client(req.RemoteAddr(), head)
	for _, list := range head.PeekAll("X-Forwarded-For") {
		arrival.ForwardedFor = append(arrival.ForwardedFor, strings.Fields(strings.ReplaceAll(string(list), ",", " "))...)
	}
	return arrival
}
