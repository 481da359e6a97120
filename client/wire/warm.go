package wire

import (
	"slices"
	"time"
)

// WarmState says how far an edge is with a campaign that is sent ahead.
type WarmState string

// The states of an edge.
const (
	// WarmWaiting is that of an edge which has not yet heard of the order.
	WarmWaiting WarmState = "waiting"
	WarmLoading WarmState = "loading"
	// WarmRetrying follows a page that the origin could not give.
	WarmRetrying WarmState = "retrying"
	WarmDone     WarmState = "done"
	// WarmFull says that only some of the links fit in the edge's cache.
	WarmFull WarmState = "full"
)

// Warming tells how far the edges are with a campaign.
type Warming struct {
	Tag   string      `json:"tag"`
	Order *WarmOrder  `json:"order,omitzero" doc:"Absent unless the campaign is being kept in the edges."`
	Edges []*WarmEdge `json:"edges" nullable:"false" doc:"All of the server's edges, also if there is no order."`
}

// WarmOrder has the edges hold a campaign's links for a time.
type WarmOrder struct {
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// WarmEdge is one edge's progress.
type WarmEdge struct {
	Name   string    `json:"name" doc:"The edges of one place may share it."`
	State  WarmState `json:"state,omitzero" enum:"waiting,loading,retrying,done,full" doc:"Absent if there is no order."`
	Loaded int       `json:"loaded" doc:"How many of the campaign's links it has loaded."`
	Silent bool      `json:"silent,omitzero" doc:"It has stopped reporting, so this is what it said last."`
}

// Busy reports whether the edge is connected, and has more to load.
func (e *WarmEdge) Busy() bool {
	return !e.Silent && (e.State == WarmWaiting || e.State == WarmLoading || e.State == WarmRetrying)
}

// Busy reports whether any edge is.
func (w *Warming) Busy() bool { return slices.ContainsFunc(w.Edges, (*WarmEdge).Busy) }
