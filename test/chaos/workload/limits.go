package workload

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/history"
	"ringlet/test/rig"
)

const (
	previewer = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
	password  = "open sesame"
)

// limited makes a link for up to three people. Twice, people open it on an edge and several nodes at once, sometimes after a bot.
func (s story) limited() {
	op := history.Op{Kind: history.Create, URL: s.newURL(), MaxClicks: 1 + s.random.IntN(3)}
	fields := rig.Fields{"longUrl": op.URL, "style": s.style(), "maxClicks": op.MaxClicks}
	if !s.makeGuarded(&op, fields) {
		return
	}
	for range 2 {
		if !wait.For(s.ctx, s.upTo(2*time.Second)) {
			return
		}
		if s.random.IntN(2) == 0 {
			together(s.withEdge(1), func(n Node) { s.preview(n, &op, previewer, nil) })
		}
		nodes := s.withEdge(s.random.IntN(5))
		// Two of them may meet on one node.
		s.followOn(slices.Concat(nodes, nodes[:s.random.IntN(2)]), op.Code)
	}
	s.stats(s.node(), op.Code, false)
}

// locked makes a link with a password. On a node and an edge, a visitor gives the right one, and then none and a wrong one.
func (s story) locked() {
	op := history.Op{Kind: history.Create, URL: s.newURL(), Locked: true}
	if !s.makeGuarded(&op, rig.Fields{"longUrl": op.URL, "style": s.style(), "password": password}) {
		return
	}
	together(s.withEdge(1), func(n Node) {
		s.unlock(n, op.Code)
		s.preview(n, &op, browser, nil)
		s.preview(n, &op, browser, url.Values{"password": {"not " + password}})
	})
}

func (s story) makeGuarded(op *history.Op, fields rig.Fields) (acknowledged bool) {
	op.Code = decode[rig.Link](s.send(s.node(), op, http.MethodPost, links, fields)).Code
	s.Recorder.Op(*op)
	if op.Acknowledged() {
		s.keep(&s.guarded, op.Code)
	}
	return op.Acknowledged()
}

// unlock gives a link's password. The 303 that answers a form is recorded as any other redirect.
func (w *Workload) unlock(n Node, code string) {
	op := history.Op{Kind: history.Follow, Code: code}
	op.URL = w.send(n, &op, http.MethodPost, "/"+code, url.Values{"password": {password}}).Header.Get("Location")
	if op.Status == http.StatusSeeOther {
		op.Status = http.StatusFound
	}
	w.Recorder.Op(op)
}

// preview opens a link, or posts a form to it, and notes the destination if any part of the answer has it.
func (w *Workload) preview(n Node, link *history.Op, agent string, form any) {
	if !n.Ready() {
		return
	}
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	op := history.Op{Kind: history.Preview, Code: link.Code}
	res := w.sendAs(n, n.Client().With("User-Agent", agent), &op, method, "/"+link.Code, form)
	var answer strings.Builder
	_ = res.Header.Write(&answer)
	answer.Write(res.Body)
	if strings.Contains(answer.String(), link.URL) {
		op.URL = link.URL
	}
	w.Recorder.Op(op)
}
