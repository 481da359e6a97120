package node_test

import (
	"context"
	"strings"
	"testing"

	"ringlet/node"
)

func TestBadConfigNamesItsFlag(t *testing.T) {
	t.Parallel()
	taken := strings.TrimPrefix(start(t).node.URL(), "http://")
	for _, c := range []struct {
		cause  string
		change func(*node.Config)
	}{
		{"--listen", func(c *node.Config) { c.Listen = "8080" }},
		{"--listen", func(c *node.Config) { c.Listen = "127.0.0.1:70000" }},
		{"already in use", func(c *node.Config) { c.Listen = taken }},
		{"--internal-listen", func(c *node.Config) { c.InternalListen = taken }},
		{"--base-url", func(c *node.Config) { c.BaseURL = "short.test" }},
		{"--base-url", func(c *node.Config) { c.BaseURL = "ftp://short.test" }},
		{"--base-url", func(c *node.Config) { c.BaseURL = "https://short.test/go" }},
		{"--data-dir", func(c *node.Config) { c.DataDir = "" }},
		{"--admin-key", func(c *node.Config) { c.AdminKey = strings.Repeat("k", 15) }},
		{"--admin-key", func(c *node.Config) { c.AdminKey = "" }},
		{"--cache-size", func(c *node.Config) { c.CacheSize = 0 }},
		{"--default-ttl", func(c *node.Config) { c.DefaultTTL = -1 }},
		{"--gone-for", func(c *node.Config) { c.GoneFor = -1 }},
		{"--drain-delay", func(c *node.Config) { c.DrainDelay = -1 }},
		{"--code-style", func(c *node.Config) { c.CodeStyle = "tiny" }},
		{"--schemes", func(c *node.Config) { c.Schemes = []string{"javascript"} }},
		{"--oidc-client-id", func(c *node.Config) { c.OIDC.Issuer = "https://id.test" }},
		{"--oidc-issuer", func(c *node.Config) { c.OIDC.Operators = []string{"ann@corp.test"} }},
		{"--http-listen needs", func(c *node.Config) { c.HTTPListen = "127.0.0.1:0" }},
		{"--tls-key", func(c *node.Config) { c.TLSCert = "cert.pem" }},
		{"--tls-cert", func(c *node.Config) { c.TLSCert, c.TLSKey = "absent.pem", "absent.key" }},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			cfg := newConfig(t)
			c.change(&cfg)
			n, err := node.New(t.Context(), cfg)
			if err == nil {
				ended, end := context.WithCancel(t.Context())
				end()
				t.Fatalf("the node started, and stopped with %v", n.Run(ended))
			}
			mentions(t, err.Error(), c.cause)
		})
	}
}

func TestRestartUnderAnotherBaseURLStrandsNothing(t *testing.T) {
	t.Parallel()
	var first node.Config
	s := start(t, func(c *node.Config) { first = *c })
	body := object{"longUrl": page, "ref": "a"}
	made := s.create(body, retryKey, "k")
	s.stop()

	s = start(t, func(c *node.Config) {
		*c = first
		c.BaseURL, c.AdminKey = "", ""
	})
	s.visit(made.Code).leadsTo(page)
	equal(t, "shortUrl", s.create(body, retryKey, "k").ShortURL, s.node.URL()+"/"+made.Code)
	s.holds(1)
}
