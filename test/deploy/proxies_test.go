package deploy

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// proxies start a sample in front of origin, which is HOST:PORT.
var proxies = map[string]func(t *testing.T, origin string, node *rig.Node) front{"nginx": startNginx, "Caddy": startCaddy}

// serveDomains starts a node with the samples' two domains.
func serveDomains(t *testing.T, flags ...string) *rig.Node {
	t.Helper()
	node := binaries.Serve(t, append(flags, "--base-url", "https://"+defaultDomain)...)
	rig.Check(t, node.Call(http.MethodPost, "/api/v1/domains", rig.Fields{"name": brandedDomain}, nil, http.StatusCreated))
	return node
}

func TestProxySamples(t *testing.T) {
	t.Parallel()
	for name, start := range proxies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := serveDomains(t)
			f := start(t, strings.TrimPrefix(node.URL, "http://"), node)
			admin := f.client(t, "https://"+defaultDomain, rig.AdminKey, "127.0.0.1")

			t.Run("branded link", func(t *testing.T) { testBrandedLink(t, f, admin) })
			t.Run("visitor", func(t *testing.T) { testVisitor(t, f, admin) })
			t.Run("sign-in", func(t *testing.T) { testSignIn(t, f) })
			t.Run("long destination and large batch", func(t *testing.T) { rig.Check(t, admin.PassesTheLimits(8000)) })
			t.Run("upload and download", func(t *testing.T) { testFiles(t, admin) })
			t.Run("backup", func(t *testing.T) { testBackup(t, admin, node) })
			t.Run("check", func(t *testing.T) { expect(t, f.check(t, node, "--resolve", "*:80:"+f.http)) })
		})
	}
}

func testBrandedLink(t *testing.T, f front, admin *rig.Client) {
	for _, domain := range []string{defaultDomain, brandedDomain} {
		page := "https://example.com/of/" + domain
		admin.MustCreate(t, rig.Fields{"longUrl": page, "alias": "sale", "domain": domain})
		rig.Check(t, f.client(t, "https://"+domain, "", "127.0.0.1").Redirects("sale", page))
	}
	status, location, err := f.client(t, "http://"+brandedDomain, "", "127.0.0.1").Visit("sale?a=b")
	rig.Check(t, err)
	if status != http.StatusPermanentRedirect || !strings.HasPrefix(location, "https://"+brandedDomain) {
		t.Errorf("plain HTTP gets %d to %q", status, location)
	}
}

// testVisitor uses a link's rules to see whom Ringlet takes a visitor for.
func testVisitor(t *testing.T, f front, admin *rig.Client) {
	const other, near, abroad = "https://example.com/other", "https://example.com/near", "https://example.com/abroad"
	made := admin.MustCreate(t, rig.Fields{"longUrl": other, "rules": []rig.Fields{
		{"when": rig.Fields{"country": []string{"FR"}}, "longUrl": abroad},
		{"when": rig.Fields{"network": []string{"127.0.0.2"}}, "longUrl": near},
	}})
	rig.Check(t, admin.Redirects(made.Code, other))
	res, err := admin.With("CF-IPCountry", "FR").With("CloudFront-Viewer-Country", "FR").Do(http.MethodGet, "/"+made.Code, nil)
	rig.Check(t, err)
	if location := res.Header.Get("Location"); location != other {
		t.Errorf("a visitor who names their own country is sent to %q", location)
	}
	rig.Check(t, f.client(t, admin.URL, "", "127.0.0.2").Redirects(made.Code, near))
}

// testSignIn sends what a browser does that has no Sec-Fetch-Site, so it depends on the Host.
func testSignIn(t *testing.T, f front) {
	site := "https://" + defaultDomain
	browser := f.client(t, site, "", "127.0.0.1").With("Origin", site).With("X-Ringlet-CSRF", "1")
	res, err := browser.Do(http.MethodPost, "/api/session", rig.Fields{"key": rig.AdminKey})
	rig.Check(t, err)
	cookie, err := http.ParseSetCookie(res.Header.Get("Set-Cookie"))
	if err != nil || !cookie.Secure {
		t.Fatalf("signing in gets %d %s, and the cookie %v", res.Status, res.Body, cookie)
	}
	browser.With("Cookie", cookie.Name+"="+cookie.Value).MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
}

func testFiles(t *testing.T, admin *rig.Client) {
	// This is more than a batch may have, in few rows.
	const rows, noteBytes = 400, 30 << 10
	file := bytes.NewBufferString("url,note\n")
	for i := range rows {
		fmt.Fprintf(file, "https://example.com/%d,%s\n", i, strings.Repeat("n", noteBytes))
	}
	size := file.Len()
	job, err := admin.Upload("tag=spring", file)
	rig.Check(t, err)
	job, err = admin.AwaitJob(job.ID, nil)
	rig.Check(t, err)
	res, err := admin.Do(http.MethodGet, "/api/v1/jobs/"+job.ID+"/result", nil)
	rig.Check(t, err)
	if job.Done != rows || len(res.Body) < size {
		t.Errorf("the job is %+v, and its result has %d bytes of %d", job, len(res.Body), size)
	}
}

func testBackup(t *testing.T, admin *rig.Client, node *rig.Node) {
	res, err := admin.Do(http.MethodGet, "/api/v1/backup", nil)
	rig.Check(t, err)
	rig.Check(t, node.Run("restore", "--dry-run", write(t, t.TempDir(), "ringlet.backup", string(res.Body))))
}

// A backup may be gigabytes long, so a proxy must hand on each piece without waiting for the rest.
func TestProxySamplesStream(t *testing.T) {
	t.Parallel()
	for name, start := range proxies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const first, last = "the first piece", "the last piece"
			arrived := make(chan struct{})
			origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprint(w, first)
				_ = http.NewResponseController(w).Flush()
				select {
				case <-arrived:
					fmt.Fprint(w, last)
				case <-r.Context().Done():
				}
			}))
			t.Cleanup(origin.Close)
			f := start(t, origin.Listener.Addr().String(), serveDomains(t))
			body, err := f.client(t, "https://"+defaultDomain, "", "127.0.0.1").Open("/api/v1/backup")
			rig.Check(t, err)
			defer body.Close()
			_, err = io.ReadFull(body, make([]byte, len(first)))
			rig.Check(t, err)
			close(arrived)
			if rest, err := io.ReadAll(body); err != nil || string(rest) != last {
				t.Errorf("then came %q, %v", rest, err)
			}
		})
	}
}
