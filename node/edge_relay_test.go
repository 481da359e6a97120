package node_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	types "ringlet/client/wire"
	"ringlet/internal/service/probes"
	"ringlet/node"
	"ringlet/test/rig"
)

// startEdgeVia starts an edge whose own calls reach the server, and whose passed requests reach a handler.
func (s *server) startEdgeVia(handle http.HandlerFunc) *edge {
	target, err := url.Parse(s.node.URL())
	rig.Check(s.t, err)
	origin := httputil.NewSingleHostReverseProxy(target)
	origin.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	between := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.RequestURI, "/-/edge/") {
			origin.ServeHTTP(w, r)
			return
		}
		w.Header().Set("X-Ringlet-Edge-Verdict", "accepted")
		handle(w, r)
	}))
	s.t.Cleanup(between.Close)
	return s.startEdge(func(c *node.EdgeConfig) { c.Origins = []string{between.URL} })
}

// sendText sends a request exactly as it is written, and keeps its side of the connection open.
func (e *edge) sendText(request string) reply {
	conn, err := net.Dial("tcp", addressOf(e.server))
	rig.Check(e.t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, request)
	rig.Check(e.t, err)
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	return newReply(e.t, res, err)
}

func TestAnEdgePassesGuardedVisitsWithTheirVisitor(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	s.call(http.MethodPost, domainsPath, object{"name": "go.test"}).is(201)
	s.create(object{"longUrl": otherPage, "alias": "once", "domain": "go.test", "maxClicks": 1})
	s.create(object{"longUrl": page, "alias": "once", "maxClicks": 2})
	s.create(object{"longUrl": page, "alias": "doc", "password": "open sesame"})
	eventually(t, "the edge knows the domain", func() bool { return e.visit("", "Host", "go.test").status == 404 })

	e.click("once", "Host", "go.test").leadsTo(otherPage)
	e.click("once", "Host", "go.test").is(410)
	e.click("once", "CF-IPCountry", "NZ", "X-Ringlet-Edge-Country", "FR", "X-Ringlet-Edge-Host", "go.test").leadsTo(page)
	s.click("once", "CF-IPCountry", "NZ", "X-Ringlet-Edge-Country", "FR", "X-Ringlet-Edge", "forged").leadsTo(page)
	got := s.stats("links/once", "", 2)
	equal(t, "countries", got.Countries, []share{{"NZ", 2}})
	mentions(t, fmt.Sprint(got.Regions), "{sydney 1}")

	e.visit("doc").showsForm(200, "needs a password")
	eventually(t, "a guesser is held back", func() bool { return e.submit("doc", "wrong", "X-Forwarded-For", "203.0.113.1").status == 429 })
	e.submit("doc", "open sesame", "X-Forwarded-For", "203.0.113.2").letsIn(page)

	e.cutOff()
	e.visit("doc").shows(503, "")
	e.get("doc").has("Retry-After", "2").refused(503, "nothing was done")
}

func TestAnEdgePassesTheAPIAndTheApp(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	e.delete(e.create(object{"longUrl": page}).Code).is(204)
	e.visit("api/v1/links").has("Www-Authenticate", "Bearer").refused(401, "missing")

	app := e.visit("-/").is(200)
	equal(t, "the app", app.body, s.visit("-/").body)
	e.visit("-/", "If-None-Match", app.header.Get("Etag")).is(304)
	e.send(http.MethodHead, e.node.URL()+"/-/", nil).is(200).has("Content-Length", fmt.Sprint(len(app.body)))
	signedIn := e.send(http.MethodPost, e.node.URL()+"/api/session", object{"key": adminKey}, "X-Ringlet-CSRF", "1", "Origin", e.node.URL())
	cookie, _, _ := strings.Cut(signedIn.is(200).header.Get("Set-Cookie"), ";")
	e.visit("api/v1/links", "Cookie", cookie).is(200).has("X-Ringlet-Edge-Verdict", "")

	// A reader of this type is sent in chunks.
	file := "url,ref\n"
	for i := range 4 {
		file += fmt.Sprintf("%s?%s,r%d\n", page, strings.Repeat("a", 6000), i)
	}
	job := e.upload(types.JobDone, "tag=spring", io.MultiReader(strings.NewReader(file)))
	equal(t, "the returned file", e.returnedFile(job), s.returnedFile(job))
	e.sendText("POST /api/v1/links/batch HTTP/1.1\r\nHost: x\r\nContent-Length: 5000000\r\n\r\n[").refused(401)
	e.call(http.MethodPost, batchPath, strings.Repeat(" ", 11<<20)).refused(413)

	issued := decode[types.Probe](s.call(http.MethodGet, "/api/v1/domains/short.test/probe", nil).is(200))
	_, token, _ := strings.Cut(issued.URL, probes.Path)
	seen, err := probes.Decrypt(issued.Secret, []byte(e.visit("-/probe/"+token, "Connection", probes.HopOption).is(200).body))
	rig.Check(t, err)
	equal(t, "a probe", fmt.Sprintln(seen.Edge, seen.Host, seen.KeptHopOption), fmt.Sprintln(edgeName, addressOf(e.server), true))

	e.visit("api/v1/links", "X-Ringlet-Edge", "other").refused(421, "--origin")
	e.send(http.MethodPost, e.node.URL()+"/-/edge/v1/status", "{}", "Authorization", "Bearer "+e.key).refused(421, "--origin")
}

func TestAnOriginBelievesOnlyAnEdgesKey(t *testing.T) {
	t.Parallel()
	s := start(t)
	key := s.newKey(object{"name": "edge", "scopes": scopes("edge")})
	s.create(object{"longUrl": page, "alias": "sale", "cdnTtl": "1h"})
	passed := func(path, key string) reply {
		return s.visit(path, "X-Ringlet-Edge", edgeName, "X-Ringlet-Edge-Key", key, "X-Ringlet-Edge-Address", "203.0.113.1")
	}
	mentions(t, s.visit("sale").header.Get("Cache-Control"), "s-maxage")
	passed("sale", key.Key).has("X-Ringlet-Edge-Verdict", "accepted").has("Cache-Control", "private, no-store").leadsTo(page)
	passed("api/v1/links", key.Key).refused(401, "missing")
	passed("sale", "wrong").has("X-Ringlet-Edge-Verdict", "refused").refused(401)
	passed("sale", adminKey).has("X-Ringlet-Edge-Verdict", "refused").refused(403)
}

func TestAnEdgeKeepsARequestAsItIs(t *testing.T) {
	t.Parallel()
	e := start(t).startEdgeVia(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("X-Ringlet-Edge-Key")
		w.Header()["Set-Cookie"] = []string{"a=1; Path=/", "a=2; Path=/api/"}
		w.Header().Set("Location", "../A%2f b")
		fmt.Fprintln(w, r.Method, r.RequestURI, r.Header)
	})
	for _, target := range []string{"/api/a%2fb/../{é}?x=%zz&&y=+", "/-/a?", "//api/a%2fb"} {
		got := e.sendText("GET "+target+" HTTP/1.1\r\nHost: go.test:81\r\nConnection: X-Hop\r\nX-Hop: 1\r\nCookie: a=1;b\r\n"+
			"X-Forwarded-For: 203.0.113.1\r\nX-Ringlet-Edge-Https: x\r\n\r\n").is(200).has("Location", "../A%2f b")
		equal(t, "the request", got.body, "GET "+target+
			" map[Cookie:[a=1;b] X-Ringlet-Edge:[sydney] X-Ringlet-Edge-Address:[203.0.113.1] X-Ringlet-Edge-Host:[go.test:81]]\n")
		equal(t, "the cookies", got.header["Set-Cookie"], []string{"a=1; Path=/", "a=2; Path=/api/"})
	}
}

func TestAnEdgeRepeatsNothingAndPassesOnNoDoubtfulAnswer(t *testing.T) {
	t.Parallel()
	s := start(t)
	var dropped atomic.Int32
	e := s.startEdgeVia(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RawQuery {
		case "drop":
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		case "cut":
			fmt.Fprint(w, strings.Repeat("a", 64<<10))
			panic(http.ErrAbortHandler)
		case "refused":
			w.Header().Set("X-Ringlet-Edge-Verdict", "refused")
			w.WriteHeader(http.StatusUnauthorized)
		case "unmarked":
			w.Header().Del("X-Ringlet-Edge-Verdict")
			http.Redirect(w, r, otherPage, http.StatusFound)
		}
	})
	s.create(object{"longUrl": page, "alias": "once", "maxClicks": 1})
	e.click("once?drop").shows(503, "")
	e.click("api/v1/once?drop").refused(503, "may or may not")
	equal(t, "the requests that arrived", dropped.Load(), 2)
	e.click("once?unmarked").shows(503, "")
	e.click("api/v1/once?unmarked").has("Location", "").refused(503)
	e.click("once?refused").shows(503, "")
	e.visit("api/v1/links?refused").refused(503, "not been let in")
	equal(t, "a cut download", e.visit("api/v1/backup?cut").body, io.ErrUnexpectedEOF.Error())
}

func TestAnEdgesPlainPort(t *testing.T) {
	t.Parallel()
	s := start(t)
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	trust := writeCertificate(t, certFile, keyFile)
	noACME := &logWatch{phrase: "the origin has no --acme"}
	s.create(object{"longUrl": page, "alias": "sale"})
	s.create(object{"longUrl": page, "alias": "once", "maxClicks": 1})
	s.create(object{"longUrl": page, "alias": "doc", "password": "open sesame"})
	e := s.startEdge(func(c *node.EdgeConfig) {
		c.TLSCert, c.TLSKey, c.HTTPListen, c.ACME = certFile, keyFile, "127.0.0.1:0", true
		c.Logger = slog.New(slog.NewTextHandler(noACME, nil))
	})
	equal(t, "the log says that --acme is of no use", noACME.seen.Load(), true)
	var leaked atomic.Bool
	e.pipe.Requests.Watch(func(piece []byte) {
		if strings.Contains(string(piece), adminKey) {
			leaked.Store(true)
		}
	})

	e.plain("GET", "/sale", nil).leadsTo(page)
	e.plain("GET", "/api/v1/sale", nil).leadsTo(page)
	e.plain("POST", "/once", nil, "Authorization", "Bearer "+adminKey).letsIn(page)
	ownPort := strings.Replace(e.node.URL(), "127.0.0.1", "short.test", 1)
	for host, secure := range map[string]string{"other.test": baseURL, "short.test:80": ownPort} {
		for _, path := range []string{"/-/", "/-/login?next=/-/keys", "/doc?a=b", "/api/v1/doc"} {
			e.plain("GET", path, nil, "Host", host).leadsTo(secure + path)
		}
		e.plain("POST", "/doc", "password=open+sesame", "Host", host).is(303).has("Location", secure+"/doc")
	}
	e.plain("GET", linksPath, nil, "Authorization", "Bearer "+adminKey).refused(403, "use "+baseURL, "crossed the network")
	e.plain("POST", "/api/session", object{"key": adminKey}).refused(403, "crossed the network")
	e.plain("GET", "/rest/v3/short-urls", nil, "X-Api-Key", adminKey).refused(403, "crossed the network")
	e.plain("GET", "/rest/v3/short-urls/shorten?apiKey="+adminKey, nil).refused(403, "crossed the network")
	e.plain("GET", linksPath, nil, "Cookie", "ringlet_session="+adminKey).refused(403, "use "+baseURL)
	equal(t, "a key has left the edge", leaked.Load(), false)

	e.transport.TLSClientConfig = trust
	e.submit("doc", "open sesame").letsIn(page)
	e.get("sale").is(200)
}

func TestAnEdgeDoesNotWaitForTheBodyOfARefusedCall(t *testing.T) {
	t.Parallel()
	e := start(t).startEdgeVia(func(w http.ResponseWriter, _ *http.Request) {
		// As nginx does, this asks for the body whatever the origin will say.
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 100 Continue\r\n\r\n")
		_, _ = conn.Read(make([]byte, 1))
		fmt.Fprint(conn, "HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n")
		_, _ = io.Copy(io.Discard, conn)
	})
	w := e.dial().write(postHead(batchPath, contentLength(100_000)) + strings.Repeat(" ", 20_000))
	// The edge would wait ten seconds for more.
	rig.Check(t, w.conn.SetReadDeadline(time.Now().Add(9*time.Second)))
	w.read().is(401)
}
