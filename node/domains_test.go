package node_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"ringlet/node"
)

const (
	domainsPath   = "/api/v1/domains"
	blocklistPath = "/api/v1/blocklist"
)

func TestEachDomainHasItsOwnCodesAndPages(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, func(c *node.Config) { c.DataDir = dir })
	s.post(object{"longUrl": page, "domain": "go.test"}).refused(422, "domain", "add it")
	s.call(http.MethodPost, domainsPath, object{"name": "Go.Test", "rootUrl": "brand.example", "notFoundMessage": "Ask <us>"}).is(201)
	s.create(object{"longUrl": page, "alias": "x"})
	branded := s.create(object{"longUrl": otherPage, "alias": "x", "domain": "go.test"})
	equal(t, "short URL", branded.ShortURL, "https://go.test/x")
	s.stop()

	s = start(t, func(c *node.Config) { c.DataDir = dir })
	s.visit("x", "Host", "GO.test.:8443").leadsTo(otherPage)
	s.visit("x", "Host", "other.go.test").leadsTo(page)
	s.visit("", "Host", "go.test").leadsTo("https://brand.example")
	s.visit("none", "Host", "go.test").shows(404, "Ask &lt;us&gt;")
	equal(t, "link", s.get("x?domain=go.test").link(200), branded)
	equal(t, "by code", s.list("q=x"), []string{"x", "x"})
	equal(t, "by short URL", s.list("q="+url.QueryEscape(branded.ShortURL)), []string{"x"})
	s.post(object{"longUrl": "https://go.test/x"}).refused(422, "own domain")

	s.call(http.MethodPatch, domainsPath+"/short.test", object{"notFoundUrl": page}).is(200)
	s.visit("none").leadsTo(page)
	s.call(http.MethodPatch, domainsPath+"/go.test", object{"rootUrl": ""}).is(200)
	s.visit("", "Host", "go.test").shows(404, "Ask")
	s.visit("none", "Host", "go.test").shows(404, "Ask")

	s.call(http.MethodDelete, domainsPath+"/go.test", nil).is(204)
	s.post(object{"longUrl": page, "domain": "go.test"}).refused(422, "removed")
	s.call(http.MethodPost, domainsPath, object{"name": "https://go.test/"}).is(201)
	s.visit("x", "Host", "go.test").leadsTo(otherPage)

	for name, status := range map[string]int{
		"go.test": 409, "short.test": 409, "": 422, "a b": 422, "a.test/x": 422, "a.test:81": 422, "10.0.0.1": 422, "*.a.test": 422,
	} {
		s.call(http.MethodPost, domainsPath, object{"name": name}).refused(status, "name")
	}
	s.call(http.MethodPost, domainsPath, object{"name": "loop.test", "notFoundUrl": "https://loop.test/404"}).refused(422, "notFoundUrl")
	s.call(http.MethodDelete, domainsPath+"/short.test", nil).refused(422, "--base-url")
}

func TestAnAddedDomainLeadsToTheWebAppOnlyIfAsked(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.call(http.MethodPost, domainsPath, object{"name": "go.test"}).is(201)
	root := func() reply { return s.visit("", "Host", "go.test") }
	root().shows(404, "Link not found")
	s.visit("").leadsTo("/-/")
	s.editDomain("go.test", object{"notFoundUrl": page}).is(200)
	root().leadsTo(page)

	for typed, want := range map[string]string{
		"/-/": "/-/", "/-": "/-/", baseURL + "/-/": baseURL + "/-/", "Short.test/-": baseURL + "/-/", "https://go.test/-/": "https://go.test/-/",
		"https://example.com/-/": "https://example.com/-/",
	} {
		s.editDomain("go.test", object{"rootUrl": typed}).is(200)
		root().leadsTo(want)
	}
	s.editDomain("go.test", object{"rootUrl": baseURL}).refused(422, "own domain", "/-/ for the web app")
	for _, loop := range []string{"https://go.test/", "https://go.test/sale/-/", "https://go.test?/-/", baseURL + "/sale#/-/"} {
		s.editDomain("go.test", object{"rootUrl": loop}).refused(422, "own domain")
	}
	s.editDomain("go.test", object{"notFoundUrl": baseURL + "/-/"}).refused(422, "own domain")
}

func TestARemovedDomainIsGoneAndKeepsItsSettings(t *testing.T) {
	t.Parallel()
	s := start(t)
	settings := object{"name": "go.test", "rootUrl": otherPage, "notFoundMessage": "Ask us"}
	s.call(http.MethodPost, domainsPath, settings).is(201)
	s.create(object{"longUrl": page, "alias": "sale"})
	s.create(object{"longUrl": otherPage, "alias": "sale", "domain": "go.test"})
	s.visit("sale", "Host", "go.test").leadsTo(otherPage)

	s.call(http.MethodDelete, domainsPath+"/go.test", nil).is(204)
	for _, host := range []string{"go.test", "www.go.test"} {
		for _, path := range []string{"sale", "sale+", "none", "", "api/v1/sale"} {
			s.visit(path, "Host", host).shows(410, "no longer work")
		}
	}
	s.visit("sale").leadsTo(page)
	s.call(http.MethodDelete, domainsPath+"/go.test", nil).is(404)
	s.call(http.MethodPatch, domainsPath+"/go.test", object{"rootUrl": page}).is(404)

	s.call(http.MethodDelete, domainsPath+"/go.test?toDefault=true", nil).is(204)
	s.visit("sale", "Host", "go.test").leadsTo(page)

	s.call(http.MethodPost, domainsPath, object{"name": "go.test", "notFoundMessage": "Call us"}).is(201)
	s.visit("sale", "Host", "go.test").leadsTo(otherPage)
	s.visit("", "Host", "go.test").leadsTo(otherPage)
	s.visit("none", "Host", "go.test").shows(404, "Call us")
}

func TestARemovedDomainCanBecomeTheDefaultOne(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, func(c *node.Config) { c.DataDir = dir })
	s.create(object{"longUrl": page, "alias": "sale"})
	s.call(http.MethodPost, domainsPath, object{"name": "go.test"}).is(201)
	s.call(http.MethodDelete, domainsPath+"/go.test", nil).is(204)
	s.stop()
	s = start(t, func(c *node.Config) { c.DataDir, c.BaseURL = dir, "https://go.test" })
	s.visit("sale", "Host", "go.test").leadsTo(page)
}

func TestWWWMeansTheDomain(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *node.Config) { c.BaseURL = "https://www.short.test" })
	s.create(object{"longUrl": page, "alias": "x"})
	for _, name := range []string{"go.test", "short.test"} {
		s.call(http.MethodPost, domainsPath, object{"name": name, "rootUrl": "https://www.go.test/"}).is(201)
		equal(t, "domain", s.create(object{"longUrl": otherPage, "alias": "x", "domain": name}).Domain, name)
	}
	s.visit("x", "Host", "WWW.go.test:443").leadsTo(otherPage)
	s.visit("x", "Host", "www.short.test").leadsTo(page)
	equal(t, "domain", s.get("x?domain=www.go.test").link(200).Domain, "go.test")
	s.visit("", "Host", "go.test").leadsTo("https://www.go.test/")
	s.visit("", "Host", "www.go.test").is(404) // and not round in a circle
	s.call(http.MethodDelete, domainsPath+"/www.go.test", nil).is(404)

	s.call(http.MethodPost, domainsPath, object{"name": "www.go.test"}).is(201)
	s.visit("x", "Host", "www.go.test").is(404)
	s.call(http.MethodDelete, domainsPath+"/www.go.test?toDefault=true", nil).is(204)
	s.visit("x", "Host", "www.go.test").leadsTo(page)
}

func TestTheDefaultDomainCanBeNamedByItsURL(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, name := range []string{baseURL, baseURL + "/", "SHORT.test", "www.short.test"} {
		equal(t, name, s.create(object{"longUrl": page, "domain": name}).Domain, "short.test")
	}
	s.post(object{"longUrl": page, "domain": "https://short.test:8443"}).refused(422, "not served here")
}

func TestBlocklistRefusesAndStops(t *testing.T) {
	t.Parallel()
	s := start(t)
	const bad = "https://www.Bad.example./x"
	s.create(object{"longUrl": bad, "alias": "cached"})
	s.create(object{"longUrl": bad, "alias": "cold"})
	s.create(object{"longUrl": "https://notbad.example/", "alias": "fine"})
	s.create(object{"longUrl": page, "alias": "falls", "fallbackUrl": bad, "ttl": "1h"})
	s.visit("cached").leadsTo(bad)

	s.call(http.MethodPost, blocklistPath, object{"hosts": []string{"bad.example", "a.test/page"}}).refused(422, "a.test/page")
	s.visit("cached").leadsTo(bad)
	s.call(http.MethodPost, blocklistPath, object{"hosts": []string{"BAD.example", "https://bücher.example/", "192.0.2.1"}}).is(200)
	s.clock.advance(2 * time.Hour)
	for _, code := range []string{"cached", "cold", "cached+", "falls"} {
		s.visit(code).shows(410, "blocked")
	}
	s.visit("fine").is(302)
	for _, destination := range []string{
		bad, "bad.example:8080", "https://user@bad.example", "https://b%61d.example", "https://xn--bcher-kva.example",
		"http://3221225985/",
	} {
		s.post(object{"longUrl": destination}).refused(422, "blocked")
	}
	s.edit("fine", object{"longUrl": bad}).refused(422, "blocked")
	equal(t, "links to the host", s.list("q=www.bad.example"), []string{"falls", "cold", "cached"})

	s.call(http.MethodDelete, blocklistPath+"/bad.example", nil).is(204)
	s.call(http.MethodDelete, blocklistPath+"/bad.example", nil).is(404)
	s.visit("cached").leadsTo(bad)
}
