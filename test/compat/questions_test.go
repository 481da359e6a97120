package compat

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"ringlet/test/rig"
)

func call(key, method, route string, body any) exchange {
	header := map[string]string{"Authorization": "Bearer " + key}
	return exchange{Method: method, Host: mainHost, Path: "/api/v1/" + route, Header: header, Body: body}
}

func visit(code, agent string) exchange {
	return exchange{Method: http.MethodGet, Host: mainHost, Path: "/" + code, Header: map[string]string{"User-Agent": agent}}
}

// answer sends a request that must get one of the given statuses.
func (s *story) answer(n *rig.Node, e exchange, statuses ...int) exchange {
	s.t.Helper()
	e, err := e.send(n)
	rig.Check(s.t, err)
	if !slices.Contains(statuses, e.Status) {
		s.t.Fatalf("%s %s: status %d, want %v", e.Method, e.Path, e.Status, statuses)
	}
	return e
}

// ask records what a node says of the story. Usage is asked for first and visits
// are made last, because requests and visits are counted some time later.
func (s *story) ask(n *rig.Node) recording {
	r := recording{At: time.Now().UTC()}
	note := func(e exchange, statuses ...int) map[string]any {
		s.t.Helper()
		e = s.answer(n, e, statuses...)
		r.Exchanges = append(r.Exchanges, e)
		answer, _ := e.Answer.(map[string]any)
		return answer
	}
	get := func(route string) map[string]any {
		s.t.Helper()
		return note(call(rig.AdminKey, http.MethodGet, route, nil), http.StatusOK)
	}

	usage := "usage?key=" + s.sender.ID + "&month=" + s.began.Format("2006-01")
	for _, route := range []string{usage, "keys", "domains", "blocklist", "links"} {
		get(route)
	}
	get("links?limit=2&cursor=" + url.QueryEscape(get("links?limit=2")["next"].(string)))
	for _, filter := range []string{
		"tag=" + clickedTag, "tag=draft", "ref=message-2",
		"q=z%C3%BCrich+spring", "q=example.org", "q=old.example", "q=" + url.QueryEscape(bareURL),
	} {
		get("links?" + filter)
	}
	span := url.Values{"unit": {"hour"}, "from": {s.began.Format(time.RFC3339)}, "to": {r.At.Format(time.RFC3339)}}.Encode()
	get("links/" + clickedAlias + "/stats?" + span)
	get("links/" + clickedAlias + "/stats?from=" + s.began.Format(time.DateOnly) + "&to=" + r.At.Format(time.DateOnly))
	get("links/routed/stats?" + span)
	get("links/locked/history")
	get("tags/" + clickedTag + "/stats?" + span)
	for _, link := range s.links {
		note(call(rig.AdminKey, http.MethodGet, "links/"+url.PathEscape(link.Code)+"?domain="+link.Domain, nil), http.StatusOK, http.StatusGone)
	}
	// Only the shuffle key gives these. The rest of the answer describes the running node.
	for _, link := range s.links[:3] {
		maps.DeleteFunc(get("ring/locate/"+link.Code), func(name string, _ any) bool {
			return !slices.Contains([]string{"style", "worker", "mintedAt"}, name)
		})
	}

	note(call(s.sender.Key, http.MethodGet, "links", nil), http.StatusOK)
	note(call(s.sender.Key, http.MethodGet, "links/"+clickedAlias, nil), http.StatusNotFound)
	note(call(s.sender.Key, http.MethodGet, "keys", nil), http.StatusForbidden)
	note(call(s.revoked.Key, http.MethodGet, "links", nil), http.StatusUnauthorized)
	for _, cookie := range []string{s.signedIn, s.signedOut} {
		note(exchange{Method: http.MethodGet, Host: mainHost, Path: "/api/session", Header: map[string]string{"Cookie": cookie}}, http.StatusOK)
	}

	for _, key := range []string{rig.AdminKey, s.sender.Key} {
		note(call(key, http.MethodPost, "links", rig.Fields{"longUrl": bareURL}), http.StatusOK)
	}
	for _, alias := range []string{deletedAlias, expiredAlias} {
		note(call(s.sender.Key, http.MethodPost, "links", rig.Fields{"longUrl": bareURL, "alias": alias}), http.StatusConflict)
	}
	for _, e := range s.repeats {
		note(e, http.StatusOK)
	}

	note(exchange{Method: http.MethodGet, Host: mainHost, Path: "/MIXEDCASE"}, http.StatusFound)
	note(exchange{Method: http.MethodGet, Host: secondHost, Path: "/.well-known/apple-app-site-association"}, http.StatusOK)
	for _, e := range decidingVisits() {
		note(e, http.StatusFound, http.StatusSeeOther, http.StatusForbidden, http.StatusUnauthorized, http.StatusGone)
	}
	visited := append(slices.Clone(s.links), s.theirs, rig.Link{Domain: secondHost}, rig.Link{Domain: secondHost, Code: "unknown"})
	for _, link := range visited {
		path := (&url.URL{Path: "/" + link.Code, RawQuery: "from=visit"}).String()
		note(exchange{Method: http.MethodGet, Host: link.Domain, Path: path}, 200, 301, 302, 307, 308, http.StatusNotFound, http.StatusGone)
	}
	return r
}

// decidingVisits meet the rule, use the last click and find none left, give a wrong password and the right one, and take sides.
func decidingVisits() []exchange {
	ruled := visit("routed?a=b%26c", phone)
	maps.Copy(ruled.Header, map[string]string{"CF-IPCountry": "IN", "Accept-Language": "hi-IN"})
	visits := []exchange{ruled, visit("twice", browser), visit("twice", browser)}
	for _, guess := range []string{"wrong", password} {
		visits = append(visits, exchange{Method: http.MethodPost, Host: mainHost, Path: "/locked", Form: url.Values{"password": {guess}}})
	}
	for i := range 8 {
		visits = append(visits, visit("routed", browser+strconv.Itoa(i)))
	}
	return visits
}
