package deploy

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// caddyOptions keep Caddy on loopback, with an authority of its own that it installs nowhere.
const caddyOptions = `
	admin off
	local_certs
	skip_install_trust
	default_bind 127.0.0.1
	https_port %d
	http_port %d
`

// startCaddy runs the sample, which asks the node about names and passes requests to origin.
func startCaddy(t *testing.T, origin string, node *rig.Node) front {
	t.Helper()
	return runCaddy(t, "127.0.0.1:8080", origin, "http://127.0.0.1:8081", node.Internal.URL)
}

func runCaddy(t *testing.T, replacements ...string) front {
	t.Helper()
	dir := t.TempDir()
	https, http := freePorts(t)
	options := fmt.Sprintf(caddyOptions, https, http)
	config := sample(t, "caddy/Caddyfile", append(replacements, "\ton_demand_tls {", options+"\ton_demand_tls {")...)
	cmd := exec.Command(need(t, "caddy"), "run", "--config", write(t, dir, "Caddyfile", config))
	cmd.Env = []string{"HOME=" + dir, "XDG_DATA_HOME=" + dir}
	f := front{https: loopback(https), http: loopback(http), caFile: filepath.Join(dir, "caddy/pki/authorities/local/root.crt")}
	caddy := launch(t, cmd, f.https)
	rig.Eventually(t, func() error {
		if !strings.Contains(caddy.Stderr(), "serving initial configuration") {
			return os.ErrDeadlineExceeded
		}
		return nil
	})
	return f
}

func TestCaddyGetsCertificatesOnlyForOurDomains(t *testing.T) {
	t.Parallel()
	node := serveDomains(t)
	f := startCaddy(t, node.URL, node)
	for _, name := range []string{"removed.example", "later.example"} {
		rig.Check(t, node.Call(http.MethodPost, "/api/v1/domains", rig.Fields{"name": name}, nil, http.StatusCreated))
	}
	rig.Check(t, node.Call(http.MethodDelete, "/api/v1/domains/removed.example", nil, nil, http.StatusNoContent))
	for name, ours := range map[string]bool{
		defaultDomain: true, "later.example": true, "www." + brandedDomain: true,
		"removed.example": false, "stranger.example": false, "other." + brandedDomain: false,
	} {
		err := f.client(t, "https://"+name, "", "127.0.0.1").Call(http.MethodGet, "/-/healthz", nil, nil, http.StatusOK)
		if ours != (err == nil) || err != nil && !strings.Contains(err.Error(), "tls: ") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Caddy looks at no announced size, so only a body that is really sent finds its limit.
func TestTheCheckFindsCaddysLimit(t *testing.T) {
	t.Parallel()
	node := serveDomains(t)
	f := runCaddy(t, "http://127.0.0.1:8081", node.Internal.URL,
		"reverse_proxy 127.0.0.1:8080", "request_body {\nmax_size 100KB\n}\nreverse_proxy "+node.URL)
	expect(t, f.check(t, node), "^short.example limits: Large batches", "^go.example.com limits: Large batches")
}
