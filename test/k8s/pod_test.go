package k8s

import (
	"path"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"ringlet/test/rig"
)

type pod struct {
	Grace      int `yaml:"terminationGracePeriodSeconds"`
	Volumes    []struct{ Name string }
	Containers []struct {
		Args      []string
		Readiness struct {
			InitialDelay int `yaml:"initialDelaySeconds"`
			Successes    int `yaml:"successThreshold"`
		} `yaml:"readinessProbe"`
		Env []struct {
			Name, Value string
			ValueFrom   struct {
				Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
			} `yaml:"valueFrom"`
		}
		Mounts []struct {
			Name string
			Path string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
	}
}

func serverPod(t *testing.T, args ...string) pod {
	t.Helper()
	var set struct {
		Spec struct{ Template struct{ Spec pod } }
	}
	rig.Check(t, yaml.Unmarshal([]byte(render(t, append(args, "-s", "templates/statefulset.yaml")...)), &set))
	return set.Spec.Template.Spec
}

// checkVariables takes names without their prefix, each with a value or with SECRET/KEY.
func (p pod) checkVariables(t *testing.T, wanted map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, v := range p.Containers[0].Env {
		got[strings.TrimPrefix(v.Name, "RINGLET_")] = v.Value + path.Join(v.ValueFrom.Secret.Name, v.ValueFrom.Secret.Key)
	}
	for name, want := range wanted {
		if got[name] != want {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
}

func TestValuesReachThePod(t *testing.T) {
	serverPod(t, "-f", everything).checkVariables(t, map[string]string{
		"TRUSTED_PROXIES":       "10.0.0.0/8,fd00::/8,192.0.2.7",
		"CDN_PURGE_BATCH":       "30",
		"COUNTRY_HEADER":        "CF-IPCountry",
		"GEOIP":                 "/etc/ringlet/geoip/db.mmdb",
		"STATS_RETENTION":       "90d",
		"CLICKS_KAFKA":          "k1.test,k2.test:9093",
		"CLICKS_KAFKA_PASSWORD": "kafka/password",
		"CLICKS_KAFKA_CA":       "/etc/ringlet/kafka/ca.crt",
		"OIDC_ISSUER":           "https://id.test/realms/staff",
		"OIDC_CLIENT_ID":        "1234",
		"OIDC_CLIENT_SECRET":    "oidc/client-secret",
		"OIDC_OPERATORS":        "ann@corp.test,group:Link admins",
		"OIDC_SCOPES":           "email,roles",
		"OIDC_GROUPS_CLAIM":     "roles",
		"OIDC_CA":               "/etc/ringlet/oidc/ca.crt",
		"BACKUP_EVERY":          "6h",
		"BACKUP_KEEP":           "28",
		"AUDIT_RETENTION":       "730d",
		"WEBHOOK_NETWORKS":      "10.96.4.7,fd00:1::/64",
	})
}

func TestEveryFileIsOnAVolume(t *testing.T) {
	serverPod(t, "-f", everything).checkFilesAreOnVolumes(t)
}

func (p pod) checkFilesAreOnVolumes(t *testing.T) {
	t.Helper()
	p.Volumes = append(p.Volumes, struct{ Name string }{"clicks"}) // from volumeClaimTemplates
	var mounted []string
	for _, mount := range p.Containers[0].Mounts {
		if slices.Contains(p.Volumes, struct{ Name string }{mount.Name}) {
			mounted = append(mounted, mount.Path)
		}
	}
	if !slices.Contains(mounted, "/tmp") {
		t.Errorf("uploads need /tmp, which is none of %v", mounted)
	}
	for _, v := range p.Containers[0].Env {
		if path.IsAbs(v.Value) && !slices.Contains(mounted, path.Dir(v.Value)) {
			t.Errorf("%s names %s, which is on none of %v", v.Name, v.Value, mounted)
		}
	}
}

// With --reuse-values, Helm does not fill in the defaults that a newer chart has gained.
func TestValuesOfAnEarlierChartStillRender(t *testing.T) {
	const file = "templates/statefulset.yaml"
	const gained = "clicks=null,trustedProxies=null,oidc=null,audit=null,backups=null,edge=null,webhookNetworks=null"
	if render(t, "-s", file, "--set", gained) != render(t, "-s", file) {
		t.Error("the pods differ from the default ones")
	}
	serverPod(t, "--set", kafka+",clicks.kafka.tls=null,clicks.geoip=null")
	serverPod(t, "--set", signIn+",oidc.operators=null,oidc.scopes=null")
}

func TestGracePeriodCoversAWholeStop(t *testing.T) {
	const drain, requests, flush, stream = 25, 30, 20, 5
	if grace := serverPod(t, "--set", cluster+",drainSeconds=25").Grace; grace <= drain+requests+flush+stream {
		t.Errorf("a pod is killed after %d s", grace)
	}
}
