package cluster

import (
	"net/http"
	"net/url"
	"testing"

	"ringlet/test/rig"
)

// guess posts a password to a link, and returns the status.
func (n *node) guess(t *testing.T, l rig.Link, password string) int {
	t.Helper()
	visitor := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	defer visitor.CloseIdleConnections()
	answer, err := visitor.PostForm(n.URL+"/"+l.Code, url.Values{"password": {password}})
	rig.Check(t, err)
	defer answer.Body.Close()
	return answer.StatusCode
}

func TestTwoNodesShareAPasswordItsRetryAndItsLimit(t *testing.T) {
	nodes := newRegion(t).ring("ab")
	fields := rig.Fields{"longUrl": rig.NewURL(), "password": "open sesame"}
	var made rig.Link
	rig.Eventually(t, func() (err error) {
		made, err = nodes[0].With("Idempotency-Key", "k").Create(fields)
		return err
	})
	if again := nodes[1].With("Idempotency-Key", "k").MustCreate(t, fields); again.Code != made.Code {
		t.Fatalf("a retry on another node made %s, and not %s", again.Code, made.Code)
	}
	for _, n := range nodes {
		if status := n.guess(t, made, "open sesame"); status != http.StatusSeeOther {
			t.Fatalf("the right password got %d", status)
		}
	}

	failures := growth(t, "ringlet_peer_failures_total", nodes...)
	checked := 0
	for i := range 20 {
		if nodes[i%2].guess(t, made, "wrong") == http.StatusForbidden {
			checked++
		}
	}
	// After a call that timed out, a node counts for itself.
	if checked > 11 && failures() == 0 {
		t.Errorf("%d wrong guesses from one address were checked", checked)
	}
}
