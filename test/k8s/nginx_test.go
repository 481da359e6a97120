package k8s

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

// nginxConfig has the directives that ingress-nginx makes of an Ingress's annotations.
// Each placeholder is an annotation's name and the controller's default.
const nginxConfig = `
large_client_header_buffers 4 8k;
location / {
	client_max_body_size ${proxy-body-size 1m};
	proxy_buffering ${proxy-buffering off};
	proxy_buffer_size ${proxy-buffer-size 4k};
	proxy_buffers ${proxy-buffers-number 4} ${proxy-buffer-size 4k};
	proxy_busy_buffers_size ${proxy-busy-buffers-size 8k};
	proxy_request_buffering ${proxy-request-buffering on};
	proxy_read_timeout ${proxy-read-timeout 60}s;
	proxy_send_timeout ${proxy-send-timeout 60}s;
	proxy_http_version 1.1;
	proxy_set_header Host $$http_host;
	proxy_pass ${origin};
}`

// startNginx runs a real nginx in front of origin, as the chart's Ingress configures it.
func startNginx(t *testing.T, origin string, args ...string) *rig.Client {
	t.Helper()
	annotations := annotationsOf(t, "Ingress", append(args, "--set", withIngress)...)
	config := os.Expand(nginxConfig, func(placeholder string) string {
		name, fallback, _ := strings.Cut(placeholder, " ")
		ours := map[string]string{"origin": origin, "$": "$"}
		return cmp.Or(ours[name], annotations["nginx.ingress.kubernetes.io/"+name], fallback)
	})
	return rig.NewClient(rig.Nginx(t, config), rig.AdminKey)
}

func testIngressLimits(t *testing.T, origin string) {
	edge := startNginx(t, origin)
	// The controller allows a request line of 8 KiB, which no annotation changes.
	rig.Check(t, edge.PassesTheLimits(8000))

	// Ringlet itself allows this body 5 s.
	body, sender := io.Pipe()
	go func() {
		fmt.Fprint(sender, `{"longUrl": `)
		time.Sleep(6 * time.Second)
		fmt.Fprint(sender, `"https://example.com/slow"}`)
		sender.Close()
	}()
	req, err := http.NewRequest(http.MethodPost, edge.URL+"/api/v1/links", body)
	rig.Check(t, err)
	req.Header = http.Header{"Authorization": {"Bearer " + rig.AdminKey}, "Content-Type": {"application/json"}}
	res, err := http.DefaultTransport.RoundTrip(req)
	rig.Check(t, err)
	defer res.Body.Close()
	if res.StatusCode != http.StatusCreated {
		t.Errorf("a slow upload got %s", res.Status)
	}

	// nginx must still start with a buffer size of the user's own.
	for _, size := range []string{"16k", "128k"} {
		startNginx(t, origin, "--set", `ingress.annotations.nginx\.ingress\.kubernetes\.io/proxy-buffer-size=`+size)
	}
}
