package node_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"ringlet/node"
)

// startWithPlainPort runs a node on HTTPS, with plain HTTP beside it.
func startWithPlainPort(t *testing.T, base string) *server {
	t.Helper()
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	trust := writeCertificate(t, certFile, keyFile)
	s := start(t, func(c *node.Config) {
		c.TLSCert, c.TLSKey, c.HTTPListen, c.BaseURL = certFile, keyFile, "127.0.0.1:0", base
	})
	s.transport.TLSClientConfig = trust
	return s
}

func (s *server) plain(method, path string, body any, headers ...string) reply {
	return s.send(method, s.node.HTTPURL()+path, body, headers...)
}

func TestThePlainPortServesVisitors(t *testing.T) {
	t.Parallel()
	s := startWithPlainPort(t, baseURL)
	s.call(http.MethodPost, domainsPath, object{"name": "go.test", "assetLinks": []object{}}).is(201)
	s.create(object{"longUrl": page, "alias": "sale"})
	s.create(object{"longUrl": otherPage, "alias": "sale", "domain": "go.test"})

	s.plain("GET", "/sale", nil).leadsTo(page)
	s.plain("GET", "/api/v1/sale", nil).leadsTo(page)
	s.plain("GET", "/sale", nil, "Host", "go.test").leadsTo(otherPage)
	s.plain("GET", "/", nil, "Host", "go.test").is(404)
	for _, path := range []string{"/sale+", "/robots.txt", "/.well-known/assetlinks.json", "/-/healthz", "/-/readyz", "/-/region-health"} {
		s.plain("GET", path, nil, "Host", "go.test").is(200)
	}
	s.post(object{"longUrl": s.node.HTTPURL() + "/sale"}).refused(422, "own domain")
}

func TestThePlainPortSendsTheAppToHTTPS(t *testing.T) {
	t.Parallel()
	s := startWithPlainPort(t, baseURL)
	for _, path := range []string{"/-", "/-/", "/-/links/a%2Fb?q=x%20y", "/-/login?next=/-/keys", "/-/login/callback", "/-///other.test"} {
		s.plain("GET", path, nil, "Host", "other.test").leadsTo(baseURL + path)
	}

	printedPlain := startWithPlainPort(t, "http://short.test")
	printedPlain.plain("GET", "/-/", nil).leadsTo(strings.Replace(printedPlain.node.URL(), "127.0.0.1", "short.test", 1) + "/-/")
}

func TestThePlainPortRefusesKeys(t *testing.T) {
	t.Parallel()
	s := startWithPlainPort(t, baseURL)
	signIn := func(origin string, headers ...string) reply {
		return s.send("POST", origin+"/api/session", object{"key": adminKey}, append(headers, "X-Ringlet-CSRF", "1")...)
	}
	for _, path := range []string{linksPath, "/api/v1/links/no/such/route", "/api/v1/sale"} {
		s.plain("POST", path, object{"longUrl": page}, "Authorization", "Bearer "+adminKey, "X-Forwarded-Proto", "https").
			refused(403, "use "+baseURL, "crossed the network unencrypted")
	}
	s.plain("GET", "/rest/v3/short-urls", nil, "X-Api-Key", adminKey).refused(403, "crossed the network unencrypted")
	s.plain("GET", "/rest/v3/short-urls/shorten?longUrl="+page+"&apiKey="+adminKey, nil).refused(403, "crossed the network unencrypted")
	s.plain("OPTIONS", "/rest/v3/short-urls", nil).is(403)
	s.plain("GET", "/rest/health", nil).is(200)
	signIn(s.node.HTTPURL()).has("Set-Cookie", "").refused(403, "crossed the network unencrypted")
	if keyless := s.plain("GET", linksPath, nil).is(403); strings.Contains(keyless.body, "crossed") {
		t.Errorf("a request with no key is told %s", keyless.body)
	}

	set := signIn(s.node.URL()).is(200).header.Get("Set-Cookie")
	mentions(t, set, "Secure")
	cookie, _, _ := strings.Cut(set, ";")
	s.plain("POST", linksPath, object{"longUrl": page}, "Cookie", cookie, "X-Ringlet-CSRF", "1").is(403)
	equal(t, "links", len(s.list("")), 0)

	signIn(s.node.URL(), "Host", "short.test", "Origin", "http://short.test").refused(403, "at http://short.test", "Secure", "https://")
}

func TestThePlainPortTakesNoPassword(t *testing.T) {
	t.Parallel()
	s := startWithPlainPort(t, "https://short.test:8443")
	s.call(http.MethodPost, domainsPath, object{"name": "go.test"}).is(201)
	for _, domain := range []string{"", "go.test"} {
		s.create(object{"longUrl": page, "alias": "doc", "password": "open sesame", "domain": domain})
	}
	for host, origin := range map[string]string{
		"other.test": "https://short.test:8443", "www.go.test": "https://go.test", "go.test:8080": "https://go.test:8443",
	} {
		for _, path := range []string{"/doc?a=b", "/doc+", "/api/v1/doc"} {
			s.plain("GET", path, nil, "Host", host).leadsTo(origin + path)
			s.plain("POST", path, "password=open+sesame", "Host", host).is(303).has("Location", origin+path)
		}
	}
	s.send("POST", s.node.URL()+"/doc", "password=open+sesame").is(303).has("Location", page)
}
