package node_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/node"
)

// counting returns how many of the edge's requests so far have had a text.
func (e *edge) counting(text string) *atomic.Int64 {
	var count atomic.Int64
	e.pipe.Requests.Watch(func(piece []byte) { count.Add(int64(bytes.Count(piece, []byte(text)))) })
	return &count
}

func TestAnEdgeDecidesAsANodeDoes(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *node.Config) { c.CDNTTL = time.Hour })
	s.call(http.MethodPost, domainsPath, `{"name": "go.test", "rootUrl": "`+otherPage+`", `+bothFiles+`}`).is(201)
	s.create(object{"longUrl": page, "alias": "a", "redirect": 301, "cdnTtl": "1h", "forwardQuery": true})
	s.create(object{"longUrl": otherPage, "alias": "a", "domain": "go.test"})
	s.create(object{"longUrl": page, "alias": "ruled", "rules": list(rule(otherPage, object{"os": list("ios"), "country": list("JP")}))})
	s.create(object{"longUrl": page, "alias": "split", "split": list(side(page, 1), side(otherPage, 1))})
	s.create(object{"longUrl": page, "alias": "brief", "ttl": "1h"})
	e := s.startEdge()
	for _, code := range []string{"a", "ruled", "split", "brief"} {
		e.visit(code).has("Surrogate-Key", "")
	}
	e.visit("a", "Host", "go.test").leadsTo(otherPage)

	e.cutOff()
	e.visit("a?x=1").is(301).has("Location", page+"?x=1").has("Cache-Control", "private, max-age=86400")
	e.visit("a", "Host", "www.go.test").leadsTo(otherPage)
	e.visit("", "Host", "go.test").leadsTo(otherPage)
	e.servesAppFile("go.test", applePath, appleFile)
	for host, status := range map[string]int{"go.test": 200, "short.test": 200, "other.test": 404} {
		e.send(http.MethodGet, e.node.InternalURL()+"/-/served?domain="+host, nil).is(status)
	}
	e.servesAppFile("go.test", androidPath, androidFile)
	e.visit("ruled", "User-Agent", iPhone, "X-Forwarded-For", "133.11.0.1").leadsTo(otherPage)
	e.visit("ruled", "User-Agent", iPhone).leadsTo(page)
	for n := range 20 {
		from := []string{"X-Forwarded-For", fmt.Sprint("198.51.100.", n)}
		e.visit("split", from...).leadsTo(s.visit("split", from...).header.Get("Location"))
	}
	e.visit("brief").leadsTo(page)
	s.clock.advance(time.Hour)
	e.visit("brief").is(410)
}

func TestAnEdgeServesItsCacheWithoutAnOrigin(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	opened, unopened := s.create(object{"longUrl": page}), s.create(object{"longUrl": otherPage})
	e.visit(opened.Code).leadsTo(page)

	e.cutOff()
	e.visit(opened.Code).leadsTo(page)
	e.visit(unopened.Code).is(503).has("Retry-After", "2")
	e.visit("unknown").is(503)
	e.visit("-/readyz").is(200)

	e.reconnect()
	e.visit(unopened.Code).leadsTo(otherPage)
	e.visit("unknown").is(404)
}

func TestAMissCostsAnEdgeOneCall(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	lookups := e.counting("POST /-/edge/v1/links")
	s.create(object{"longUrl": page, "alias": "Sale"})
	e.visit("Sale").leadsTo(page)
	e.visit("Sale").leadsTo(page)
	equal(t, "calls for a link", lookups.Load(), 1)
	e.visit("sale").leadsTo(page)
	equal(t, "and for its other letter case", lookups.Load(), 2)
	e.visit("New").is(404)
	equal(t, "and for an unknown code", lookups.Load(), 3)

	before := e.pipe.Accepted.Load()
	sent := s.campaign("spring", 100)
	for _, made := range sent {
		e.visit(made.Code).leadsTo(made.LongURL)
	}
	// Its checks may have opened their spare ones meanwhile.
	if opened := e.pipe.Accepted.Load() - before; opened > 10 {
		t.Errorf("%d misses opened %d connections", len(sent), opened)
	}
}

func TestANewLinkWorksAtOnceOnAnEdge(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	caught, release := e.pipe.Requests.HoldNext("/-/edge/v1/sync")
	defer release()
	<-caught
	e.visit("sale").is(404)
	s.create(object{"longUrl": page, "alias": "sale"})
	e.visit("sale").leadsTo(page)

	s.call(http.MethodPost, domainsPath, object{"name": "go.test"}).is(201)
	s.create(object{"longUrl": otherPage, "alias": "fresh", "domain": "go.test"})
	e.visit("fresh", "Host", "go.test").leadsTo(otherPage)
}

func TestAnEdgeIsNotToldWhereAGuardedLinkLeads(t *testing.T) {
	t.Parallel()
	const hidden = "https://hidden.example/"
	s := start(t)
	e := s.startEdge()
	var mu sync.Mutex
	var heard []byte
	e.pipe.Answers.Watch(func(piece []byte) {
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, piece...)
	})
	settings := object{"longUrl": hidden, "fallbackUrl": hidden + "late", "rules": list(rule(hidden+"ios", object{"os": list("ios")}))}
	for alias, guard := range map[string]object{"locked": {"password": "open sesame"}, "limited": {"maxClicks": 5}} {
		guard["alias"], guard["tags"] = alias, list("spring")
		maps.Copy(guard, settings)
		s.create(guard)
		e.visit(alias).is(200)
	}
	s.await(s.mend("spring", object{"longUrl": hidden + "mended"}))
	s.create(object{"longUrl": page, "alias": "open"})
	e.visit("open").leadsTo(page)
	s.edit("open", object{"longUrl": otherPage}).is(200)
	e.comesToLeadTo("open", otherPage)
	e.visit("locked").is(200)

	mu.Lock()
	defer mu.Unlock()
	for _, field := range regexp.MustCompile(`"record":"([^"]*)"`).FindAllSubmatch(heard, -1) {
		heard, _ = base64.StdEncoding.AppendDecode(heard, field[1])
	}
	mentions(t, string(heard), otherPage, `"tag":"spring"`)
	for _, secret := range []string{"hidden.example", "argon2"} {
		if bytes.Contains(heard, []byte(secret)) {
			t.Errorf("the edge has heard of %q", secret)
		}
	}
}

func TestRevokingItsKeyCutsAnEdgeOff(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	made := s.create(object{"longUrl": page})
	e.visit(made.Code).leadsTo(page)
	s.call(http.MethodDelete, "/api/v1/keys/"+e.keyID, nil).is(204)
	eventually(t, "the edge stops serving", func() bool { return e.visit(made.Code).status == 503 })
	for _, path := range []string{"", "-/readyz", "-/region-health", "api/v1/links"} {
		e.visit(path).is(503)
	}
	eventually(t, "it has dropped its links", func() bool { return e.metric("ringlet_cache_links") == 0 })
}

func TestAnEdgeIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := start(t)
	key := s.newKey(object{"name": "edge", "scopes": scopes("edge")})
	for cause, change := range map[string]func(*node.EdgeConfig){
		"--origin is missing": func(c *node.EdgeConfig) { c.Origins = nil },
		"needs https://":      func(c *node.EdgeConfig) { c.Origins = []string{"http://192.0.2.1"} },
		"--origin-ca":         func(c *node.EdgeConfig) { c.OriginCA = "absent.pem" },
		"--key is missing":    func(c *node.EdgeConfig) { c.Key = "" },
		"--name is missing":   func(c *node.EdgeConfig) { c.Name = "" },
		`--name "São Paulo"`:  func(c *node.EdgeConfig) { c.Name = "São Paulo" },
		"--data-dir":          func(c *node.EdgeConfig) { c.DataDir = "" },
		"already in use":      func(c *node.EdgeConfig) { c.Listen = addressOf(s) },
		"--key is refused":    func(c *node.EdgeConfig) { c.Key += "x" },
		"with the scope edge": func(c *node.EdgeConfig) { c.Key = adminKey },
	} {
		cfg := node.DefaultEdgeConfig()
		cfg.Listen, cfg.InternalListen = "127.0.0.1:0", "127.0.0.1:0"
		cfg.Name, cfg.Key, cfg.Origins, cfg.DataDir = edgeName, key.Key, []string{s.node.URL()}, t.TempDir()
		change(&cfg)
		e, err := node.NewEdge(cfg)
		if err == nil {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			err = e.Run(ctx)
			cancel()
		}
		mentions(t, fmt.Sprint(err), cause)
	}
}
