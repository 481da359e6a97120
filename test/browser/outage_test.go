package browser

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"ringlet/test/rig"
)

// outage is a proxy in front of a site. While it is on, it answers as a node does
// when another region is out of reach; test/regions has those answers from real ones.
type outage struct {
	proxy
	// regionDown makes lists incomplete, and noMajority makes each link of a move fail.
	regionDown, noMajority atomic.Bool
}

func newOutage(s *site) *outage {
	o := &outage{}
	o.proxy = newProxy(s, func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		moves := strings.HasSuffix(r.URL.Path, "/move")
		lists := moves || r.Method == http.MethodGet && r.URL.Path == "/api/v1/links"
		switch {
		case lists && o.regionDown.Load() && r.URL.Query().Get("partial") != "true":
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(http.StatusServiceUnavailable)
			_, _ = io.WriteString(w, `{"status":503,"detail":"the region eu does not answer"}`)
		case lists && o.regionDown.Load():
			answer := httptest.NewRecorder()
			r.Header.Del("Accept-Encoding")
			site.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(bytes.Replace(answer.Body.Bytes(), []byte("{"), []byte(`{"incomplete":true,`), 1))
		case moves && o.noMajority.Load():
			failure := rig.Fields{"shortUrl": s.URL + "/stuck", "status": http.StatusServiceUnavailable, "detail": "too few replicas answer"}
			w.Header().Set("Content-Type", "application/json")
			page := rig.Fields{"examined": 1, "changed": 0, "unchanged": 0, "failed": []any{failure}, "samples": []any{}, "next": nil}
			_ = json.NewEncoder(w).Encode(page)
		default:
			site.ServeHTTP(w, r)
		}
	})
	return o
}

func TestAMoveIsNotDoneWhileLinksAreLeft(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.editorOf("sales")
	s.recipients("sale", 1)
	o := newOutage(s)
	p := o.open(t, "/-/campaigns/sale/move")
	p.pick("Move to", "sales")
	p.click("Move links")

	o.noMajority.Store(true)
	p.click("Move to sales")
	p.sees("Not finished", "The server could not store the move of 1 link.")

	o.noMajority.Store(false)
	o.regionDown.Store(true)
	p.click("Run again")
	p.click("Move to sales")
	p.sees("A region does not answer", "Not finished", "At least 1 link moved")
	s.hasLinks(0)
}

func TestListsSayWhenARegionIsMissing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.recipients("sms", 3)
	o := newOutage(s)
	o.regionDown.Store(true)
	p := o.open(t, "/-/links")
	const warning = "links made there may be missing"
	p.sees(warning, "3 links, newest first")
	p.open("/-/")
	p.sees(warning)

	p.open("/-/campaigns/sms/clicked")
	p.rows("Recipients", 3)
	p.sees(warning)
}
