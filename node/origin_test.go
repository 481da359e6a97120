package node_test

import "testing"

func TestARefusedSignInNamesItsCause(t *testing.T) {
	t.Parallel()
	s := start(t)
	signIn := func(origin, host string, headers ...string) reply {
		headers = append([]string{"X-Ringlet-CSRF", "1", "Origin", origin, "Host", host}, headers...)
		return s.send("POST", s.node.URL()+"/api/session", object{"key": adminKey}, headers...)
	}
	signIn("http://short.test", "127.0.0.1:8080").refused(403, "at http://short.test", `Host "127.0.0.1:8080"`, "proxy_set_header Host")
	signIn("http://short.test:8000", "short.test:80").refused(403, `another port in Host "short.test:80"`)
	signIn("http://short.test", "short.test:443").refused(403, "another port")
	signIn(baseURL, "short.test", "Sec-Fetch-Site", "same-origin", "X-Ringlet-CSRF", "").refused(403, "pass that header on")
	signIn(baseURL, "short.test", "Sec-Fetch-Site", "cross-site").refused(403, "must come from this site")

	signIn("http://short.test:8000", "short.test").is(200)
	signIn("http://short.test", "short.test:80").is(200)
	mentions(t, signIn(baseURL, "short.test:443").is(200).header.Get("Set-Cookie"), "Secure")
}
