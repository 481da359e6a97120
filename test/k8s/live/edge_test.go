package live

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/outbound/tlsclient"
	"ringlet/test/certs"
	"ringlet/test/rig"
)

// certifiedName is in the certificate of both the origin and the edge, and in no DNS.
const certifiedName = "short.test"

// originWithHTTPS has an origin's pod serve HTTPS itself, since the cluster may have no Ingress controller.
var originWithHTTPS = []string{
	"extraVolumes[0].name=tls,extraVolumes[0].secret.secretName=tls",
	"extraVolumeMounts[0].name=tls,extraVolumeMounts[0].mountPath=/tls",
	"extraEnv[0].name=RINGLET_TLS_CERT,extraEnv[0].value=/tls/tls.crt",
	"extraEnv[1].name=RINGLET_TLS_KEY,extraEnv[1].value=/tls/tls.key",
	"service.port=443,resources.requests.cpu=10m",
}

func TestAnEdgeKeepsItsClicks(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	secure := n.makeCertificate("tls")
	rig.Check(t, n.install("origin", originWithHTTPS...))
	origin := n.secureClient("origin", "http", n.adminKey("origin"), secure)
	_, key, err := origin.EdgeKey()
	rig.Check(t, err)
	link := origin.MustCreate(t, rig.Fields{"longUrl": "https://example.test/first"})

	n.kubectl("create", "secret", "generic", "edge", "--from-literal=edge-key="+key)
	rig.Check(t, n.install("edge", "edge.origins={https://origin},edge.name=sydney,edge.existingSecret=edge",
		"edge.originHost="+certifiedName+",edge.originCaSecret=tls,edge.tls.existingSecret=tls", "drainSeconds=0,resources.requests.cpu=10m"))
	n.helm("test", "edge")
	edge := n.secureClient("edge", "https", "", secure)
	n.awaitCached(edge, link, "edge-0", "edge-1")

	link, err = origin.Edit(link.Code, rig.Fields{"longUrl": "https://example.test/second"})
	rig.Check(t, err)
	const visits = 20
	n.eventually(func() error {
		return rig.Each(visits, 1, func(int) error { return anew(edge).Redirects(link.Code, link.LongURL) })
	})
	n.click(edge, link.Code, visits)
	n.awaitEdgeClicks(origin, link.Code, visits)

	n.kubectl("scale", "statefulset/origin", "--replicas=0")
	n.kubectl("wait", "--for=delete", "pod/origin-0", "--timeout", patience.String())
	n.eventually(func() error {
		return edge.Call(http.MethodGet, "/-/region-health", nil, nil, http.StatusServiceUnavailable)
	})
	n.click(edge, link.Code, visits)
	n.kubectl("delete", "pods", "edge-0", "edge-1")
	n.kubectl("scale", "statefulset/origin", "--replicas=1")
	n.awaitService(origin)
	n.awaitEdgeClicks(origin, link.Code, 2*visits)
	n.awaitService(edge)
	n.eventually(func() error { return edge.Redirects(link.Code, link.LongURL) })
}

// makeCertificate makes a Secret with ca.crt, tls.crt and tls.key, and returns the settings of a client that trusts it.
func (n *namespace) makeCertificate(secret string) *tls.Config {
	n.t.Helper()
	files, err := certs.Make(n.t.TempDir(), certifiedName, nil)
	rig.Check(n.t, err)
	n.kubectl("create", "secret", "generic", secret,
		"--from-file=ca.crt="+files.CAFile, "--from-file=tls.crt="+files.ServerFile, "--from-file=tls.key="+files.ServerFile)
	roots, err := tlsclient.ReadAuthorities(files.CAFile)
	rig.Check(n.t, err)
	return &tls.Config{RootCAs: roots, ServerName: certifiedName}
}

// secureClient returns a client for a port of a Service that has HTTPS, once that answers.
func (n *namespace) secureClient(service, port, key string, secure *tls.Config) *rig.Client {
	n.t.Helper()
	c := rig.NewClient("https://"+n.address(service, port), key).WithTLS(secure)
	n.awaitService(c)
	return c
}

// anew returns a client that has no connection yet, so that a Service gives each of its pods some of the visits.
func anew(c *rig.Client) *rig.Client { return c.Via(nil, rig.Patience) }

// awaitCached visits a link as a bot until each of some pods has it in its cache.
func (n *namespace) awaitCached(edge *rig.Client, link rig.Link, pods ...string) {
	n.t.Helper()
	for _, pod := range pods {
		n.eventually(func() error {
			rig.Check(n.t, anew(edge).Redirects(link.Code, link.LongURL))
			if !strings.Contains(n.metrics(pod), "\nringlet_cache_links 1\n") {
				return fmt.Errorf("%s has not cached the link", pod)
			}
			return nil
		})
	}
}

func (n *namespace) click(edge *rig.Client, code string, times int) {
	n.t.Helper()
	for range times {
		if status, err := anew(edge).OpenAsPerson(code); status != http.StatusFound {
			n.t.Fatalf("a visitor got %d: %v", status, err)
		}
	}
}

// awaitEdgeClicks waits until a link has exactly so many clicks, all under the edge's name.
func (n *namespace) awaitEdgeClicks(origin *rig.Client, code string, want int64) {
	n.t.Helper()
	n.eventually(func() error {
		var stats wire.Stats
		if err := origin.Call(http.MethodGet, "/api/v1/links/"+code+"/stats", nil, &stats, http.StatusOK); err != nil {
			return err
		}
		if !slices.Equal(stats.Regions, []wire.Share{{Name: "sydney", Clicks: want}}) {
			return fmt.Errorf("the regions have %v, want %d clicks in sydney", stats.Regions, want)
		}
		return nil
	})
}
