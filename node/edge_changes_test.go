package node_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"ringlet/internal/concurrency/wait"
	"ringlet/node"
)

const clears = "ringlet_edge_cache_clears_total"

func (e *edge) comesToLeadTo(code, location string) {
	e.t.Helper()
	eventually(e.t, code+" leads to "+location, func() bool { return e.visit(code).header.Get("Location") == location })
}

func (e *edge) comesToAnswer(code string, status int, headers ...string) {
	e.t.Helper()
	eventually(e.t, code+" answers "+http.StatusText(status), func() bool { return e.visit(code, headers...).status == status })
}

// opened makes links, and has the edge cache them.
func (e *edge) opened(aliases ...string) {
	e.t.Helper()
	for _, alias := range aliases {
		e.origin.create(object{"longUrl": "https://" + alias + ".example/", "alias": alias})
		e.visit(alias).is(302)
	}
}

func TestChangesReachAnEdge(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.call(http.MethodPost, domainsPath, object{"name": "go.test"}).is(201)
	s.create(object{"longUrl": page, "alias": "branded", "domain": "go.test"})
	e := s.startEdge()
	e.opened("edited", "deleted", "blocked", "locked")
	e.visit("branded", "Host", "go.test").leadsTo(page)

	s.edit("edited", object{"longUrl": page}).is(200)
	s.delete("deleted").is(204)
	s.call(http.MethodPost, blocklistPath, object{"hosts": list("blocked.example")}).is(200)
	s.edit("locked", object{"password": "open sesame"}).is(200)
	s.call(http.MethodDelete, domainsPath+"/go.test", nil).is(204)
	e.comesToLeadTo("edited", page)
	e.comesToAnswer("deleted", 410)
	e.comesToAnswer("blocked", 410)
	e.comesToAnswer("locked", 200)
	e.comesToAnswer("branded", 410, "Host", "go.test")

	s.restore("deleted", object{}).is(200)
	s.call(http.MethodDelete, blocklistPath+"/blocked.example", nil).is(204)
	s.edit("locked", object{"password": nil}).is(200)
	for _, code := range []string{"deleted", "blocked", "locked"} {
		e.comesToLeadTo(code, "https://"+code+".example/")
	}
	equal(t, clears, e.metric(clears), 0)
}

func TestAnEdgeThatWasAwayCatchesUp(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	e.opened("edited", "untouched")
	e.cutOff()
	s.edit("edited", object{"longUrl": page}).is(200)
	e.visit("edited").leadsTo("https://edited.example/")

	reloaded := make(chan struct{}, 1)
	e.pipe.Answers.Watch(func(piece []byte) {
		if bytes.Contains(piece, []byte(`"record"`)) {
			wait.Offer(reloaded)
		}
	})
	misses := e.metric("ringlet_cache_misses_total")
	e.reconnect()
	<-reloaded
	eventually(t, "both links are cached", func() bool { return e.metric("ringlet_cache_links") == 2 })
	e.visit("edited").leadsTo(page)
	e.visit("untouched").leadsTo("https://untouched.example/")
	equal(t, "misses", e.metric("ringlet_cache_misses_total"), misses)
}

func TestAnEdgeDropsWhatItCannotVouchFor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, inFolder(dir))
	e := s.startEdge()
	e.opened("edited")
	e.cutOff()
	s.edit("edited", object{"longUrl": page}).is(200)
	s.stop()

	e.origin = start(t, inFolder(dir))
	e.reconnect()
	e.comesToLeadTo("edited", page)
	equal(t, clears, e.metric(clears), 1)
}

// withoutRewrites hides from an edge that links have changed, as if a mend's job had not got to them.
func withoutRewrites(t *testing.T, origin *server) string {
	target, _ := url.Parse(origin.node.URL())
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = origin.transport
	proxy.ModifyResponse = func(res *http.Response) error {
		body, err := io.ReadAll(res.Body)
		res.Body.Close()
		res.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"changes"`), []byte(`"ignored"`))))
		return err
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if r.URL.Path == "/-/edge/v1/links" && !bytes.Contains(body, []byte(`"visit"`)) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func TestAMendHoldsOnAnEdgeBeforeItsLinksAreRewritten(t *testing.T) {
	t.Parallel()
	s := start(t)
	front := withoutRewrites(t, s)
	e := s.startEdge(func(c *node.EdgeConfig) { c.Origins = []string{front} })
	made := s.campaign("spring", 1)[0]
	e.visit(made.Code).leadsTo(made.LongURL)
	s.mend("spring", object{"longUrl": newPage}).started()
	e.comesToLeadTo(made.Code, newPage)
}

func TestAnEdgeGoesOnServingAMendedCampaignItself(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	s.create(object{"longUrl": page + "/a", "alias": "mended", "tags": list("spring")})
	s.create(object{"longUrl": otherPage, "alias": "spared", "tags": list("spring")})
	e.visit("mended").is(302)
	e.visit("spared").is(302)
	s.await(s.mend("spring", object{"replacePrefix": object{"from": page, "to": newPage}}))
	e.comesToLeadTo("mended", newPage+"/a")

	passed := e.counting("GET /")
	eventually(t, "no visit is passed to the origin", func() bool {
		passed.Store(0)
		e.visit("mended").leadsTo(newPage + "/a")
		e.visit("spared").leadsTo(otherPage)
		return passed.Load() == 0
	})
}
