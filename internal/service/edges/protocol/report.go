package protocol

// PathLeave takes the last [Report] of an edge that stops, and answers nothing.
const PathLeave = Prefix + "leave"

// Report is what an edge says of itself.
type Report struct {
	// Host tells apart the edges that share a name.
	Host    string `json:"host"`
	Version string `json:"version"`
	// Process is new at each start, and UptimeSeconds orders the reports of one.
	Process       string  `json:"process"`
	UptimeSeconds float64 `json:"uptimeSeconds"`
	// LagSeconds is the time since the edge last knew of every change.
	LagSeconds float64 `json:"lagSeconds"`

	CacheLinks      int    `json:"cacheLinks"`
	CacheBytes      int64  `json:"cacheBytes"`
	CacheLimitBytes int64  `json:"cacheLimitBytes"`
	Hits            uint64 `json:"hits"`
	Misses          uint64 `json:"misses"`

	// Warm has a [WarmProgress] for each order, packed.
	Warm []byte `json:"warm,omitzero"`
	// WaitingClicks are on the edge's disk.
	WaitingClicks    int64 `json:"waitingClicks"`
	OutboxBytes      int64 `json:"outboxBytes"`
	OutboxLimitBytes int64 `json:"outboxLimitBytes"`
}
