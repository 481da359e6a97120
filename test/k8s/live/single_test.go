package live

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"ringlet/test/rig"
)

func TestDefaultInstallKeepsItsLinks(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	rig.Check(t, n.install("ringlet"))
	if out := n.helm("test", "ringlet", "--logs"); !strings.Contains(out, "redirected") {
		t.Errorf("helm test said:\n%s", out)
	}
	c := n.client("ringlet", "ringlet")
	link, err := c.Create(rig.Fields{"longUrl": "https://example.test/kept"})
	rig.Check(t, err)

	n.kubectl("delete", "pod", "ringlet-0")
	n.awaitService(c)
	n.eventually(func() error { return c.Redirects(link.Code, link.LongURL) })

	n.checkProfilesNeedAPortForward("ringlet-0")
	n.checkNotPruned("secret/ringlet")
	n.checkNotPruned("persistentvolumeclaim/ringlet")

	before := n.secretData()
	rig.Check(t, n.install("ringlet", "baseUrl=https://short.test", "backups.enabled=true"))
	if n.secretData() != before {
		t.Error("an upgrade changed the generated secrets")
	}
	n.awaitService(c)
	n.eventually(func() error { return c.Redirects(link.Code, link.LongURL) })
	if out := n.kubectl("exec", "ringlet-0", "--", "ringlet", "link", "get", link.Code); !strings.Contains(out, "https://short.test/") {
		t.Errorf("the command line in the pod said:\n%s", out)
	}

	file := n.scheduledBackup("ringlet-0")
	later := c.MustCreate(t, rig.Fields{"longUrl": "https://example.test/later"})
	n.restoreAsTheManualSays(file)
	n.awaitService(c)
	n.eventually(func() error { return c.Redirects(link.Code, link.LongURL) })
	rig.Check(t, c.Answers(later.Code, http.StatusNotFound))
}

func TestGeoDNSAnswers(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	rig.Check(t, n.install("dns", "replicaCount=0", "persistence.enabled=false",
		"geodns.enabled=true", "geodns.replicaCount=1", "geodns.service.type=NodePort",
		"geodns.config.domains={short.test}", "geodns.config.nameservers={ns1.dns.test}",
		"geodns.config.regions.us.location={39,-77}", "geodns.config.regions.us.addresses={192.0.2.1}"))
	for _, network := range []string{"udp", "tcp"} {
		server := n.address("dns-geodns", "dns-"+network)
		n.eventually(func() error {
			reply, _, err := (&dns.Client{Net: network}).Exchange(new(dns.Msg).SetQuestion("short.test.", dns.TypeA), server)
			if err == nil && !strings.Contains(reply.String(), "192.0.2.1") {
				err = fmt.Errorf("the answer over %s is %v", network, reply)
			}
			return err
		})
	}
	pod := n.kubectl("get", "pods", "-o", "jsonpath={.items[0].metadata.name}")
	for _, name := range n.missingMetrics(pod) {
		if strings.HasPrefix(name, "ringlet_geodns_") {
			t.Errorf("the name server does not export %s", name)
		}
	}
}
