// Package admission shares out what a node can run short of: processor time,
// statements in flight to Cassandra, and room for API calls in progress.
//
// Each stands behind a [Queue]. Health checks and leases skip it. Visitors go
// first. API calls and background work share the rest: the next turn goes to
// the workspace that has been served least. New work waits for a bounded time,
// newest first once its line is backed up, and is then refused before it has done anything.
package admission

import "context"

// Flow is whom work is done for: a workspace, by its name, or one of the constants.
type Flow string

// No workspace's name has a slash.
const (
	// Control never waits. It is for the few small loops that keep a node correct and known to be alive.
	Control Flow = "/control"

	// Visits, Clicks and Connections are the visitors' work, which goes first.
	Visits      Flow = "/visits"
	Clicks      Flow = "/clicks"
	Connections Flow = "/connections"

	// Background is the node's own upkeep, and has a share as a workspace does.
	Background Flow = "/background"
	// Anonymous is for those who have shown no key.
	Anonymous Flow = "/anonymous"
)

// Admin returns the flow of a workspace's administration. It is apart, so that a key can be revoked while it floods the workspace.
func Admin(workspace string) Flow { return Flow(workspace + "/admin") }

type priority int

const (
	first priority = iota
	shared
	priorities
)

func (f Flow) priority() priority {
	if f == Visits || f == Clicks || f == Connections {
		return first
	}
	return shared
}

type flowKey struct{}

// WithFlow returns a context whose work is done for a flow.
func WithFlow(ctx context.Context, flow Flow) context.Context {
	return context.WithValue(ctx, flowKey{}, &Task{flow: flow})
}

// FlowOf returns whom a context's work is done for, which is [Background] unless it says otherwise.
func FlowOf(ctx context.Context) Flow {
	if task := taskOf(ctx); task != nil {
		return task.flow
	}
	return Background
}

func taskOf(ctx context.Context) *Task {
	task, _ := ctx.Value(flowKey{}).(*Task)
	return task
}
