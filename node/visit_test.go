package node_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestVisitsAsTheyArrive(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.visit("docs").shows(404, "not found") // a remembered miss must not hide the link
	s.create(object{"longUrl": page, "alias": "docs"})
	for _, path := range []string{"docs", "docs/", "docs.", "docs,", "docs)", "docs!", "docs).", "docs%29", "docs?utm=1"} {
		s.visit(path).leadsTo(page)
	}
	for _, path := range []string{"docs/more", "docsx", ".docs", "...", "favicon.ico", "%00", strings.Repeat("a", 101)} {
		s.visit(path).shows(404, "not found")
	}
	s.visit("docs", "Host", "any.other.test").leadsTo(page)
	s.visit("docs", "Referer", page+strings.Repeat("r", 4000), "User-Agent", strings.Repeat("u", 2000)).leadsTo(page)
	s.send(http.MethodHead, s.node.URL()+"/docs", nil).leadsTo(page)
	s.send(http.MethodHead, s.node.URL()+"/none", nil).is(404)
	s.send(http.MethodPost, s.node.URL()+"/docs", "x").has("Allow", "GET, HEAD").shows(405, "GET")
	s.visit("").leadsTo("/-/")
	mentions(t, s.visit("robots.txt").is(200).body, "Disallow: /api/")
}

func TestRedirectStatusAndCaching(t *testing.T) {
	t.Parallel()
	for _, status := range []int{301, 302, 307, 308} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			s := start(t)
			keeps := func(l link, seconds int) {
				t.Helper()
				want := "no-store"
				if status == 301 || status == 308 {
					want = fmt.Sprint("private, max-age=", seconds)
				}
				s.visit(l.Code).is(status).has("Location", page).has("Cache-Control", want)
			}
			keeps(s.create(object{"longUrl": page, "redirect": status}), 86400)
			ending := s.create(object{"longUrl": page, "redirect": status, "ttl": "30d"})
			keeps(ending, 86400)
			for _, left := range []time.Duration{time.Hour, 1900 * time.Millisecond, time.Millisecond} {
				s.clock.holdAt(ending.ExpiresAt.Add(-left))
				keeps(ending, int(left/time.Second))
			}
			s.clock.holdAt(*ending.ExpiresAt)
			s.visit(ending.Code).shows(410, "expired")
		})
	}
}
