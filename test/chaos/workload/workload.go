// Package workload plays seeded users against Ringlet nodes and edges, and records what they see.
package workload

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/history"
)

// popular is how many of the first links are opened all through a run, and never changed.
const popular = 8

// Workload is the users of one run.
type Workload struct {
	// Name keeps this run's aliases and destinations apart from those of others.
	Name  string
	Seed  uint64
	Nodes []Node
	// Edges get only visits and health checks.
	Edges    []Node
	Recorder *history.Recorder

	urls     atomic.Int64
	campaign campaign

	mu sync.Mutex
	// codes has the acknowledged links that do not expire, oldest first.
	codes []string
	// guarded has those with a password or a click limit, which codes leaves out.
	guarded []string
}

// Run begins rate stories a second, however slow the answers, until ctx ends.
// The seed fixes each story's choices; which links exist by then is up to timing.
func (w *Workload) Run(ctx context.Context, rate int) {
	var stories sync.WaitGroup
	defer stories.Wait()
	stories.Go(func() { w.runMends(ctx) })
	for number := uint64(0); wait.For(ctx, time.Second/time.Duration(rate)); number++ {
		s := story{w, ctx, rand.New(rand.NewPCG(w.Seed, 2+number)), number}
		stories.Go(s.tell)
	}
}

// story is a few operations that belong together.
type story struct {
	*Workload
	ctx    context.Context
	random *rand.Rand
	number uint64
}

func (s story) tell() {
	code, known := s.pick(0, popular)
	switch roll := s.random.IntN(100); {
	case roll < 20 || !known:
		s.generated()
	case roll < 25:
		s.expiring()
	case roll < 35:
		s.alias()
	case roll < 50:
		s.changed()
	case roll < 70:
		s.followAnywhere(code)
	case roll < 75:
		s.stats(s.node(), code, false)
	case roll < 80:
		together(s.withEdge(1), s.health)
	case roll < 85:
		s.limited()
	case roll < 88:
		s.locked()
	default:
		if code, ok := s.pick(0, 1<<30); ok {
			s.followAnywhere(code)
		}
	}
}

func (s story) generated() {
	if op := s.create(s.node(), s.style(), 0); op.Acknowledged() {
		s.followAtOnce(op.Code)
		s.keep(&s.codes, op.Code)
	}
}

// expiring has a link cached, and opens it closely on both sides of its end.
func (s story) expiring() {
	op := s.create(s.node(), s.style(), 2*time.Second+s.upTo(4*time.Second))
	if !op.Acknowledged() {
		return
	}
	watchers := s.withEdge(1)
	s.followOn(watchers, op.Code)
	for _, offset := range []time.Duration{-50 * time.Millisecond, time.Millisecond} {
		if wait.For(s.ctx, op.Expires+offset-s.Recorder.Now()) {
			s.followOn(watchers, op.Code)
		}
	}
}

// alias has up to three nodes claim one name at once, and sometimes one more afterwards.
func (s story) alias() {
	name := fmt.Sprintf("%s-%d", s.Name, s.number)
	if s.random.IntN(4) == 0 {
		s.followAnywhere(name)
	}
	var won atomic.Bool
	together(s.nodes(1+s.random.IntN(3)), func(n Node) {
		if op := s.claim(n, name); op.Acknowledged() && !won.Swap(true) {
			s.followAtOnce(name)
		}
	})
	if s.random.IntN(4) == 0 {
		s.claim(s.node(), name)
	}
	if won.Load() {
		s.keep(&s.codes, name)
	}
}

// changed has a link cached, changes it on one node or on two at once, and
// opens it before and after the change is due. Each writer also reads its history.
func (s story) changed() {
	code, ok := s.pick(popular, 1<<30)
	if !ok {
		return
	}
	kinds := []history.Kind{history.Edit, history.Edit, history.Edit, history.Edit, history.Disable, history.Delete}
	watchers, writers := s.withEdge(2), s.nodes(1+s.random.IntN(5)/4)
	kindOf := map[Node]history.Kind{}
	for _, n := range writers {
		kindOf[n] = kinds[s.random.IntN(len(kinds))]
	}
	s.followOn(watchers[1:], code)
	together(writers, func(n Node) {
		s.change(n, kindOf[n], code)
		s.follow(n, code)
		if n.Ready() {
			s.readChanges(n, code, false)
		}
	})
	for _, pause := range []time.Duration{s.upTo(time.Second), 3 * time.Second, time.Second} {
		if wait.For(s.ctx, pause) {
			s.followOn(watchers, code)
		}
	}
}

func (s story) followAtOnce(code string) { s.followOn(s.withEdge(2), code) }

func (s story) followAnywhere(code string) { s.followOn(s.withEdge(1), code) }

func (s story) followOn(nodes []Node, code string) {
	together(nodes, func(n Node) { s.follow(n, code) })
}

func together(nodes []Node, do func(Node)) {
	var all sync.WaitGroup
	for _, n := range nodes {
		all.Go(func() { do(n) })
	}
	all.Wait()
}

func (s story) keep(list *[]string, code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, code)
}

// pick returns one of the links numbered from first up to end.
func (s story) pick(first, end int) (string, bool) {
	share := s.random.Float64()
	s.mu.Lock()
	defer s.mu.Unlock()
	end = min(end, len(s.codes))
	if end <= first {
		return "", false
	}
	return s.codes[first+int(share*float64(end-first))], true
}

// nodes returns up to count ready nodes. The schedule stops only one at a time.
func (s story) nodes(count int) []Node { return s.ready(s.Nodes, count) }

// withEdge returns so many nodes, and after them an edge.
func (s story) withEdge(nodes int) []Node { return append(s.nodes(nodes), s.ready(s.Edges, 1)...) }

func (s story) ready(all []Node, count int) []Node {
	nodes := slices.Clone(all)
	s.random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	nodes = slices.DeleteFunc(nodes, func(n Node) bool { return !n.Ready() })
	return nodes[:min(count, len(nodes))]
}

func (s story) node() Node { return s.nodes(1)[0] }

func (s story) style() string { return []string{"snowflake", "compact"}[s.random.IntN(2)] }

func (s story) upTo(most time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(most)))
}
