package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/test/certs"
	"ringlet/test/rig"
)

// runNginx serves what site returns for two addresses and a PEM file, which has a key and its chain.
func runNginx(t *testing.T, site func(f front, pemFile string) string) front {
	t.Helper()
	dir := t.TempDir()
	authority, err := certs.NewAuthority("Test Root", nil)
	rig.Check(t, err)
	pem, err := authority.Issue(time.Now().Add(-time.Hour), time.Now().AddDate(0, 3, 0), defaultDomain, brandedDomain)
	rig.Check(t, err)
	https, http := freePorts(t)
	f := front{https: loopback(https), http: loopback(http), caFile: write(t, dir, "ca.pem", string(authority.PEM()))}
	rig.NginxSite(t, f.https, site(f, write(t, dir, "server.pem", string(pem))))
	return f
}

// startNginx runs the sample with other addresses and another certificate.
func startNginx(t *testing.T, origin string, _ *rig.Node) front {
	t.Helper()
	return runNginx(t, func(f front, pemFile string) string {
		return sample(t, "nginx/ringlet.conf",
			"127.0.0.1:8080", origin,
			"listen 443", "listen "+f.https, "listen [::]:443 ssl;", "",
			"listen 80", "listen "+f.http, "listen [::]:80;", "",
			"/etc/letsencrypt/live/short.example/fullchain.pem", pemFile, "/etc/letsencrypt/live/short.example/privkey.pem", pemFile)
	})
}

// startPlainNginx runs nginx with its defaults, but for some directives.
func startPlainNginx(t *testing.T, node *rig.Node, directives ...string) front {
	t.Helper()
	return runNginx(t, func(f front, pemFile string) string {
		return fmt.Sprintf("server { listen %s ssl; ssl_certificate %s; ssl_certificate_key %[2]s; location / { proxy_pass %s; %s } }",
			f.https, pemFile, node.URL, strings.Join(directives, " "))
	})
}

func TestTheCheckMendsNginxsDefaults(t *testing.T) {
	t.Parallel()
	node := serveDomains(t)
	findings := startPlainNginx(t, node).check(t, node)
	expect(t, findings,
		`^short.example host: The Host header is lost: Ringlet gets "127.0.0.1:\d+"`,
		`^short.example visitor: The proxy at 127.0.0.1 passes no visitor's address`,
		`^short.example limits: Links with long destinations fail.*502 Bad Gateway from nginx`,
		`^short.example limits: Large batches and uploads fail.*413`,
		`^go.example.com host: .*get the destinations of short.example`,
		`^go.example.com visitor: .*passes no visitor's address`,
		`^go.example.com limits: Links with long destinations fail`,
		`^go.example.com limits: Large batches and uploads fail.*413`)

	var advice []string
	for _, finding := range findings {
		_, directive, _ := strings.Cut(finding, `In nginx, add "`)
		if directive = strings.TrimSuffix(directive, `".`); !slices.Contains(advice, directive) {
			advice = append(advice, directive)
		}
	}
	expect(t, startPlainNginx(t, node, advice...).check(t, node))
}

func TestTheCheckFindsAnUntrustedProxyAndALowLimit(t *testing.T) {
	t.Parallel()
	node := serveDomains(t, "--trusted-proxies", "192.0.2.0/24")
	f := startPlainNginx(t, node, "proxy_set_header Host $host; proxy_set_header X-Forwarded-For $remote_addr;",
		"proxy_buffer_size 64k; proxy_buffers 4 64k; client_max_body_size 100m;")
	expect(t, f.check(t, node, brandedDomain),
		`visitor: The proxy at 127.0.0.1 is not trusted.* Add 127.0.0.1, or its network, to --trusted-proxies`,
		`limits: Large uploads fail: a request body of 256 MiB gets 413`)
}
