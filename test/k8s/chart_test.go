package k8s

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ringlet/test/rig"
)

const (
	chart      = "../../helm/ringlet"
	deploy     = "../../deploy/k8s"
	everything = "testdata/everything.yaml"
	cluster    = "cassandra.hosts={db},region=us"
	kafka      = "clicks.kafka.brokers={k}"
	signIn     = "oidc.issuer=https://id.test,oidc.clientId=ringlet,oidc.existingSecret=oidc"
)

func run(t *testing.T, tool string, args ...string) string {
	t.Helper()
	Need(t, tool)
	out, err := Run("", tool, args...)
	rig.Check(t, err)
	return out
}

func render(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, "helm", append([]string{"template", "ringlet", chart}, args...)...)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	rig.Check(t, err)
	return string(data)
}

func TestLint(t *testing.T) {
	run(t, "helm", "lint", "--strict", chart)
	run(t, "helm", "lint", "--strict", chart, "-f", everything)
	run(t, "helm", "lint", "--strict", chart, "-f", fullEdge)
	for _, region := range []string{"us", "eu", "ap"} {
		dir := deploy + "/regions/"
		out := render(t, "-f", dir+"common.yaml", "-f", dir+region+".yaml", "-f", dir+"geodns.yaml")
		if migrates := strings.Contains(out, "--regions"); migrates != (region == "us") {
			t.Errorf("%s migrates: %t", region, migrates)
		}
	}
}

func TestNonsenseIsRefused(t *testing.T) {
	checkRefusals(t, map[string]string{
		"replicaCount=2":                                                 "replicaCount",
		"autoscaling.enabled=true":                                       "autoscaling",
		"replicas=1":                                                     "replicas",
		"cassandra.hosts={db}":                                           "region",
		"baseUrl=short.test":                                             "baseUrl",
		"ingress.enabled=true":                                           "baseUrl",
		"geodns.enabled=true":                                            "domains",
		"links.defaultTtl=soon":                                          "defaultTtl",
		"resources.limits.memory=128Mi":                                  "256Mi or more",
		"resources.limits.memory=lots":                                   "memory",
		"trustedProxies={ingress.test}":                                  "trustedProxies",
		"trustedProxies={none,10.0.0.1}":                                 "trustedProxies",
		"clicks.retention=long":                                          "retention",
		"clicks.countryHeader=CF-IPCountry":                              "only from trustedProxies",
		kafka + ",clicks.kafka.sasl=plain":                               "set both or neither",
		kafka + ",clicks.kafka.existingSecret=s":                         "set both or neither",
		kafka + ",clicks.kafka.tls.clientCertificate=true":               "tls.existingSecret",
		"webhookNetworks={crm.test}":                                     "webhookNetworks",
		"audit.retention=long":                                           "retention",
		"oidc.operators={ann@corp.test}":                                 "oidc.issuer is empty",
		signIn + ",oidc.clientId=":                                       "needs oidc.clientId",
		signIn + ",oidc.existingSecret=":                                 "client-secret",
		signIn + ",oidc.issuer=http://id.test":                           "issuer",
		signIn + ",oidc.operators={admins}":                              "operators",
		"backups.every=0":                                                "every",
		"backups.keep=0":                                                 "keep",
		cluster + ",backups.enabled=true":                                "ReadWriteMany",
		"backups.enabled=true,backups.existingClaim=ringlet":             "a volume of their own",
		"cacheSize=1Gi":                                                  "does not fit",
		cluster + ",replicaCount=65":                                     "replicaCount",
		cluster + ",migration.regions={eu=3}":                            "must include",
		cluster + ",cassandra.tls.clientCertificate=true":                "existingSecret",
		cluster + ",autoscaling.enabled=true,autoscaling.maxReplicas=2":  "minReplicas",
		cluster + ",baseUrl=https://short.test,externalDns.enabled=true": "an address to publish",
		"baseUrl=https://short.test,httpRoute.enabled=true":              "parentRefs",
		"networkPolicy.enabled=true,serviceMonitor.enabled=true":         "metricsFrom",
	})
}

// checkRefusals takes sets of values, each with a part of the message that it must fail with.
func checkRefusals(t *testing.T, refusals map[string]string) {
	t.Helper()
	Need(t, "helm")
	for values, want := range refusals {
		_, err := Run("", "helm", "template", "ringlet", chart, "--set", values)
		if err == nil {
			t.Errorf("%s is accepted", values)
		} else if _, message, _ := strings.Cut(err.Error(), "\n"); !strings.Contains(message, want) {
			t.Errorf("the refusal lacks %q: %v", want, err)
		}
	}
}

func TestMemoryFollowsTheLimit(t *testing.T) {
	for limit, want := range map[string][3]string{
		"256Mi": {"230MiB", "32MiB", "4096"}, "1.5Gi": {"1382MiB", "709MiB", "24576"}, "2G": {"1716MiB", "906MiB", "30512"},
	} {
		out := render(t, "--set", "resources.limits.memory="+limit)
		for i, name := range []string{"GOMEMLIMIT", "RINGLET_CACHE_SIZE", "RINGLET_MAX_CONNECTIONS"} {
			if got := regexp.MustCompile(name + `\s+value: "?(\w+)`).FindStringSubmatch(out); got == nil || got[1] != want[i] {
				t.Errorf("limit %s: got %q, want %s", limit, got, want[i])
			}
		}
	}
}

func TestOnlyTheSharedHostIsGeoRouted(t *testing.T) {
	for _, template := range []string{"ingress.yaml", "httproute.yaml"} {
		objects := strings.Split(render(t, "-f", everything, "-s", "templates/"+template), "---\n")[1:]
		if len(objects) != 2 {
			t.Fatalf("%s makes %d objects", template, len(objects))
		}
		for _, object := range objects {
			if strings.Contains(object, "set-identifier") == strings.Contains(object, "us.short.test") {
				t.Errorf("wrong routing for:\n%s", object)
			}
		}
	}
}

func TestNotesGiveTheRedirectURI(t *testing.T) {
	notes := run(t, "helm", "install", "ringlet", chart, "--dry-run=client", "--set", signIn+",baseUrl=https://short.test/")
	if !strings.Contains(notes, "\n  https://short.test/-/login/callback\n") {
		t.Errorf("the notes do not say what to register:\n%s", notes)
	}
}

func TestPlainManifestsAreCurrent(t *testing.T) {
	Need(t, "helm")
	dir := t.TempDir()
	run(t, "sh", deploy+"/render", dir)
	for _, name := range []string{"single.yaml", "cluster.yaml"} {
		text := read(t, deploy, name)
		if text != read(t, dir, name) {
			t.Errorf("deploy/k8s/%s differs from the chart: run `make manifests`", name)
		}
		if strings.Contains(text, "kind: Secret") {
			t.Errorf("deploy/k8s/%s holds a secret", name)
		}
	}
}

func TestValuesThatAreEasyToRenderWrongly(t *testing.T) {
	for want, args := range map[string][]string{
		"ringlet:1234567\"":            {"--set-json", "image.tag=1234567"},
		"defaultRegion: us":            {"-f", everything},
		"/hostname: origin.short.test": {"-f", everything, "--set", "externalDns.hosts={origin.short.test}"},
	} {
		if !strings.Contains(render(t, args...), want) {
			t.Errorf("%v does not give %s", args, want)
		}
	}
}
