// Package cdn tests the settings in docs/operating/cdn.md, on a real Varnish and on mocks of hosted CDNs.
package cdn

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

var binaries rig.Binaries

func TestMain(m *testing.M) { rig.Main(m, &binaries) }

type site struct {
	origin *rig.Node
	edge   *rig.Client
}

func startSite(t *testing.T) site {
	varnishd, err := exec.LookPath("varnishd")
	if err != nil {
		if varnishd, err = exec.LookPath("/usr/sbin/varnishd"); err != nil {
			rig.Unavailable(t, "NOT TESTED: the CDN tests need varnishd")
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	address := free.Addr().String()
	origin := serveAsInManual(t, "Varnish", []string{"127.0.0.1:6081", address})

	shipped, err := os.ReadFile("../../deploy/varnish/ringlet.vcl")
	rig.Check(t, err)
	// Not t.TempDir, whose long name does not fit a socket's path.
	dir, err := os.MkdirTemp("", "varnish")
	rig.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	vcl := filepath.Join(dir, "ringlet.vcl")
	port := origin.URL[strings.LastIndex(origin.URL, ":")+1:]
	rig.Check(t, os.WriteFile(vcl, []byte(strings.Replace(string(shipped), `"8080"`, `"`+port+`"`, 1)), 0o600))
	rig.Check(t, free.Close())
	args := manualArgs(t, "Varnish", "varnishd", dir, "-a :6081", "-a "+address, "$PWD/deploy/varnish/ringlet.vcl", vcl)
	args = append(args, "-F", "-j", "none", "-T", "none", "-n", filepath.Join(dir, "work"), "-s", "malloc,16m")
	varnish, err := rig.Launch(exec.Command(varnishd, args...))
	rig.Check(t, err)
	t.Cleanup(func() { _ = varnish.Stop() })
	s := site{origin, rig.NewClient(address, rig.AdminKey)}
	rig.Eventually(t, func() error {
		if varnish.Exited() {
			t.Fatal(varnish.Stderr())
		}
		return s.edge.Call(http.MethodGet, "/-/readyz", nil, nil, http.StatusOK)
	})
	return s
}

// reaching returns how many redirects Ringlet itself answered during visits.
func (s site) reaching(t *testing.T, visits func()) float64 {
	before, err := s.origin.Metric("ringlet_redirects_total")
	rig.Check(t, err)
	visits()
	after, err := s.origin.Metric("ringlet_redirects_total")
	rig.Check(t, err)
	return after - before
}

// notKept fails unless a bot's two visits both get a status from Ringlet itself.
func (s site) notKept(code string, status int) error {
	for range 2 {
		request, err := http.NewRequest(http.MethodGet, s.edge.URL+"/"+code, nil)
		if err != nil {
			return err
		}
		answer, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			return err
		}
		_ = answer.Body.Close()
		// A hit names two requests here.
		if answer.StatusCode != status || strings.Contains(answer.Header.Get("X-Varnish"), " ") {
			return fmt.Errorf("/%s answers %d with %v", code, answer.StatusCode, answer.Header)
		}
	}
	return nil
}

func (s site) create(t *testing.T, fields rig.Fields) rig.Link {
	fields["longUrl"], fields["reuse"] = "https://example.com/old", false
	made, err := s.edge.Create(fields)
	rig.Check(t, err)
	return made
}

func TestBehindVarnish(t *testing.T) {
	t.Parallel()
	s := startSite(t)

	t.Run("only the first request reaches Ringlet", func(t *testing.T) {
		for _, status := range []int{301, 302, 307, 308} {
			code := s.create(t, rig.Fields{"redirect": status}).Code
			if got := s.reaching(t, func() {
				rig.Check(t, s.edge.Answers(code, status))
				rig.Check(t, s.edge.Answers(code+"?utm_source=mail", status))
				rig.Check(t, rig.NewClient(s.edge.URL, "").With("Cookie", "a=b").Call(http.MethodGet, "/"+code, nil, nil, status))
			}); got != 1 {
				t.Errorf("%v of three requests for a %d reached Ringlet", got, status)
			}
		}
	})

	t.Run("a link can opt out", func(t *testing.T) {
		made := s.create(t, rig.Fields{"cdnTtl": "off"})
		if got := s.reaching(t, func() {
			rig.Check(t, errors.Join(s.edge.Redirects(made.Code, made.LongURL), s.edge.Redirects(made.Code, made.LongURL)))
		}); got != 2 {
			t.Errorf("%v of two requests reached Ringlet", got)
		}
	})

	t.Run("an edit and a delete show in every spelling", func(t *testing.T) {
		made := s.create(t, rig.Fields{})
		all := func(check func(spelling string) error) error {
			return errors.Join(check(made.Code), check(made.Code+"."))
		}
		rig.Check(t, all(func(spelling string) error { return s.edge.Redirects(spelling, made.LongURL) }))
		_, err := s.edge.Edit(made.Code, rig.Fields{"longUrl": "https://example.com/new"})
		rig.Check(t, err)
		edited := time.Now()
		rig.Eventually(t, func() error {
			return all(func(spelling string) error { return s.edge.Redirects(spelling, "https://example.com/new") })
		})
		t.Logf("the edit showed after %v", time.Since(edited))
		rig.Check(t, s.edge.Delete(made.Code))
		rig.Eventually(t, func() error {
			return all(func(spelling string) error { return s.edge.Answers(spelling, http.StatusGone) })
		})
	})

	t.Run("a link that begins to decide is purged, and not kept again", func(t *testing.T) {
		const other = "https://example.com/other"
		side := rig.Fields{"longUrl": other, "weight": 1}
		for status, edits := range map[int][]rig.Fields{
			http.StatusMovedPermanently: {
				{"rules": []rig.Fields{{"when": rig.Fields{"after": "2020-01-01T00:00:00Z"}, "longUrl": other}}}, {"split": []rig.Fields{side, side}},
			},
			http.StatusOK: {{"password": "open sesame"}, {"maxClicks": 100}},
		} {
			for _, edit := range edits {
				made := s.create(t, rig.Fields{"redirect": 301, "cdnTtl": "1h"})
				rig.Check(t, s.edge.Answers(made.Code, http.StatusMovedPermanently))
				_, err := s.edge.Edit(made.Code, edit)
				rig.Check(t, err)
				rig.Eventually(t, func() error { return s.notKept(made.Code, status) })
			}
		}
	})

	t.Run("an expired link is not served", func(t *testing.T) {
		made := s.create(t, rig.Fields{"ttl": "4s"})
		rig.Eventually(t, func() error {
			expired := time.Now().After(made.ExpiresAt)
			status, _, err := s.edge.Visit(made.Code)
			if expired && status != http.StatusGone {
				t.Fatalf("status %d after the expiry, err %v", status, err)
			}
			if !expired {
				return fmt.Errorf("%v to go", time.Until(made.ExpiresAt))
			}
			return nil
		})
	})

	t.Run("a 404 is not kept", func(t *testing.T) {
		rig.Check(t, s.edge.Answers("soon", http.StatusNotFound))
		rig.Check(t, s.edge.Redirects("soon", s.create(t, rig.Fields{"alias": "soon"}).LongURL))
	})

	t.Run("one purge drops many keys and no others", func(t *testing.T) {
		aliases := []string{"v1.2", "v1x2", "v1.23", "other"}
		visitAll := func() {
			for _, alias := range aliases {
				rig.Check(t, s.edge.Answers(alias, http.StatusFound))
			}
		}
		for _, alias := range aliases {
			s.create(t, rig.Fields{"alias": alias})
		}
		visitAll()
		// As long as Ringlet's longest list.
		keys := "ringlet-0-v1.2 " + strings.Repeat("ringlet-0-a.b ", 497) + "ringlet-0-other"
		rig.Check(t, s.edge.With("Surrogate-Key", keys).Call("PURGE", "/", nil, nil, http.StatusOK))
		if got := s.reaching(t, visitAll); got != 2 {
			t.Errorf("%v links were dropped", got)
		}
		rig.Check(t, s.edge.With("Surrogate-Key", ".*").Call("PURGE", "/", nil, nil, http.StatusBadRequest))
	})

	t.Run("a POST reaches Ringlet, and leaves nothing in the cache", func(t *testing.T) {
		for redirect, want := range map[int]int{307: 307, 308: 308, 302: http.StatusMethodNotAllowed} {
			code := s.create(t, rig.Fields{"redirect": redirect}).Code
			for range 2 {
				rig.Check(t, s.edge.Call(http.MethodPost, "/"+code, rig.Fields{"a": 1}, nil, want))
				rig.Check(t, s.edge.Answers(code, redirect))
			}
		}
	})

	t.Run("a prefetch and a preview spoil no visit", func(t *testing.T) {
		made := s.create(t, rig.Fields{})
		browser := rig.NewClient(s.edge.URL, "").With("Sec-Purpose", "prefetch")
		rig.Check(t, browser.Call(http.MethodGet, "/"+made.Code, nil, nil, http.StatusFound))
		rig.Check(t, s.edge.Call(http.MethodGet, "/"+made.Code+"+", nil, nil, http.StatusOK))
		rig.Check(t, s.edge.Redirects(made.Code, made.LongURL))
	})

	t.Run("a 410 is not kept", func(t *testing.T) {
		made := s.create(t, rig.Fields{"cdnTtl": "off"})
		for _, status := range []int{http.StatusGone, http.StatusFound} {
			_, err := s.edge.Edit(made.Code, rig.Fields{"disabled": status == http.StatusGone})
			rig.Check(t, err)
			rig.Check(t, s.edge.Answers(made.Code, status))
		}
	})

	t.Run("Ringlet's longest headers and bodies pass", func(t *testing.T) {
		rig.Check(t, s.edge.PassesTheLimits(15<<10))
	})

	t.Run("Varnish's own error page is private", func(t *testing.T) {
		rig.Check(t, s.origin.Stop())
		res, err := s.edge.Do(http.MethodGet, "/down", nil)
		rig.Check(t, err)
		if res.Status != http.StatusServiceUnavailable || res.Header.Get("Cache-Control") != "private, no-store" {
			t.Errorf("status %d with %v", res.Status, res.Header)
		}
	})
}
