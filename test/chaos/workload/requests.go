package workload

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"ringlet/test/chaos/history"
	"ringlet/test/rig"
)

const (
	links   = "/api/v1/links"
	browser = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
)

// Node is a Ringlet node or an edge as its callers see it.
type Node interface {
	Place() history.Place
	Client() *rig.Client
	// Ready is false from a stop until the next start passes its readiness
	// check. As behind a load balancer, a node gets no new request meanwhile.
	Ready() bool
}

// send makes a request, and fills in the operation's times and outcome.
func (w *Workload) send(n Node, op *history.Op, method, path string, body any) rig.Response {
	return w.sendAs(n, n.Client().With("User-Agent", browser), op, method, path, body)
}

// sendAs is send with one of the node's clients that has further headers.
func (w *Workload) sendAs(n Node, client *rig.Client, op *history.Op, method, path string, body any) rig.Response {
	op.Place = n.Place()
	op.Start = w.Recorder.Now()
	res, err := client.Do(method, path, body)
	op.End = w.Recorder.Now()
	op.Status = res.Status
	if err != nil {
		op.Detail = err.Error()
	} else if res.Status >= http.StatusBadRequest {
		op.Detail = decode[struct{ Detail string }](res).Detail
	}
	return res
}

// decode gives the zero value for an answer of another shape, which the checker then rejects.
func decode[T any](res rig.Response) (value T) {
	_ = json.Unmarshal(res.Body, &value)
	return value
}

func (w *Workload) newURL() string {
	return fmt.Sprintf("https://chaos.example/%s/%d", w.Name, w.urls.Add(1))
}

// create makes a generated link, which ends after life unless that is zero.
func (w *Workload) create(n Node, style string, life time.Duration) history.Op {
	op := history.Op{Kind: history.Create, URL: w.newURL()}
	fields := rig.Fields{"longUrl": op.URL, "style": style}
	if life != 0 {
		at := time.Now().Add(life).Truncate(time.Millisecond)
		op.Expires = at.Sub(w.Recorder.Began)
		fields["expiresAt"] = at
	}
	op.Code = decode[rig.Link](w.send(n, &op, http.MethodPost, links, fields)).Code
	w.Recorder.Op(op)
	return op
}

func (w *Workload) claim(n Node, alias string) history.Op {
	op := history.Op{Kind: history.Claim, Code: alias, URL: w.newURL()}
	w.send(n, &op, http.MethodPost, links, rig.Fields{"longUrl": op.URL, "alias": alias})
	w.Recorder.Op(op)
	return op
}

func (w *Workload) change(n Node, kind history.Kind, code string) {
	op := history.Op{Kind: kind, Code: code}
	switch kind {
	case history.Edit:
		op.URL = w.newURL()
		w.send(n, &op, http.MethodPatch, links+"/"+code, rig.Fields{"longUrl": op.URL, "disabled": false})
	case history.Disable:
		w.send(n, &op, http.MethodPatch, links+"/"+code, rig.Fields{"disabled": true})
	default:
		w.send(n, &op, http.MethodDelete, links+"/"+code, nil)
	}
	w.Recorder.Op(op)
}

// visit opens a link, and leaves the recording to the caller.
func (w *Workload) visit(n Node, code string) history.Op {
	op := history.Op{Kind: history.Follow, Code: code}
	op.URL = w.send(n, &op, http.MethodGet, "/"+code, nil).Header.Get("Location")
	return op
}

func (w *Workload) follow(n Node, code string) {
	if n.Ready() {
		w.Recorder.Op(w.visit(n, code))
	}
}

func (w *Workload) stats(n Node, code string, final bool) {
	// A stepped clock files its clicks hours away.
	day := func(offset int) string { return time.Now().AddDate(0, 0, offset).Format(time.DateOnly) }
	query := url.Values{"from": {day(-2)}, "to": {day(2)}}
	op := history.Op{Kind: history.Stats, Code: code, Counts: map[string]int{}, Final: final}
	type share struct {
		Name   string
		Clicks int
	}
	stats := decode[struct{ Regions []share }](w.send(n, &op, http.MethodGet, links+"/"+code+"/stats?"+query.Encode(), nil))
	for _, region := range stats.Regions {
		op.Counts[region.Name] = region.Clicks
	}
	w.Recorder.Op(op)
}

func (w *Workload) readChanges(n Node, code string, final bool) {
	op := history.Op{Kind: history.ReadChanges, Code: code, Final: final}
	type change struct {
		Action        string
		Before, After history.Version
	}
	kinds := map[string]history.Kind{"link.created": history.Create, "link.updated": history.Edit, "link.deleted": history.Delete}
	answer := decode[struct{ Changes []change }](w.send(n, &op, http.MethodGet, links+"/"+code+"/history?limit=1000", nil))
	for _, c := range slices.Backward(answer.Changes) {
		op.Changes = append(op.Changes, history.Change{Kind: kinds[c.Action], Before: c.Before, After: c.After})
	}
	w.Recorder.Op(op)
}

func (w *Workload) health(n Node) {
	op := history.Op{Kind: history.Health}
	w.send(n, &op, http.MethodGet, "/-/region-health", nil)
	w.Recorder.Op(op)
}
