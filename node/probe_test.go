package node_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"ringlet/internal/service/probes"
)

func TestAProbeAnswersOnlyItsHolder(t *testing.T) {
	t.Parallel()
	s := start(t)
	type issued struct {
		URL    string
		Secret []byte
	}
	issue := func() (probe issued, path string) {
		probe = decode[issued](s.call(http.MethodGet, "/api/v1/domains/short.test/probe", nil).is(200))
		return probe, probe.URL[strings.Index(probe.URL, probes.Path)+1:]
	}
	probe, path := issue()
	other, _ := issue()

	body := s.visit(path).is(200).body
	answer, err := probes.Decrypt(probe.Secret, []byte(body))
	if err != nil || answer.Domain != "short.test" || !answer.Visitor.IsLoopback() {
		t.Errorf("the holder reads %+v, %v", answer, err)
	}
	if _, err := probes.Decrypt(other.Secret, []byte(body)); err == nil || strings.Contains(body, "127.0.0.1") {
		t.Errorf("others can read %q", body)
	}

	refusal := s.visit("-/probe/").is(404).body
	later := strings.Replace(path, "/probe/", "/probe/9", 1)
	unsigned, _, _ := strings.Cut(path, ".")
	for _, wrong := range []string{later, path[:len(path)-1], unsigned, "-/probe/x?" + probes.LongLocation} {
		equal(t, wrong, s.visit(wrong).is(404).body, refusal)
	}
	s.clock.advance(10 * time.Minute)
	equal(t, "after its time", s.visit(path).is(404).body, refusal)
}
