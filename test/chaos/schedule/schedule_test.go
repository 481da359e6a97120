package schedule

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"ringlet/test/chaos/history"
)

func plan(seed uint64, length time.Duration) []Lane {
	nodes := []history.Place{{Region: "us", Node: "us-1"}, {Region: "eu", Node: "eu-1"}}
	return New(seed, length, nodes, []history.Place{history.EdgeNamed("lima"), history.EdgeNamed("oslo")})
}

func TestASeedFixesAScheduleWithEveryKindOfFault(t *testing.T) {
	const length = 3 * time.Minute
	for seed := range uint64(50) {
		lanes := plan(seed, length)
		if !reflect.DeepEqual(lanes, plan(seed, length)) || reflect.DeepEqual(lanes, plan(seed+1, length)) {
			t.Fatalf("the seed %d does not decide the schedule", seed)
		}
		kinds := map[history.FaultKind]bool{}
		for _, step := range slices.Concat(lanes...) {
			kinds[step.Kind] = true
			if step.At < Quiet || step.At+step.For > length {
				t.Errorf("seed %d: %+v is outside the run", seed, step)
			}
		}
		if len(kinds) != 8 {
			t.Errorf("seed %d has only %v", seed, kinds)
		}
	}
}

func TestAShortRunHasEveryFaultOfAnEdge(t *testing.T) {
	for seed := range uint64(50) {
		kinds := map[history.FaultKind]bool{}
		for _, step := range slices.Concat(plan(seed, 40*time.Second)...) {
			if step.Edge {
				kinds[step.Kind] = true
			}
		}
		if len(kinds) != 5 {
			t.Errorf("seed %d has only %v", seed, kinds)
		}
	}
}
