package cli

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/miekg/dns"

	"ringlet/internal/domaincheck"
	"ringlet/test/certs"
	"ringlet/test/rig"
)

// checkDomain runs a check with --json, and returns what is not in order, a line for each.
func (u *user) checkDomain(exit int, args ...string) string {
	u.t.Helper()
	out := u.run(exit, append([]string{"domain", "check", "--json"}, args...)...).stdout
	verdict := decode[struct {
		OK      bool
		Domains []domaincheck.Report
	}](u.t, out)
	if verdict.OK != (exit == ExitOK) {
		u.t.Errorf("exit %d with %s", exit, out)
	}
	var text strings.Builder
	for _, report := range verdict.Domains {
		for _, f := range report.Findings {
			if f.State != domaincheck.OK {
				fmt.Fprintf(&text, "%s %s %v: %s %s\n", f.State, f.Topic, f.Addresses, f.Detail, f.Fix)
			}
		}
	}
	return text.String()
}

func listenOn(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.Listener.Addr().String()
}

func addressOf(s server) string { return s.url[strings.Index(s.url, "//")+2:] }

func TestDomainCheckPasses(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve()
	contains(t, u.run(ExitOK, "domain", "add", "go.localhost").stderr, `"ringlet domain check go.localhost"`)
	u.ok("link", "create", "https://example.com/", "--domain", "go.localhost")
	port := s.url[strings.LastIndex(s.url, ":"):]

	contains(t, u.ok("domain", "check"), s.url+"\n", "http://go.localhost"+port+"\n", "Ringlet sees the visitor's address, here 127.0.0.1.")
	contains(t, u.ok("domain", "check", "https://www.go.localhost/"), "http://www.go.localhost"+port+"\n")
	for line := range strings.Lines(u.with("COLUMNS=60").onScreen(ExitOK, "domain", "check", "go.localhost")) {
		if len(line) > 61 {
			t.Errorf("too wide for the terminal: %q", line)
		}
	}
	u.ok("move", "start")
	contains(t, u.checkDomain(ExitOK, "go.localhost"), "warning server []: The old server of a move answers")
}

func TestDomainCheckRefuses(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	u.ok("domain", "add", "old.test")
	u.ok("domain", "remove", "old.test")
	opened := listenOn(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was opened", r.Host) })
	for _, name := range []string{"stranger.test", "old.test", opened} {
		contains(t, u.fails(ExitFailure, "domain", "check", name, "--resolve", opened), "is not one of this server's domains")
	}
	contains(t, u.member("team", "--scopes", "admin").fails(ExitFailure, "domain", "check", "--resolve", opened), "concerns all workspaces")
	for _, bad := range [][]string{
		{"--resolve", "go.test"}, {"--resolve", "go.test:443:nowhere"}, {"--resolve", "go.test:99999:127.0.0.1"}, {"--dns", "ns.test"},
		{"--ca", tempFile(t, "not PEM")}, {"one.test", "two.test"},
	} {
		u.fails(ExitUsage, append([]string{"domain", "check"}, bad...)...)
	}
}

// nameServer answers with the A records of some names, and fails for broken.test.
func nameServer(t *testing.T, records map[string][]string) string {
	port, err := net.ListenPacket("udp", "127.0.0.1:0")
	rig.Check(t, err)
	answer := func(w dns.ResponseWriter, query *dns.Msg) {
		question := query.Question[0]
		reply := new(dns.Msg).SetReply(query)
		reply.Authoritative = true
		addresses, known := records[question.Name]
		switch {
		case question.Name == "broken.test.":
			reply.Rcode = dns.RcodeServerFailure
		case !known:
			reply.Rcode = dns.RcodeNameError
		case question.Qtype == dns.TypeA:
			for _, address := range addresses {
				header := dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}
				reply.Answer = append(reply.Answer, &dns.A{Hdr: header, A: net.ParseIP(address)})
			}
		}
		_ = w.WriteMsg(reply)
	}
	go func() { _ = dns.ActivateAndServe(nil, port, dns.HandlerFunc(answer)) }()
	t.Cleanup(func() { _ = port.Close() })
	return port.LocalAddr().String()
}

// relay is a proxy that keeps the Host and adds the visitor's address, after those of some proxies before it.
func relay(t *testing.T, to *atomic.Pointer[server], earlier ...string) http.HandlerFunc {
	proxy := &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		origin, err := url.Parse(to.Load().url)
		if err != nil {
			t.Error(err)
		}
		r.SetURL(origin)
		r.Out.Host = r.In.Host
		r.Out.Header["X-Forwarded-For"] = earlier
		r.SetXForwarded()
	}}
	return proxy.ServeHTTP
}

func TestDomainCheckAsksDNS(t *testing.T) {
	t.Parallel()
	var origin atomic.Pointer[server]
	_, port, _ := net.SplitHostPort(listenOn(t, relay(t, &origin)))
	u := newUser(t)
	origin.Store(new(u.serve("--base-url", "http://short.test:"+port)))
	u.ok("domain", "add", "absent.test")
	u.ok("domain", "add", "broken.test")
	asking := func(addresses ...string) *user {
		return u.with("RINGLET_DNS=" + nameServer(t, map[string][]string{"short.test.": addresses}))
	}

	name := "short.test:" + port
	contains(t, asking("127.0.0.1").ok("domain", "check", name), "short.test leads to 127.0.0.1:"+port)
	contains(t, asking().checkDomain(ExitFailure, "absent.test"), "problem dns []: DNS has no address for absent.test. Add an A")
	contains(t, asking().checkDomain(ExitFailure, "broken.test"), "problem dns []: DNS gives no answer for broken.test")
	contains(t, asking("127.0.0.1", "127.0.0.2").checkDomain(ExitFailure, name),
		"but not at 127.0.0.2:"+port+", so some visits fail. Remove the records for 127.0.0.2",
		"problem server [127.0.0.2:"+port+"]: Nothing answers on port "+port)
	// As with curl, an entry for another host or port leaves DNS in charge.
	asking("127.0.0.2").checkDomain(ExitFailure, name, "--resolve", "other.test:"+port+":127.0.0.1", "--resolve", "short.test:1:127.0.0.1")
	asking("127.0.0.2").checkDomain(ExitOK, name, "--resolve", name+":127.0.0.1")
}

func TestDomainCheckSaysWhatAnswersInstead(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--admin-key", testKey)
	u = u.with("RINGLET_KEY=" + testKey)
	u.ok("domain", "add", "go.test")
	followed := listenOn(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	site := func(status int, header ...string) string {
		return listenOn(t, func(w http.ResponseWriter, r *http.Request) {
			request, _ := httputil.DumpRequest(r, true)
			lacks(t, string(request), testKey)
			for pair := range slices.Chunk(header, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
			fmt.Fprint(w, `{"host": "go.test", "domain": "go.test"}`)
		})
	}
	for address, want := range map[string]string{
		site(http.StatusOK, "Server", "Parking"):                    "not this Ringlet's, but 200 OK from Parking",
		site(http.StatusFound, "Location", "http://"+followed+"/x"): "a redirect to http://" + followed + "/x",
		addressOf(newUser(t).serve()):                               "Another Ringlet",
	} {
		contains(t, u.checkDomain(ExitFailure, "go.test", "--resolve", address), want, "change the domain's A, AAAA or CNAME records")
	}
	found := u.checkDomain(ExitFailure, "go.test", "--resolve", site(http.StatusBadGateway))
	contains(t, found, "a proxy that cannot reach Ringlet")
	lacks(t, found, "problem dns")

	silent := listenOn(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	r := u.run(ExitFailure, "domain", "check", "go.test", "--resolve", silent, "--timeout", "1s")
	contains(t, r.stdout, "PROBLEM  server", "it timed out")
	contains(t, r.stderr, "the check failed for go.test")
}

func TestDomainCheckFindsAnUntrustedProxyAmongSeveral(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var origin atomic.Pointer[server]
	origin.Store(new(u.serve()))
	contains(t, u.checkDomain(ExitFailure, "--resolve", listenOn(t, relay(t, &origin, "198.51.100.7, 203.0.113.9"))),
		"Of several proxies, the one at 203.0.113.9 is not trusted")
	contains(t, u.checkDomain(ExitOK, "--resolve", listenOn(t, relay(t, &origin, "10.1.2.3"))),
		"warning visitor []: Ringlet takes this machine for 10.1.2.3")
}

func TestDomainCheckJudgesCertificates(t *testing.T) {
	t.Parallel()
	authority := func(name string, parent *certs.Authority) *certs.Authority {
		made, err := certs.NewAuthority(name, parent)
		rig.Check(t, err)
		return made
	}
	root := authority("Test Root", nil)
	issuer := authority("Test Issuer", root)
	stranger := authority("Strange Issuer", authority("Strange Root", nil))
	issue := func(by *certs.Authority, fromDays, untilDays int, name string) string {
		pem, err := by.Issue(time.Now().AddDate(0, 0, fromDays), time.Now().AddDate(0, 0, untilDays), name)
		rig.Check(t, err)
		return string(pem)
	}
	chain := string(issuer.PEM())

	u := newUser(t)
	var origin atomic.Pointer[server]
	origin.Store(new(u.serve("--base-url", "https://go.test")))
	u = u.with("RINGLET_CA=" + tempFile(t, string(root.PEM())))
	for pem, want := range map[string][]string{
		issue(issuer, -1, 89, "go.test") + chain:                    nil,
		issue(issuer, -2, 4, "go.test") + chain:                     nil, // short-lived
		issue(issuer, -1, 89, "other.test") + chain:                 {"is for other.test, not for go.test"},
		issue(issuer, -90, -1, "go.test") + chain:                   {"expired on"},
		issue(issuer, -80, 10, "go.test") + chain:                   {"about to expire"},
		issue(issuer, 1, 90, "go.test") + chain:                     {"not valid until"},
		issue(issuer, -1, 89, "go.test"):                            {"chain is incomplete: that of its issuer, Test Issuer"},
		issue(stranger, -1, 89, "go.test") + string(stranger.PEM()): {"does not know the authority Strange Root"},
		issue(issuer, -90, -1, "other.test"):                        {"not for go.test", "expired on", "chain is incomplete"},
	} {
		pair, err := tls.X509KeyPair([]byte(pem), []byte(pem))
		rig.Check(t, err)
		front := httptest.NewUnstartedServer(withoutBodies(relay(t, &origin)))
		front.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
		front.StartTLS()
		found := u.checkDomain(ExitFailure, "--resolve", front.Listener.Addr().String())
		front.Close()
		contains(t, found, want...)
		if strings.Count(found, "problem certificate") != len(want) {
			t.Errorf("want only %q, got:\n%s", want, found)
		}
	}
	contains(t, u.checkDomain(ExitFailure, "--resolve", listenOn(t, relay(t, &origin))), "answers without TLS")
}

// withoutBodies refuses the check's large bodies unread, for tests that are not about them.
func withoutBodies(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 0 {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		next(w, r)
	}
}

func TestDomainCheckTriesPlainHTTPAndNamesWWW(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var origin atomic.Pointer[server]
	origin.Store(new(u.serve("--base-url", "https://short.test")))
	u.ok("domain", "add", "go.test")
	// Its certificate is for other names.
	front := httptest.NewTLSServer(withoutBodies(relay(t, &origin)))
	t.Cleanup(front.Close)
	secure := front.Listener.Addr().String()
	redirect := func(to func(*http.Request) string) string {
		return listenOn(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to(r), http.StatusMovedPermanently) })
	}
	losesHost := listenOn(t, func(w http.ResponseWriter, r *http.Request) {
		r.Host = "127.0.0.1"
		relay(t, &origin)(w, r)
	})
	for address, want := range map[string]string{
		addressOf(*origin.Load()):  `ok +http +Links work with http:// too`,
		losesHost:                  `PROBLEM +http +On port \d+: The Host header is lost`,
		listenOn(t, http.NotFound): `warning +http +Links that are printed without https:// fail: port \d+ gives 404`,

		redirect(func(r *http.Request) string { return "https://go.test" + r.URL.Path }):    `ok +http +.* sent on to https://`,
		redirect(func(r *http.Request) string { return "https://short.test" + r.URL.Path }): `warning +http +.* to https://short.test\.`,
		redirect(func(*http.Request) string { return "https://go.test/" }):                  `warning +http +.* to https://go.test/\.`,
	} {
		out := u.run(ExitFailure, "domain", "check", "go.test", "--resolve", secure, "--resolve", "go.test:80:"+address).stdout
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("%q is not in:\n%s", want, out)
		}
	}
	u = u.with("RINGLET_RESOLVE=" + secure)
	contains(t, u.checkDomain(ExitFailure, "go.test"), `"ringlet domain list" says why`)
	contains(t, u.checkDomain(ExitFailure, "www.go.test"), "not for www.go.test", "--acme orders none for www.")
}

func TestHealthcheck(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve()
	internal := regexp.MustCompile(`internal=http://127.0.0.1(:\d+)`).FindStringSubmatch(s.stderr.String())[1]
	u.with("RINGLET_INTERNAL_LISTEN=" + internal).ok("healthcheck")
	stopping := listenOn(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	contains(t, u.fails(ExitFailure, "healthcheck", "--internal-listen", stopping), "answers 503")
	u.fails(ExitUsage, "healthcheck", "--internal-listen", "8081")

	var asked atomic.Int32
	starting := listenOn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/-/region-health" || asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	contains(t, u.fails(ExitFailure, "healthcheck", "--url", "http://"+starting+"/-/region-health"), "region-health answers 503")
	u.ok("healthcheck", "--url", "http://"+starting+"/-/region-health", "--wait", "1m")
}
