package mixed

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"ringlet/test/rig"
)

const (
	destination = "https://example.com/page"
	fallback    = "https://example.com/over"
	query       = "?from=test"
)

// answer is what a visitor gets.
type answer struct {
	status   int
	location string
	// cdnSeconds is how long a CDN may keep it, or empty.
	cdnSeconds string
}

var plain = answer{status: http.StatusFound, location: destination}

// settings has every optional field that the release knows, with its effect on a visit.
var settings = []struct {
	name   string
	fields rig.Fields
	want   answer
}{
	{"labels", rig.Fields{"title": "Frühling", "tags": []string{"spring", "sms"}}, plain},
	{"redirect", rig.Fields{"redirect": 308}, answer{status: http.StatusPermanentRedirect, location: destination}},
	{"cdnTtl", rig.Fields{"cdnTtl": "5m"}, answer{http.StatusFound, destination, "300"}},
	{"forwardQuery", rig.Fields{"forwardQuery": true}, answer{status: http.StatusFound, location: destination + query}},
	{"startsAt", rig.Fields{"startsAt": "2099-01-01T00:00:00Z"}, answer{status: http.StatusNotFound}},
	{"ttl", rig.Fields{"ttl": "1s"}, answer{status: http.StatusGone}},
	{"fallbackUrl", rig.Fields{"ttl": "1s", "fallbackUrl": fallback}, answer{status: http.StatusFound, location: fallback}},
}

// testSettings makes links on the first node and changes them on the second, with each as their owner.
func testSettings(t *testing.T, first, second node) {
	for _, s := range settings {
		t.Run(s.name, func(t *testing.T) {
			made := []string{
				makeAndHop(t, first, first, second, s.fields),
				makeAndHop(t, first, second, first, s.fields),
			}
			edited := []string{
				makeAndHop(t, first, first, second, nil),
				makeAndHop(t, first, second, first, nil),
			}
			for _, code := range edited {
				expect(t, code, plain, first, second)
				edit(t, second, code, s.fields)
			}
			for _, code := range append(made, edited...) {
				expect(t, code, s.want, first, second)

				// A node writes the whole record, so an edit would lose a field that it had not read.
				before := show(t, first, code)
				edit(t, second, code, rig.Fields{"disabled": true})
				edit(t, first, code, rig.Fields{"disabled": false})
				for _, n := range []node{first, second} {
					if after := show(t, n, code); !reflect.DeepEqual(after, before) {
						t.Errorf("after two edits, %s shows %v, want %v", n.name, after, before)
					}
				}

				rig.Check(t, second.Delete(code))
				expect(t, code, answer{status: http.StatusGone}, first, second)
			}
		})
	}
}

// makeAndHop returns the code of a new link, which the asker has cached from its owner's answer.
// It tries again if the call timed out, or the asker had heard of the link before.
func makeAndHop(t *testing.T, maker, owner, asker node, fields rig.Fields) (code string) {
	t.Helper()
	const hopsMetric, readsMetric = "ringlet_peer_lookups_total", "ringlet_store_link_reads_total"
	rig.Eventually(t, func() error {
		request := rig.Fields{"longUrl": destination, "ref": "message-1", "alias": owner.newAlias()}
		maps.Copy(request, fields)
		code = maker.MustCreate(t, request).Code
		hops, reads := asker.Count(t, hopsMetric), asker.Count(t, readsMetric)
		_, _, err := asker.Visit(code)
		rig.Check(t, err)
		if asker.Count(t, hopsMetric) == hops || asker.Count(t, readsMetric) != reads {
			return errors.New(asker.name + " took no answer from " + owner.name)
		}
		return nil
	})
	return code
}

func edit(t *testing.T, n node, code string, fields rig.Fields) {
	t.Helper()
	_, err := n.Edit(code, fields)
	rig.Check(t, err)
}

func expect(t *testing.T, code string, want answer, nodes ...node) {
	t.Helper()
	for _, n := range nodes {
		rig.Eventually(t, func() error { return n.gives(code, want) })
	}
}

// gives returns an error unless a visit gets the wanted answer.
func (n node) gives(code string, want answer) error {
	res, err := n.Do(http.MethodGet, "/"+code+query, nil)
	_, cdnSeconds, _ := strings.Cut(res.Header.Get("Cache-Control"), "s-maxage=")
	if got := (answer{res.Status, res.Header.Get("Location"), cdnSeconds}); err == nil && got != want {
		return fmt.Errorf("%s answers %+v for a link of %s, want %+v", n.name, got, theRing().Owner(code), want)
	}
	return err
}

// show returns the fields of a link that the release knows, but for its clicks, which arrive at their own pace.
func show(t *testing.T, n node, code string) map[string]any {
	t.Helper()
	var all map[string]any
	rig.Check(t, n.Call(http.MethodGet, "/api/v1/links/"+code, nil, &all, http.StatusOK))
	known := map[string]any{}
	for _, name := range []string{
		"code", "shortUrl", "longUrl", "domain", "title", "tags", "ref", "createdAt", "expiresAt", "redirect", "disabled",
		"cdnTtl", "startsAt", "fallbackUrl", "forwardQuery",
	} {
		known[name] = all[name]
	}
	return known
}
