// Package history is the record of a run: every operation, fault and stall,
// timed by one clock.
package history

import (
	"fmt"
	"net/http"
	"time"
)

// Span is a stretch of time, counted from the start of the run.
type Span struct{ Start, End time.Duration }

// Overlaps reports whether the spans share a moment.
func (s Span) Overlaps(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

func (s Span) String() string { return fmt.Sprintf("%.3f-%.3fs", s.Start.Seconds(), s.End.Seconds()) }

// Place is a Ringlet node, an edge, or with no Node a whole region.
type Place struct {
	Region string
	Node   string `json:",omitempty"`
	Edge   bool   `json:",omitempty"`
}

// EdgeNamed returns the place of an edge. As in statistics, it is a region of its own.
func EdgeNamed(name string) Place { return Place{Region: name, Node: name, Edge: true} }

// Kind is what an operation asks for.
type Kind string

// The kinds of operation.
const (
	Create  Kind = "create" // a generated code
	Claim   Kind = "claim"  // an alias
	Edit    Kind = "edit"   // sets the destination, and enables the link
	Disable Kind = "disable"
	Delete  Kind = "delete"
	Follow  Kind = "follow"
	Stats   Kind = "stats"
	Health  Kind = "health"
	// Preview is a bot's visit to a link with a click limit, or anyone's without a link's password.
	// Its URL is set if the answer gave the destination away.
	Preview Kind = "preview"
	// ReadChanges reads a link's history.
	ReadChanges Kind = "history"
	// ReadJob reads how a mend's job has ended. Its Detail is the job's state.
	ReadJob Kind = "job"
	// Collisions reads how many codes a node minted that were already taken.
	Collisions Kind = "collisions"
)

// The Counts of a [ReadJob]: the links that the job has dealt with, and those that its tag has.
const (
	JobDone  = "done"
	JobLinks = "links"
)

// Op is one request and its outcome.
type Op struct {
	Span
	Place
	Kind Kind
	Code string `json:",omitempty"`
	// Mend marks an edit that was made to all links of a tag, by a job.
	Mend bool `json:",omitempty"`
	// URL is the destination that was written or seen. No two writes have the same.
	URL string `json:",omitempty"`
	// Expires is when a new link ends, or zero.
	Expires time.Duration `json:",omitempty"`
	// MaxClicks is a new link's click limit, or zero.
	MaxClicks int `json:",omitempty"`
	// Locked marks a new link with a password.
	Locked bool `json:",omitempty"`
	// Status is zero if no answer came.
	Status int
	Detail string `json:",omitempty"`
	// Counts has the clicks of each region, or the collisions under the node's region.
	Counts map[string]int `json:",omitempty"`
	// Changes is a link's history, oldest first.
	Changes []Change `json:",omitempty"`
	// Final marks the last word of the sweep, when every change has had its time.
	Final bool `json:",omitempty"`
}

// Change is one step of a link's history. Its Kind is Create, Edit or Delete.
type Change struct {
	Kind          Kind
	Before, After Version
}

// Version is what a link was, or zero if there was none.
type Version struct {
	URL      string `json:"longUrl,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// Acknowledged reports whether a write has surely happened.
func (o *Op) Acknowledged() bool { return o.Status/100 == 2 }

// Refused reports whether a write has surely not happened.
func (o *Op) Refused() bool { return o.Status/100 == 4 }

// Failed reports whether the node could not say. A write may have happened.
func (o *Op) Failed() bool { return o.Status == 0 || o.Status >= http.StatusInternalServerError }

// Makes reports whether the operation asks for a new link.
func (o *Op) Makes() bool { return o.Kind == Create || o.Kind == Claim }

// Visits reports whether a person or a bot opens a link.
func (o *Op) Visits() bool { return o.Kind == Follow || o.Kind == Preview }

// NeedsMajority reports whether the operation is a write that all regions decide.
func (o *Op) NeedsMajority() bool {
	return o.Kind == Claim || o.Kind == Edit || o.Kind == Disable || o.Kind == Delete
}

func (o *Op) String() string {
	return fmt.Sprintf("[%v %s %s /%s: %d %s%s]", o.Span, o.Node, o.Kind, o.Code, o.Status, o.URL, o.Detail)
}

// FaultKind is what a fault does.
type FaultKind string

// The kinds of fault. The first four strike a Ringlet node or an edge, the next three a region, and the last two an edge.
const (
	Kill        FaultKind = "kill -9"
	Restart     FaultKind = "graceful restart"
	Freeze      FaultKind = "freeze"
	ClockStep   FaultKind = "clock step"
	Cut         FaultKind = "region cut off"
	StoreDown   FaultKind = "Cassandra stopped"
	ReplicaLost FaultKind = "replica lost"
	OriginsCut  FaultKind = "cut off from all origins"
	OriginCut   FaultKind = "cut off from its nearest origin"
)

// Fault is one fault, from just before it was injected until it was undone.
type Fault struct {
	Span
	Place
	Kind FaultKind
	// Held is when it was surely in force: from its injection until undoing it began.
	Held Span
	// Recovered is when connections were seen to work again, at End or later.
	Recovered time.Duration
	Step      time.Duration `json:",omitempty"`
	// Origin is the region that an [OriginCut] hides.
	Origin string `json:",omitempty"`
}

// Felt is the time in which the fault may have had an effect.
func (f *Fault) Felt() Span { return Span{f.Start, f.Recovered} }

// Call is an edge's request for links or changes, or a visit that it passed on, as a load balancer saw it.
type Call struct {
	Span
	// From is the edge's name.
	From     string
	To       Place
	Answered bool
}

// History is a whole run.
type History struct {
	Ops    []Op
	Faults []Fault
	Calls  []Call
	// Stalls are the times at which the machine kept the harness or a Cassandra node waiting.
	Stalls []Span
}
