package wire

import "time"

// The states of a [MoveStatus].
const (
	MoveNone = "none"
	// MoveStarting refuses writes, but some node has yet to store all that it has acknowledged or counted.
	MoveStarting = "starting"
	// MoveReadOnly is the state in which to make the backup.
	MoveReadOnly = "read-only"
	// MoveCancelling takes writes, but some node has yet to store the clicks that it kept.
	MoveCancelling = "cancelling"
)

// MoveStatus is how far a server is with handing over to another.
type MoveStatus struct {
	State     string     `json:"state" enum:"none,starting,read-only,cancelling" doc:"Make the backup when it is read-only."`
	ID        string     `json:"id,omitzero"`
	StartedAt *time.Time `json:"startedAt,omitzero"`
	StartedBy *Actor     `json:"startedBy,omitzero"`
	To        string     `json:"to,omitzero" doc:"The new server, to which the nodes send their clicks."`

	WaitingFor []string   `json:"waitingFor" nullable:"false" doc:"What keeps the latest step from being complete, in words."`
	Nodes      []MoveNode `json:"nodes" nullable:"false" doc:"The running nodes of all regions."`
	Stopped    []MoveNode `json:"stopped" nullable:"false" doc:"Nodes that have stopped, and may have unsent clicks in their folders."`
}

// MoveNode is a node's part in a move.
type MoveNode struct {
	Name   string `json:"name"`
	Region string `json:"region"`
	Folder string `json:"folder" doc:"Where it keeps clicks, as HOST:PATH. Empty if it has no folder that it can write."`

	Move    string `json:"move,omitzero" doc:"The id of the move that it follows."`
	Settled bool   `json:"settled,omitzero" doc:"The store has all that it acknowledged or counted before that move."`
	Round   string `json:"round,omitzero" doc:"Names the last request to send clicks that it has carried out."`
	Problem string `json:"problem,omitzero"`

	KeptBytes      int64 `json:"keptBytes" doc:"The size of the clicks in its folder."`
	UnsentBytes    int64 `json:"unsentBytes" doc:"The part of that which the new server is not known to have."`
	SentClicks     int64 `json:"sentClicks" doc:"The clicks from its folder that the new server has."`
	DamagedBatches int   `json:"damagedBatches,omitzero" doc:"Batches in its folder that could not be read."`

	WebhookDeliveries int `json:"webhookDeliveries,omitzero" doc:"Of changes and jobs, which it has still to make. They do not move."`
}

// MoveTarget names the new server of a move.
type MoveTarget struct {
	URL string `json:"url" doc:"Where the old nodes reach the new server's API."`
}

// ClickBatches are some batches of one source's clicks, in order. Each counts once, however often it is sent.
type ClickBatches struct {
	Move    string       `json:"move" doc:"The id of the move in which they were kept."`
	Source  string       `json:"source" doc:"16 hexadecimal digits."`
	After   int64        `json:"after,omitzero" doc:"The sequence of the source's batch before these, which must be loaded."`
	Batches []ClickBatch `json:"batches,omitzero" doc:"Up to 100, with 10,000 entries in all. None only asks how far the source is loaded."`
}

// ClickBatch is clicks as a node packs them.
type ClickBatch struct {
	Sequence int64  `json:"sequence" doc:"Rises from each batch of a source to the next."`
	Data     []byte `json:"data"`
}

// ClicksLoaded is how much of a source a server has.
type ClicksLoaded struct {
	Source   string `json:"source"`
	Sequence int64  `json:"sequence" doc:"Of the last batch that is loaded."`
	Clicks   int64  `json:"clicks" doc:"In all batches up to that one."`
}
