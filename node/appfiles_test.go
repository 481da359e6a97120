package node_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ringlet/node"
)

const (
	applePath, oldApplePath = ".well-known/apple-app-site-association", "apple-app-site-association"
	androidPath             = ".well-known/assetlinks.json"

	// Its names are not in order, and it has what JSON encoders like to escape or round.
	appleFile   = `{"applinks":{"details":[{"components":[{"/":"/a&b<c>/é*"}],"appIDs":["T.com.example"]}]},"a":12345678901234567890}`
	androidFile = `[{"relation":["delegate_permission/common.handle_all_urls"],"target":{"namespace":"web"}},{"include":"https://a.test"}]`
	bothFiles   = `"appleAppSiteAssociation": ` + appleFile + `, "assetLinks": ` + androidFile
)

func (s *server) editDomain(name string, body any, headers ...string) reply {
	return s.call(http.MethodPatch, domainsPath+"/"+name, body, headers...)
}

func (s *server) servesAppFile(host, path, want string) {
	s.t.Helper()
	answer := s.visit(path, "Host", host).is(200)
	answer.has("Content-Type", "application/json").has("Cache-Control", "private, no-store").has("X-Content-Type-Options", "nosniff")
	equal(s.t, host+"/"+path, answer.body, want)
}

func TestEachDomainServesItsOwnAppFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, func(c *node.Config) { c.DataDir = dir })
	added := s.call(http.MethodPost, domainsPath, `{"name": "go.test", `+bothFiles+`}`).is(201)
	mentions(t, added.body, `"appleAppSiteAssociation":`+appleFile, `"assetLinks":`+androidFile)
	s.editDomain("short.test", `{"notFoundUrl": "`+page+`", "assetLinks": [ ]}`).is(200)
	s.editDomain("go.test", object{"rootUrl": page}).is(200)
	s.stop()

	s = start(t, func(c *node.Config) { c.DataDir, c.UnknownCodeRate = dir, 1 })
	for _, host := range []string{"go.test", "www.go.test"} {
		s.servesAppFile(host, applePath, appleFile)
		s.servesAppFile(host, oldApplePath, appleFile)
		s.servesAppFile(host, androidPath+"?fresh=1", androidFile)
	}
	s.call(http.MethodHead, "/"+androidPath, nil, "Host", "go.test").is(200).has("Content-Length", fmt.Sprint(len(androidFile)))
	s.call(http.MethodPost, "/"+androidPath, nil, "Host", "go.test").is(405)
	s.servesAppFile("short.test", androidPath, "[]")
	for _, path := range []string{applePath, oldApplePath, oldApplePath} {
		s.visit(path).is(404).has("Cache-Control", "private, no-store")
	}
	s.visit("none").leadsTo(page) // the one unknown code of this minute

	s.call(http.MethodDelete, domainsPath+"/go.test", nil).is(204)
	for _, path := range []string{applePath, oldApplePath, androidPath} {
		s.visit(path, "Host", "go.test").is(410)
	}
	s.call(http.MethodPost, domainsPath, object{"name": "go.test", "assetLinks": nil}).is(201)
	s.servesAppFile("go.test", applePath, appleFile)
	s.visit(androidPath, "Host", "go.test").is(404)
	s.editDomain("go.test", object{"appleAppSiteAssociation": ""}).is(200)
	s.visit(applePath, "Host", "go.test").is(404)
}

func TestALinkKeepsApplesOlderPath(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": oldApplePath})
	s.visit(oldApplePath).leadsTo(page)
	s.editDomain("short.test", "{"+bothFiles+"}").is(200)
	s.visit(oldApplePath).leadsTo(page)
	s.servesAppFile("short.test", applePath, appleFile)
	s.delete(oldApplePath).is(204)
	s.servesAppFile("short.test", oldApplePath, appleFile)
}

func TestAChangeOfAppFilesIsAuditedAndChangesTheETag(t *testing.T) {
	t.Parallel()
	s := start(t)
	_, etag, _ := strings.Cut(s.editDomain("short.test", object{}).is(200).body, `"etag":"\"`)
	etag, _, _ = strings.Cut(etag, `\`)
	s.editDomain("short.test", "{"+bothFiles+"}", "If-Match", `"`+etag+`"`).is(200)
	s.editDomain("short.test", object{"assetLinks": nil}, "If-Match", `"`+etag+`"`).is(412)
	s.editDomain("short.test", "{"+bothFiles+"}").is(200)
	s.servesAppFile("short.test", androidPath, androidFile)
	events := s.events("action=domain.updated")
	equal(t, "events", len(events), 1)
	equal(t, "fields", events[0].Fields, []string{"appleAppSiteAssociation", "assetLinks"})
}

func TestBadAppFilesAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t)
	ofSize := func(size int) string { return `{"a":"` + strings.Repeat("x", size-8) + `"}` }
	for _, c := range []struct{ field, value, cause string }{
		{"appleAppSiteAssociation", androidFile, "not an array"},
		{"appleAppSiteAssociation", `"{}"`, "not a string"},
		{"appleAppSiteAssociation", `false`, "not false"},
		{"appleAppSiteAssociation", `{"applinks": []}`, "applinks"},
		{"appleAppSiteAssociation", ofSize(128_001), "the limit is 128 KB"},
		{"assetLinks", appleFile, "not an object"},
		{"assetLinks", `[{"include": "https://a.test"}, {"relation": "all", "target": {}}]`, "statement 2"},
		{"assetLinks", `[null]`, "statement 1"},
	} {
		s.editDomain("short.test", fmt.Sprintf(`{"rootUrl": %q, %q: %s}`, page, c.field, c.value)).refused(422, c.field+": ", c.cause)
	}
	s.editDomain("short.test", `{"appleAppSiteAssociation": {"a": 1, "a": 2}}`).refused(400, "twice")
	s.editDomain("short.test", `{"rootUrl": "ftp://", `+bothFiles+`}`).is(422)
	s.visit("").leadsTo("/-/")
	s.visit(applePath).is(404)

	add := func(i int) reply {
		return s.call(http.MethodPost, domainsPath, fmt.Sprintf(`{"name": "d%d.test", "appleAppSiteAssociation": %s}`, i, ofSize(128_000)))
	}
	for i := range 31 {
		add(i).is(201)
	}
	add(31).refused(422, "4 MB")
	s.editDomain("d0.test", object{"appleAppSiteAssociation": nil}).is(200)
	add(31).is(201)
}
