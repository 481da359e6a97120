package node_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

// searches checks what each text finds.
func (s *server) searches(texts map[string]string) {
	s.t.Helper()
	for text, want := range texts {
		s.finds(map[string]string{"q=" + url.QueryEscape(text): want})
	}
}

func TestSearchFindsTheStartsOfWords(t *testing.T) {
	t.Parallel()
	s := start(t)
	const report = "https://www.acme-shop.test/resources/annual-report.pdf"
	s.create(object{"alias": "a", "longUrl": report + "?id=7&utm_source=x"})
	s.create(object{"alias": "b", "longUrl": "https://x.test/acme-shop/caf%C3%A9", "title": "Our webinars", "tags": []string{"Été-2027"}})
	s.create(object{"alias": "BlackFriday26", "longUrl": "https://bücher.test/", "title": "秋季新品发布会报名"})
	s.create(object{"alias": "d", "longUrl": page, "title": strings.Repeat("a1 b2 c3 ", 50) + "Crêpes du marché"})
	s.searches(map[string]string{
		"annual-report": "a", "acme": "b a", "ACME-SHOP.TEST": "a", "report.pdf": "a",
		"www.acme-shop.test/resources": "a", "resources annual": "a",
		report: "a", report + "?id=7": "a", report + "?id=8": "", "http://acme-shop.test": "a", "utm": "", "https": "", "nual": "",
		"webinar": "b", "we": "b", "cafe": "b", "ete 2027": "b", "webinar acme ete": "b", "webinar annual": "",
		"friday": "BlackFriday26", "blackfri": "BlackFriday26", "bucher": "BlackFriday26", "报名": "BlackFriday26", "名报": "",
		"crepes": "d", "MARCHÉ": "d", "?!": "",
	})

	s.edit("b", object{"longUrl": otherPage, "title": "Workshops", "tags": []string{}}).is(200)
	s.delete("a").is(204)
	s.searches(map[string]string{"acme": "", "webinar": "", "ete": "", "worksh": "b"})
	s.call(http.MethodPost, linksPath+"/a/restore", object{}).is(200)
	s.searches(map[string]string{"acme": "a"})
}

func TestALinkWithARefIsFoundByWholeWordsOfItsTitle(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"alias": "r", "longUrl": "https://acme.test/offer", "title": "Our webinars", "tags": []string{"spring"}, "ref": "m-1"})
	s.searches(map[string]string{"WEBINARS our": "r", "m-1": "r", "spring": "r", "acme.test": "r", "webinar": "", "offer": ""})
}

func TestAPastedShortLinkComesFirst(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"alias": "older", "longUrl": page, "title": "Like short.test/sale"})
	s.create(object{"alias": "sale", "longUrl": page, "title": "short.test/sale"})
	s.create(object{"alias": "newer", "longUrl": page, "title": "Replaces short.test/sale"})
	s.searches(map[string]string{"short.test/sale": "sale newer older", "sale": "newer sale older"})
	s.finds(map[string]string{"q=short.test/sale&state=disabled": "", "q=short.test/sale&createdTo=2020-01-01": ""})
}

func TestListByDomainStateAndCreation(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.call(http.MethodPost, "/api/v1/domains", object{"name": "go.test"}).is(201)
	s.create(object{"alias": "a", "longUrl": page, "domain": "go.test", "tags": []string{"t"}})
	s.create(object{"alias": "b", "longUrl": page, "ttl": "1h", "tags": []string{"t"}})
	s.clock.advance(3 * day)
	c := s.create(object{"alias": "c", "longUrl": otherPage}).CreatedAt.UTC()
	s.clock.advance(3 * day)
	s.create(object{"alias": "d", "longUrl": page})
	s.edit("d", object{"disabled": true}).is(200)
	instant, date := c.Format(time.RFC3339Nano), c.Format(time.DateOnly)
	// One of these two zones has another date than UTC, whatever the time.
	east, west := c.Add(14*time.Hour).Format(time.DateOnly), c.Add(-11*time.Hour).Format(time.DateOnly)
	s.finds(map[string]string{
		"domain=go.test": "a", "domain=short.test": "d c b", "domain=short.test&tag=t": "b", "domain=go.test&q=b": "",
		"state=active": "c a", "state=expired": "b", "state=disabled": "d", "state=active&q=example": "c a", "state=blocked": "",
		"createdFrom=" + instant: "d c", "createdTo=" + instant: "b a", "createdFrom=" + date + "&createdTo=" + date: "c",
		"tz=Pacific/Kiritimati&createdFrom=" + east + "&createdTo=" + east: "c", "createdTo=1970-01-01T00:00:00Z": "",
		"tz=Pacific/Pago_Pago&createdFrom=" + west + "&createdTo=" + west: "c", "createdFrom=" + date + "&q=a": "",
	})
	s.call(http.MethodDelete, "/api/v1/domains/go.test", nil).is(204)
	s.finds(map[string]string{"state=active": "c", "state=domain-removed": "a", "domain=go.test": "a"})

	const backwards = "createdTo=2020-01-01&createdFrom=2021-01-01"
	for _, query := range []string{"domain=other.test", "state=on", "createdFrom=May", backwards, "tz=Mars"} {
		name, _, _ := strings.Cut(query, "=")
		s.call(http.MethodGet, linksPath+"?"+query, nil).refused(422, name)
	}
}
