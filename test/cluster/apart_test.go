package cluster

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// This file sorts first, so that the other tests run during the partition.
func TestALongPartitionHealsByItself(t *testing.T) {
	nodes := newRegionAlone(t).relayedRing("WXYZ")
	left, right := nodes[:2], nodes[2:]
	links := makeLinks(t, nodes[0], 23)
	visit(t, links[:3], nodes...)

	heal := partition(left, right)
	began := time.Now()
	awaitRing(t, left...)
	awaitRing(t, right...)
	t.Logf("each side had a ring of its own after %v", time.Since(began).Round(time.Millisecond))
	visit(t, links[3:], nodes...)
	spread(t, links[:3], nodes...)
	for asked, cutOff := range map[*node][]*node{left[0]: right, right[0]: left} {
		code, stdout, stderr := asked.ringCommand(t, "check")
		words := strings.FieldsFunc(stdout+stderr, func(r rune) bool { return strings.ContainsRune(" \n,.:;()\"", r) })
		if code == 0 || !containsNames(words, cutOff) {
			t.Errorf("ring check on %s: exit code %d, want a failure that names the other side:\n%s%s", asked.name, code, stdout, stderr)
		}
	}

	t.Parallel()
	time.Sleep(time.Minute - time.Since(began))
	awaitRing(t, left...)
	awaitRing(t, right...)
	lasted := time.Since(began).Round(time.Second)
	heal()
	t.Logf("a partition of %v healed in %v", lasted, awaitRing(t, nodes...))
	if code, stdout, stderr := nodes[0].ringCommand(t, "check"); code != 0 {
		t.Errorf("ring check on a whole ring: exit code %d\n%s%s", code, stdout, stderr)
	}
}

func containsNames(words []string, nodes []*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return !slices.Contains(words, n.name) })
}
