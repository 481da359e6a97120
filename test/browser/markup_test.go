package browser

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const (
		markup = `"'><img class=planted src=x><b class=planted>&amp;</b>`
		// A destination keeps these characters, and a referrer only its host.
		entities = `/?a='&lt;b&gt;'&quot;`
	)
	tag := url.PathEscape(markup)
	s.link(rig.Fields{"longUrl": s.shop + entities + markup, "alias": "odd",
		"title": "title" + markup, "ref": "ref" + markup, "tags": []string{markup}})
	s.link(rig.Fields{"longUrl": "shopapp://open/" + markup, "alias": "app"})
	s.visit("odd", "Referer", "https://"+markup+"/")
	s.visit("odd", "Referer", "https://news.test/"+markup)
	s.post("blocklist", rig.Fields{"hosts": []string{"bad.test"}, "reason": markup}, http.StatusOK)
	rig.Check(t, s.Call(http.MethodPatch, "/api/v1/domains/"+strings.TrimPrefix(s.URL, "http://"),
		rig.Fields{"notFoundMessage": markup}, nil, http.StatusOK))
	p := s.signedIn(s.key(markup+"!", "admin").Key, "/-/")
	p.expect(http.StatusNotFound)
	s.awaitClicks("links/odd", 2)

	inert := func(texts ...string) {
		t.Helper()
		p.sees(texts...)
		equal(t, "the number of planted elements", read[int](p, `() => document.querySelectorAll(".planted").length`), 0)
	}
	for path, texts := range map[string][]string{
		"/-/links":                         {"title" + markup, entities},
		"/-/links/odd":                     {"title" + markup, "ref" + markup, entities, "news.test"},
		"/-/campaigns":                     {"1 campaign"},
		"/-/campaigns/" + tag + "/clicked": {"ref" + markup},
		"/-/keys":                          {markup + "!"},
		"/-/blocklist":                     {"bad.test\t" + markup},
		"/-/domains":                       {"Show “" + markup},
		"/unknown":                         {markup},
		"/odd+":                            {entities},
	} {
		p.open(path)
		inert(texts...)
	}

	p.open("/-/links/app")
	inert("shopapp://open/")
	equal(t, "the number of links with an app's scheme", read[int](p, `() => document.querySelectorAll("a[href^=shopapp]").length`), 0)

	// The server keeps only well-formed hosts, so the app is handed a referrer of markup here.
	read[bool](p, `markup => {
		const real = fetch;
		window.fetch = async (...args) => new Response((await (await real(...args)).text())
			.replace('"news.test"', JSON.stringify("from" + markup)));
		return true;
	}`, markup)
	p.click("Links")
	p.click(s.name("odd"))
	inert("from" + markup)

	p.expected = append(p.expected, "TrustedHTML")
	equal(t, "what innerHTML throws",
		read[string](p, `() => { try { document.body.innerHTML = "<b>" } catch (error) { return error.name } return "" }`), "TypeError")
}
