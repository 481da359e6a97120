package resolve

import (
	"slices"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/link"
)

// conditionBytes bounds the names of the conditions that are remembered.
const conditionBytes = 1 << 20

// conditions lets cached links share their rules' conditions. A campaign's links differ only in their
// destinations, so one copy saves most of their rules' memory, and stays in the processor's cache.
type conditions struct {
	byName *otter.Cache[string, *link.Conditions]
}

func newConditions() conditions {
	return conditions{otter.Must(&otter.Options[string, *link.Conditions]{
		MaximumWeight: conditionBytes,
		Weigher:       func(name string, _ *link.Conditions) uint32 { return uint32(len(name)) + entryOverhead },
	})}
}

// share returns a copy of some rules, with the conditions of earlier links where those are equal.
func (c conditions) share(rules []link.Rule) []link.Rule {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Conditions, _ = c.byName.SetIfAbsent(rules[i].Name(), rules[i].Conditions)
	}
	return rules
}
