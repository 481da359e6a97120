package move

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
)

// Census says which nodes run in one region.
type Census struct {
	Region string
	// Silent says that the region's store did not answer, so that nothing is known.
	Silent bool
	Nodes  []wire.MoveNode
	// Outdated names the nodes of a release that knows no moves.
	Outdated []string
	// Unreported names the nodes that may be running, but have not described themselves lately.
	Unreported []string
}

// Report describes this node's part in the move.
func (s *Service) Report() wire.MoveNode {
	s.mu.Lock()
	report := s.report
	s.mu.Unlock()
	report.WebhookDeliveries = s.cfg.Node.WebhookDeliveries()
	return report
}

func (s *Service) blankReport() wire.MoveNode {
	return wire.MoveNode{Name: s.cfg.Name, Region: s.cfg.Region, Folder: s.folder.name}
}

func (s *Service) updateReport(change func(*wire.MoveNode)) {
	s.mu.Lock()
	before := s.report
	change(&s.report)
	awaited := s.report.Move != before.Move || s.report.Settled != before.Settled || s.report.Round != before.Round
	s.mu.Unlock()
	if awaited {
		s.cfg.Node.Republish()
	}
}

// Status says how far the move is, on all nodes.
func (s *Service) Status(ctx context.Context, caller *access.Principal) (*wire.MoveStatus, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	return s.status(ctx), nil
}

func (s *Service) status(ctx context.Context) *wire.MoveStatus {
	regions := s.cfg.Node.Census(ctx)
	m := &wire.MoveStatus{State: wire.MoveNone, Nodes: nodesOf(regions)}
	current := s.current()
	if current == nil {
		m.WaitingFor = lagging(m.Nodes, "is storing the clicks that it kept", func(n *wire.MoveNode) bool { return n.Move != "" })
		if len(m.WaitingFor) > 0 {
			m.State = wire.MoveCancelling
		}
		return m
	}
	m.ID, m.StartedAt, m.StartedBy = current.Move, &current.At, &current.By
	m.Stopped = s.stopped(current.Move, m.Nodes)
	if !s.isMarked(current.Move) {
		m.State = wire.MoveStarting
		m.WaitingFor = s.unsettled(ctx, current.Move, regions)
		return m
	}
	m.State = wire.MoveReadOnly
	m.WaitingFor = append(silentRegions(regions), outdatedNodes(regions)...)
	if target := s.target(current.Move); target != nil {
		m.To = target.URL
		sending := lagging(m.Nodes, "is sending its clicks", func(n *wire.MoveNode) bool { return n.Round != target.Round })
		m.WaitingFor = append(m.WaitingFor, sending...)
	}
	return m
}

// unsettled says what keeps a move from its mark.
func (s *Service) unsettled(ctx context.Context, move string, regions []Census) []string {
	reasons := silentRegions(regions)
	reasons = append(reasons, lagging(nodesOf(regions), "is storing what it holds", func(n *wire.MoveNode) bool {
		return n.Move != move || !n.Settled
	})...)
	for _, region := range regions {
		for _, name := range region.Unreported {
			reasons = append(reasons, fmt.Sprintf("%s in %s does not report", name, region.Region))
		}
	}
	// Jobs are looked at last: once all nodes have settled, none can start.
	found, err := s.obstacles(ctx, regions)
	if err != nil {
		found = []string{"the store does not say which jobs run"}
	}
	return append(reasons, found...)
}

// obstacles says what an operator must change before a move can start.
func (s *Service) obstacles(ctx context.Context, regions []Census) ([]string, error) {
	found := outdatedNodes(regions)
	for _, n := range nodesOf(regions) {
		if n.Folder == "" {
			found = append(found, fmt.Sprintf("%s has nowhere to keep clicks, so %s", n.Name, folderAdvice))
		}
	}
	running, err := s.cfg.Node.RunningJobs(ctx)
	if len(running) > 0 {
		found = append(found, "jobs are running, and their files do not move, so wait for them or cancel them: "+strings.Join(running, ", "))
	}
	return found, err
}

// stopped returns the nodes that have kept clicks in a folder that no running node has.
func (s *Service) stopped(move string, running []wire.MoveNode) (nodes []wire.MoveNode) {
	for name, keeper := range s.rowsWith(keeperPrefix) {
		tended := slices.ContainsFunc(running, func(n wire.MoveNode) bool { return n.Folder == keeper.Folder })
		if keeper.Move == move && !tended {
			nodes = append(nodes, wire.MoveNode{Name: name, Region: keeper.Region, Folder: keeper.Folder})
		}
	}
	slices.SortFunc(nodes, byRegionAndName)
	return nodes
}

func nodesOf(regions []Census) (nodes []wire.MoveNode) {
	for _, region := range regions {
		nodes = append(nodes, region.Nodes...)
	}
	slices.SortFunc(nodes, byRegionAndName)
	return nodes
}

func byRegionAndName(a, b wire.MoveNode) int {
	return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.Name, b.Name))
}

// lagging says of each node that lags what it is doing, and any problem that it has.
func lagging(nodes []wire.MoveNode, doing string, lags func(*wire.MoveNode) bool) (reasons []string) {
	for _, n := range nodes {
		switch {
		case !lags(&n):
		case n.Problem != "":
			reasons = append(reasons, fmt.Sprintf("%s %s (%s)", n.Name, doing, n.Problem))
		default:
			reasons = append(reasons, n.Name+" "+doing)
		}
	}
	return reasons
}

func silentRegions(regions []Census) (reasons []string) {
	for _, region := range regions {
		if region.Silent {
			reasons = append(reasons, "the region "+region.Region+" does not answer")
		}
	}
	return reasons
}

func outdatedNodes(regions []Census) (reasons []string) {
	for _, region := range regions {
		for _, name := range region.Outdated {
			reasons = append(reasons, name+" in "+region.Region+" runs an older Ringlet, which would take writes, so upgrade or stop it")
		}
	}
	return reasons
}
