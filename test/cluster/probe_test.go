package cluster

import (
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestAnyNodeAnswersADomainsCheck(t *testing.T) {
	nodes := newRegion(t).ring("ab", "--base-url", "http://short.test")
	other := strings.TrimPrefix(nodes[1].URL, "http://")
	out, err := nodes[0].Output("domain", "check", "--resolve", other)
	if !strings.Contains(out, "This Ringlet answers") {
		t.Errorf("the check says:\n%s", out)
	}
	rig.Check(t, err)
}
