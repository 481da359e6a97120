// Package schedule turns a seed into the faults of a run.
package schedule

import (
	"math/rand/v2"
	"time"

	"ringlet/test/chaos/history"
)

// Quiet is the time before the first fault.
const Quiet = 8 * time.Second

// Step is a fault to inject At a time, or once all has recovered from the step before it.
type Step struct {
	history.Place
	Kind    history.FaultKind
	At, For time.Duration
	// Clock is the size of a clock step.
	Clock time.Duration
}

// Lane is steps that follow each other. Those of different lanes overlap.
type Lane []Step

// New returns four lanes: the faults of nodes, of regions, of edges, and of the edges' networks.
// Each deals its kinds from a shuffled deck, so that a short run has them all too.
// With one region, a replica is lost for good instead, and an edge has only one origin to lose.
func New(seed uint64, length time.Duration, nodes, edges []history.Place) []Lane {
	p := planner{rand.New(rand.NewPCG(seed, 1)), length}
	ofNodes := p.lane(nodes, p.nodeStep, history.Kill, history.Freeze, history.ClockStep, history.Restart)
	var ofRegions Lane
	cuts := []history.FaultKind{history.OriginsCut}
	if region := nodes[0].Region; region == nodes[len(nodes)-1].Region {
		ofRegions = Lane{{Place: history.Place{Region: region}, Kind: history.ReplicaLost, At: length / 3, For: length - length/3}}
	} else {
		ofRegions = p.lane(nodes, p.regionStep, history.Cut, history.StoreDown)
		cuts = append(cuts, history.OriginCut)
	}
	ofEdges := p.lane(edges, p.edgeStep, history.Kill, history.Freeze, history.Restart)
	return []Lane{ofNodes, ofRegions, ofEdges, p.lane(edges, p.edgeCutStep, cuts...)}
}

type planner struct {
	random *rand.Rand
	length time.Duration
}

// lane asks plan for each step, and for the rest that follows it.
func (p planner) lane(places []history.Place, plan func(*Step) time.Duration, deck ...history.FaultKind) (lane Lane) {
	for at := Quiet; ; {
		p.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		for _, kind := range deck {
			step := Step{Place: places[p.random.IntN(len(places))], Kind: kind, At: at}
			rest := plan(&step)
			if at+step.For > p.length {
				return lane
			}
			lane = append(lane, step)
			at += step.For + rest
		}
	}
}

func (p planner) nodeStep(s *Step) time.Duration {
	s.For = p.between(time.Second, 6*time.Second)
	switch s.Kind {
	case history.Freeze:
		// The longest outlast a worker's lease and the 20 s by which a peer may lag.
		s.For = p.between(2*time.Second, min(p.length/5, 36*time.Second))
	case history.ClockStep:
		sizes := []time.Duration{3 * time.Second, time.Minute, 2 * time.Hour}
		s.For += 3 * time.Second
		s.Clock = sizes[p.random.IntN(len(sizes))] * time.Duration(1-2*p.random.IntN(2))
	}
	return p.between(3*time.Second, 7*time.Second)
}

func (p planner) regionStep(s *Step) time.Duration {
	s.Node = ""
	s.For = p.between(3*time.Second, min(p.length/8, 10*time.Second))
	if s.Kind == history.Cut {
		// Cassandra takes some 20 s to notice, so cuts fall on both sides of that.
		s.For = p.between(6*time.Second, min(p.length/5, 36*time.Second))
	}
	return p.between(p.length/6, p.length/5)
}

func (p planner) edgeStep(s *Step) time.Duration {
	s.For = p.between(time.Second, 4*time.Second)
	if s.Kind == history.Freeze {
		s.For = p.between(2*time.Second, min(p.length/5, 36*time.Second))
	}
	return p.between(p.length/10, p.length/6)
}

func (p planner) edgeCutStep(s *Step) time.Duration {
	// The shortest outlasts the time that an edge has to notice.
	s.For = p.between(9*time.Second, min(p.length/5, 36*time.Second))
	return p.between(p.length/6, p.length/5)
}

func (p planner) between(least, most time.Duration) time.Duration {
	return least + time.Duration(p.random.Int64N(int64(max(most-least, 1)))).Truncate(time.Millisecond)
}
