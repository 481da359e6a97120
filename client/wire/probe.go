package wire

// Probe lets its holder ask, at a domain's own address and without a key, what the server sees of a request.
type Probe struct {
	Domain string `json:"domain"`
	URL    string `json:"url" doc:"On the domain. Any node of any region answers it, for ten minutes."`
	Secret []byte `json:"secret" doc:"The AES-256-GCM key of the answers. It is never sent to the domain."`
}
