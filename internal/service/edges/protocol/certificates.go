package protocol

// DocumentCertificates is a [Certificates]. Only edges with --acme ask for it.
const DocumentCertificates = "certificates"

// Certificates are those that the origin has got by ACME.
type Certificates struct {
	// ACME is false for an origin that orders none.
	ACME   bool                   `json:"acme"`
	ByName map[string]Certificate `json:"byName"`
	// Default is the default domain's name, without a port.
	Default string `json:"default"`
}

// Certificate has a chain in DER, the leaf first, and its key in PKCS #8.
type Certificate struct {
	Chain [][]byte `json:"chain"`
	Key   []byte   `json:"key"`
}

// PathChallenges takes nothing, and answers a [Challenges].
const PathChallenges = Prefix + "challenges"

// Challenges are the open TLS-ALPN-01 challenges.
type Challenges struct {
	// ByName has their key authorizations.
	ByName map[string]string `json:"byName"`
}
