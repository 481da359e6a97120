package protocol

// Report is what an edge says of itself.
type Report struct {
	// Host tells apart the edges that share a name.
	Host    string `json:"host"`
	Version string `json:"version"`

	CacheLinks      int    `json:"cacheLinks"`
	CacheBytes      int64  `json:"cacheBytes"`
	CacheLimitBytes int64  `json:"cacheLimitBytes"`
	Hits            uint64 `json:"hits"`
	Misses          uint64 `json:"misses"`
}
