package workload

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/history"
	"ringlet/test/rig"
)

const previewer = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"

// limited makes a link for up to three people. Twice, people open it on several nodes at once, sometimes after a bot.
func (s story) limited() {
	op := history.Op{Kind: history.Create, URL: s.newURL(), MaxClicks: 1 + s.random.IntN(3)}
	fields := rig.Fields{"longUrl": op.URL, "style": s.style(), "maxClicks": op.MaxClicks}
	op.Code = decode[rig.Link](s.send(s.node(), &op, http.MethodPost, links, fields)).Code
	s.Recorder.Op(op)
	if !op.Acknowledged() {
		return
	}
	for range 2 {
		if !wait.For(s.ctx, s.upTo(2*time.Second)) {
			return
		}
		if s.random.IntN(2) == 0 {
			s.preview(s.node(), op.Code, op.URL)
		}
		nodes := s.nodes(1 + s.random.IntN(5))
		// Two of them may meet on one node.
		together(slices.Concat(nodes, nodes[:s.random.IntN(2)]), func(n Node) { s.follow(n, op.Code) })
	}
	s.stats(s.node(), op.Code)
}

// preview opens a link as a bot, and notes the destination if any part of the answer has it.
func (w *Workload) preview(n Node, code, destination string) {
	op := history.Op{Kind: history.Preview, Code: code}
	res := w.sendAs(n, n.Client().With("User-Agent", previewer), &op, http.MethodGet, "/"+code, nil)
	var answer strings.Builder
	_ = res.Header.Write(&answer)
	answer.Write(res.Body)
	if strings.Contains(answer.String(), destination) {
		op.URL = destination
	}
	w.Recorder.Op(op)
}
