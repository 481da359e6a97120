package protocol

// PathClicks takes a [ClicksRequest], and answers a [ClicksAnswer]. A node of another region answers 409, and stores nothing.
const PathClicks = Prefix + "clicks"

// ClicksRequest is a batch of clicks. An edge sends it to one region until that has taken it, and only then the source's next.
type ClicksRequest struct {
	// RegionID is as in [Status].
	RegionID string `json:"regionId"`
	Source   int64  `json:"source"`
	Sequence int64  `json:"sequence"`
	// After is the Position in the answer to the source's last batch.
	After int64 `json:"after,omitzero"`
	// Repeat says that the region may have a part of the batch already.
	Repeat bool `json:"repeat,omitzero"`
	// Packs have the entries, as clicks.Pack writes them.
	Packs [][]byte `json:"packs"`
}

// ClicksAnswer says that a batch is stored.
type ClicksAnswer struct {
	// Position lets any node of the region store the next batch after this one.
	Position int64 `json:"position,omitzero"`
}

// PathEvents takes an [EventsRequest], and answers nothing. It is for an origin whose [Status] says that it streams.
const PathEvents = Prefix + "events"

// EventsRequest has single clicks, which may come more than once and in any order.
type EventsRequest struct {
	// Packs have the events, as clicks.PackEvents writes them.
	Packs [][]byte `json:"packs"`
}
