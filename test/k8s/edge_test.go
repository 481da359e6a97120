package k8s

import (
	"slices"
	"strings"
	"testing"
)

const (
	edge     = "edge.origins={https://us.short.test},edge.name=sydney,edge.existingSecret=edge"
	fullEdge = "testdata/edge.yaml"
)

func TestNonsenseForAnEdgeIsRefused(t *testing.T) {
	t.Parallel()
	checkRefusals(t, map[string]string{
		"edge.name=sydney":                             "edge.origins is empty",
		edge + ",edge.name=":                           "edge.name is missing",
		edge + ",edge.name=new york":                   "/edge/name",
		edge + ",edge.existingSecret=":                 "--scopes edge",
		edge + ",edge.origins={http://ringlet}":        "must be https://",
		edge + ",edge.origins={https://us.test/links}": "no path",
		edge + ",baseUrl=https://us.short.test":        "leads to this edge too",
		edge + ",cassandra.hosts={db}":                 "has no cassandra.hosts",
		edge + ",links.defaultTtl=1d":                  "has no links",
		edge + ",persistence.enabled=false":            "clicks.persistence",
		edge + ",edge.tls.acme=true," + withIngress:    "one or the other",
		edge + ",edge.tls.acme=true,service.port=443":  "leave it at 80",
	})
}

func TestAnEdgeHasNothingOfAStore(t *testing.T) {
	t.Parallel()
	out := render(t, "--set", edge+",networkPolicy.enabled=true,"+withIngress)
	for _, unwanted := range []string{"kind: Job", "kind: Secret", "kind: PersistentVolumeClaim", "admin-key", "7946", "8443"} {
		if strings.Contains(out, unwanted) {
			t.Errorf("an edge has %s", unwanted)
		}
	}
	for _, want := range []string{"replicas: 2", "kind: PodDisruptionBudget", "kind: Ingress", "topologySpreadConstraints"} {
		if !strings.Contains(out, want) {
			t.Errorf("an edge lacks %s", want)
		}
	}
	if claims := objectsOf(t, "StatefulSet", out)[0].Spec.Claims; len(claims) != 1 {
		t.Errorf("each pod has the claims %v", claims)
	}
}

func TestValuesReachAnEdge(t *testing.T) {
	t.Parallel()
	p := serverPod(t, "-f", fullEdge)
	if args := p.Containers[0].Args; !slices.Equal(args, []string{"edge"}) {
		t.Errorf("the arguments are %v", args)
	}
	p.checkFilesAreOnVolumes(t)
	p.checkVariables(t, map[string]string{
		"ORIGIN":      "https://192.0.2.1,https://eu.short.test:8443",
		"ORIGIN_HOST": "origin.short.test",
		"ORIGIN_CA":   "/etc/ringlet/origin/ca.crt",
		"NAME":        "sydney",
		"KEY":         "edge/edge-key",
		"ACME":        "true",
		"CACHE_SIZE":  "64MiB",
		"CLICKS_DISK": "4096MiB",
		"DRAIN_DELAY": "5s",
	})
	out := render(t, "-f", fullEdge)
	for _, want := range []string{`/set-identifier: sydney`, "[{port: 8080}, {port: 8443}]", "selectPolicy: Disabled"} {
		if !strings.Contains(out, want) {
			t.Errorf("the objects lack %s", want)
		}
	}
}
