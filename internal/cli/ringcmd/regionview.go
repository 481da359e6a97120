package ringcmd

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
)

// regionView is one region's part of a ring's status.
type regionView struct {
	name, url      string
	nodes, outside []wire.NodeStatus
	largestShare   float64
	// common is a node with the view that most have, or zero if none is clustered.
	common wire.NodeStatus
}

func splitByRegion(r *wire.Overview) []regionView {
	regions := make([]regionView, len(r.Regions))
	for i, name := range r.Regions {
		v := &regions[i]
		v.name = name
		for _, n := range r.Nodes {
			if n.Region != name {
				continue
			}
			v.nodes = append(v.nodes, n)
			v.url = cmp.Or(v.url, n.RegionURL)
			v.largestShare = max(v.largestShare, n.Share)
		}
		if name == r.Region {
			v.outside = r.Outside
		}
		v.common = commonView(v.nodes, r.Digest)
	}
	return regions
}

// hasView is false also for an unclustered node, which has nobody to agree with.
func hasView(n wire.NodeStatus) bool { return n.State != wire.NodeUnreachable && n.Gossip != "" }

// commonView returns a node with the most frequent digest, so that the odd one
// out is blamed even if it is the one that was asked. A tie goes to preferred.
func commonView(nodes []wire.NodeStatus, preferred string) (common wire.NodeStatus) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n wire.NodeStatus) bool { return !hasView(n) })
	votes := map[string]int{}
	for _, n := range nodes {
		votes[n.Digest]++
	}
	for _, n := range nodes {
		lead := votes[n.Digest] - votes[common.Digest]
		if lead > 0 || (lead == 0 && n.Digest == preferred) {
			common = n
		}
	}
	return common
}

// The kinds of [ringProblem].
const (
	problemDiffers     = "differs"
	problemUnreachable = "unreachable"
	problemOutside     = "outside"
	problemSilent      = "silent"
)

// ringProblem is one thing wrong with a region or an edge, as `ring check --json` prints it.
type ringProblem struct {
	Kind   string `json:"kind"`
	Region string `json:"region"`
	// Node is empty for a silent region.
	Node string `json:"node,omitempty"`
	// Lacks and Extra compare the node's members with those that most nodes have.
	Lacks  []string `json:"lacks,omitempty"`
	Extra  []string `json:"extra,omitempty"`
	Detail string   `json:"detail"`
}

func (v regionView) problems() (found []ringProblem) {
	add := func(p ringProblem, format string, args ...any) {
		p.Region = v.name
		p.Detail = fmt.Sprintf(format, args...)
		found = append(found, p)
	}
	if len(v.nodes) == 0 {
		add(ringProblem{Kind: problemSilent}, "%s is silent: it has no running node, or its Cassandra cannot be reached", v.name)
	}
	var listed []string
	for _, n := range v.nodes {
		listed = append(listed, n.Name)
		switch {
		case n.State == wire.NodeUnreachable:
			add(ringProblem{Kind: problemUnreachable, Node: n.Name}, "%s is on the ring, but does not answer", n.Name)
		case hasView(n) && n.Digest != v.common.Digest:
			p := ringProblem{Kind: problemDiffers, Node: n.Name}
			p.Lacks = except(v.common.Members, n.Members)
			p.Extra = except(n.Members, v.common.Members)
			add(p, "%s sees a different ring: %s", n.Name, p.difference())
		}
	}
	for _, n := range v.outside {
		listed = append(listed, n.Name)
		why := "cut off, given another secret, or just stopped"
		if n.State == wire.NodeLeaving {
			why = "leaving"
		}
		add(ringProblem{Kind: problemOutside, Node: n.Name}, "%s (%s) is outside the ring: %s", n.Name, n.Gossip, why)
	}
	// Another region's nodes are listed only while they report to the store.
	for _, name := range except(v.common.Members, listed) {
		add(ringProblem{Kind: problemUnreachable, Node: name}, "%s is on the ring of %s, but does not report", name, v.common.Name)
	}
	return found
}

func (p ringProblem) difference() string {
	var parts []string
	if len(p.Lacks) > 0 {
		parts = append(parts, "it lacks "+strings.Join(p.Lacks, ", "))
	}
	if len(p.Extra) > 0 {
		parts = append(parts, "it also has "+strings.Join(p.Extra, ", "))
	}
	if parts == nil {
		return "the same members, placed differently; compare the nodes' versions"
	}
	return strings.Join(parts, "; ")
}

// summary says in a few words how the region is.
func (v regionView) summary() string {
	nodes := console.Count(len(v.nodes), "node")
	problems := v.problems()
	switch {
	case len(v.nodes) == 0:
		return "no answer"
	case slices.ContainsFunc(problems, func(p ringProblem) bool { return p.Kind == problemDiffers }):
		return nodes + ", views differ"
	case len(problems) > 0:
		return nodes + ", " + console.Count(len(problems), "problem")
	case v.common.Digest == "":
		return nodes + ", not clustered"
	case len(v.nodes) == 1:
		return nodes + ", on ring " + v.common.Digest
	default:
		return nodes + ", agreed on ring " + v.common.Digest
	}
}

// except returns the names that are not among others.
func except(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// printProblems lists problems to go under a heading.
func printProblems(out *bufio.Writer, problems []ringProblem) {
	for _, p := range problems {
		fmt.Fprintf(out, "  ! %s\n", console.Printable(p.Detail))
	}
}
