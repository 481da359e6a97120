package wire

import "time"

// The states of a node.
const (
	NodeAlive   = "alive"
	NodeLeaving = "leaving"
	// NodeUnreachable is on the ring, but did not answer. Only its name, region, share and gossip address are known.
	NodeUnreachable = "unreachable"
)

// NodeStatus is what a node says about itself.
type NodeStatus struct {
	Name   string  `json:"name"`
	Region string  `json:"region"`
	State  string  `json:"state" enum:"alive,leaving,unreachable"`
	Share  float64 `json:"share" doc:"The node's fraction of its region's ring, from 0 to 1."`
	// Digest and Members are the ring as this node sees it.
	Digest  string   `json:"digest" doc:"Equal on nodes that see the same ring."`
	Members []string `json:"members" doc:"The nodes on the ring as this one sees it."`
	Gossip  string   `json:"gossip" doc:"The gossip address. Empty if the node is not clustered."`

	Worker          int     `json:"worker"`
	CacheLinks      int     `json:"cacheLinks"`
	CacheBytes      int64   `json:"cacheBytes"`
	CacheLimitBytes int64   `json:"cacheLimitBytes"`
	HitRate         float64 `json:"hitRate" doc:"The fraction of visits since the start that its own cache answered."`
	Version         string  `json:"version"`
	RegionURL       string  `json:"regionUrl"`
	// Level lets newer nodes tell what this one can do.
	Level int `json:"level" doc:"Grows with what a release can do. 0 for one that knows no jobs."`

	ReadOnly bool `json:"readOnly,omitzero" doc:"It refuses writes, for a move to another server."`
}

// The states of an edge.
const (
	EdgeCurrent = "current"
	// EdgeLagging reaches an origin, but has not had all changes for over 3 seconds.
	EdgeLagging = "lagging"
	// EdgeSilent has not been heard for 10 seconds. All but its lag is as it last said.
	EdgeSilent = "silent"
)

// EdgeStatus is what an edge has last said about itself.
type EdgeStatus struct {
	Name       string  `json:"name"`
	Host       string  `json:"host" doc:"Its machine and port, which tell apart the edges of one name."`
	State      string  `json:"state" enum:"current,lagging,silent"`
	Region     string  `json:"region" doc:"The region whose changes it follows."`
	LagSeconds float64 `json:"lagSeconds" doc:"The time since it was known to have every change."`

	CacheLinks      int     `json:"cacheLinks"`
	CacheBytes      int64   `json:"cacheBytes"`
	CacheLimitBytes int64   `json:"cacheLimitBytes"`
	HitRate         float64 `json:"hitRate" doc:"The fraction of visits since the start that its own cache answered."`
	WaitingClicks   int64   `json:"waitingClicks" doc:"Clicks on its disk that no origin has yet."`
	Version         string  `json:"version"`
}

// Overview is the cluster as one node sees it.
type Overview struct {
	Region string       `json:"region"`
	Digest string       `json:"digest" doc:"Of the ring as the answering node sees it."`
	Nodes  []NodeStatus `json:"nodes" nullable:"false" doc:"This region's ring, by name; then the other regions' nodes, if asked for."`
	// Regions lets a reader tell a silent region from one that was not asked for.
	Regions []string `json:"regions" nullable:"false" doc:"The regions covered, this one first. One that does not answer has no nodes."`
	// Outside are the nodes of Region that gossip, but are not on this ring.
	Outside []NodeStatus `json:"outside" nullable:"false" doc:"Here, but off this ring: cut off, dead, or with another secret."`
	Edges   []EdgeStatus `json:"edges" nullable:"false" doc:"The edges of all regions, by name."`
}

// Location is where a code lives, and what it holds.
type Location struct {
	Code      string   `json:"code"`
	Partition int      `json:"partition"`
	Owner     string   `json:"owner" doc:"The node that caches it for this region."`
	Heir      string   `json:"heir" doc:"The owner if that node left. Empty on a ring of one."`
	CachedOn  []string `json:"cachedOn" nullable:"false"`
	Exists    *bool    `json:"exists" doc:"Whether a link has the code, a deleted one too. Null if the store did not answer."`

	HomeRegion string     `json:"homeRegion" doc:"The region that minted it. Empty if it cannot be a generated code."`
	Style      string     `json:"style" enum:"snowflake,compact,alias" doc:"What the code looks like, whether or not a link has it."`
	Worker     *int       `json:"worker" doc:"Null unless the style is snowflake."`
	MintedAt   *time.Time `json:"mintedAt" doc:"Null unless the style is snowflake. Codes wait in a pool, so the link may be younger."`
}

// Healthy is a passing probe's answer.
type Healthy struct {
	Status string `json:"status" enum:"ok"`
}
