package k8s

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"ringlet/test/rig"
)

const (
	withIngress = "baseUrl=https://short.test,ingress.enabled=true"
	withRoute   = "baseUrl=https://short.test,httpRoute.enabled=true,httpRoute.parentRefs[0].name=public"
)

type object struct {
	Kind     string
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Spec struct {
		Access []string                                   `yaml:"accessModes"`
		Claims []struct{ Metadata struct{ Name string } } `yaml:"volumeClaimTemplates"`
	}
}

// objectsOf returns the objects of one kind in a YAML stream.
func objectsOf(t *testing.T, kind, stream string) []object {
	t.Helper()
	var found []object
	decoder := yaml.NewDecoder(strings.NewReader(stream))
	for {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return found
		}
		rig.Check(t, err)
		if next.Kind == kind {
			found = append(found, next)
		}
	}
}

func annotationsOf(t *testing.T, kind string, args ...string) map[string]string {
	t.Helper()
	return objectsOf(t, kind, render(t, args...))[0].Metadata.Annotations
}

func TestExternalDNSGetsBothPrefixes(t *testing.T) {
	const dns = cluster + ",externalDns.enabled=true,externalDns.routing.aws-region=us-east-1,"
	for kind, values := range map[string]string{
		"Ingress":   withIngress + ",externalDns.hosts={short.test}",
		"HTTPRoute": withRoute + ",externalDns.hosts={short.test}",
		"Service":   "baseUrl=https://short.test,service.type=LoadBalancer",
	} {
		template := "templates/" + strings.ToLower(kind) + ".yaml"
		got := annotationsOf(t, kind, "--set", dns+values, "-s", template)
		wanted := map[string]string{"set-identifier": "us", "ttl": "30", "hostname": "short.test", "aws-region": "us-east-1"}
		for name, want := range wanted {
			if got["external-dns.alpha.kubernetes.io/"+name] != want || got["external-dns.kubernetes.io/"+name] != want {
				t.Errorf("%s lacks %s under a prefix: %v", kind, name, got)
			}
		}
	}
}

func TestArgoCDDoesNotPruneTheLinks(t *testing.T) {
	for _, stream := range []string{render(t), read(t, deploy, "single.yaml")} {
		got := objectsOf(t, "PersistentVolumeClaim", stream)[0].Metadata.Annotations
		if got["argocd.argoproj.io/sync-options"] != "Prune=false" {
			t.Errorf("the claim has %v", got)
		}
	}
}

// The tests in live run the hook.
func TestRenderingWithoutAClusterLeavesTheSecretToAHook(t *testing.T) {
	out := render(t)
	if out != render(t) || objectsOf(t, "Secret", out) != nil {
		t.Error("the rendering holds generated values")
	}
	for _, want := range []string{"kube-secret", "argocd.argoproj.io/sync-options=Prune=false", "helm.sh/resource-policy=keep"} {
		if !strings.Contains(out, want) {
			t.Errorf("the hook lacks %s", want)
		}
	}
	job := func(args ...string) string { return objectsOf(t, "Job", render(t, args...))[0].Metadata.Name }
	if job() == job("--set", "image.tag=next") {
		t.Error("kubectl apply would have to change a Job")
	}
	if name := job("--set", "fullnameOverride="+strings.Repeat("a", 60)); len(name) > 63 {
		t.Errorf("%s is too long for a Job", name)
	}
	if strings.Contains(render(t, "--set", "existingSecret=mine"), "kind: Role") {
		t.Error("there is a hook although the Secret is given")
	}
}

func TestPrivatePeersAreTrustedBehindAnIngressOrARoute(t *testing.T) {
	const private = "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,fc00::/7,127.0.0.0/8,::1"
	for values, want := range map[string][]string{
		"service.type=LoadBalancer": nil,
		withIngress:                 {private},
		withRoute + ",clicks.countryHeader=CF-IPCountry":                                {private},
		withIngress + ",trustedProxies={10.1.0.0/16}":                                   {"10.1.0.0/16"},
		withIngress + ",trustedProxies={none}":                                          {"none"},
		withIngress + ",extraEnv[0].name=RINGLET_TRUSTED_PROXIES,extraEnv[0].value=::2": {"::2"},
	} {
		var got []string
		for _, v := range serverPod(t, "--set", values).Containers[0].Env {
			if v.Name == "RINGLET_TRUSTED_PROXIES" {
				got = append(got, v.Value)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s trusts %q, want %q", values, got, want)
		}
	}
}

func TestOnlyAClusterDelaysReadiness(t *testing.T) {
	if probe := serverPod(t, "--set", cluster).Containers[0].Readiness; probe.InitialDelay < 3 || probe.Successes < 2 {
		t.Errorf("a cluster's pod is ready at once: %+v", probe)
	}
	if probe := serverPod(t).Containers[0].Readiness; probe.InitialDelay != 0 || probe.Successes != 0 {
		t.Errorf("a lone pod's outage is made longer: %+v", probe)
	}
}

func TestAClusterKeepsClicksOnAClaimOrNowhere(t *testing.T) {
	const keeping = cluster + ",clicks.persistence.enabled=true"
	claims := objectsOf(t, "StatefulSet", render(t, "--set", keeping))[0].Spec.Claims
	server := serverPod(t, "--set", keeping).Containers[0]
	if len(claims) != 1 || server.Mounts[0].Name != claims[0].Metadata.Name || len(server.Args) != 1 {
		t.Errorf("claims %v, mounts %v, arguments %v", claims, server.Mounts, server.Args)
	}
	if args := serverPod(t, "--set", cluster).Containers[0].Args; !slices.Contains(args, "--data-dir=") {
		t.Errorf("without a claim, the arguments are %v", args)
	}
}

func TestBackupsGetAClaimThatEveryPodCanMount(t *testing.T) {
	for values, want := range map[string]string{
		"persistence.enabled=false":           "ReadWriteOnce",
		cluster + ",backups.storageClass=nfs": "ReadWriteMany",
		// An earlier chart's values have no defaults for these.
		"persistence.enabled=false,backups.size=null,backups.every=null,backups.keep=null": "ReadWriteOnce",
	} {
		out := render(t, "--set", "backups.enabled=true,"+values)
		claims := objectsOf(t, "PersistentVolumeClaim", out)
		if len(claims) != 1 {
			t.Fatalf("%s makes the claims %v", values, claims)
		}
		kept := claims[0].Metadata.Annotations["helm.sh/resource-policy"] == "keep"
		mounted := strings.Contains(out, "claimName: "+claims[0].Metadata.Name)
		if !kept || !mounted || !slices.Equal(claims[0].Spec.Access, []string{want}) {
			t.Errorf("%s makes the claim %v; mounted: %t", values, claims[0], mounted)
		}
	}
	out := render(t, "--set", cluster+",backups.enabled=true,backups.existingClaim=mine")
	if len(objectsOf(t, "PersistentVolumeClaim", out)) > 0 || !strings.Contains(out, "claimName: mine") {
		t.Errorf("a claim of one's own is not used:\n%s", out)
	}
}
