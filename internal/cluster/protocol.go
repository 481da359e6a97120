package cluster

import "google.golang.org/protobuf/encoding/protowire"

// The calls between nodes are POSTs. A node that does not know a path answers
// 400, and the caller makes do without, so versions can mix.
const (
	// pathLookup takes a key and the caller's progress. It answers 200 with the record's
	// stored form, 404, 202 to be asked again, or 409 if it is too far behind to trust.
	pathLookup = "/v1/lookup"
	// pathPeek is pathLookup from the cache alone, where 404 means not cached.
	pathPeek = "/v1/peek"
	// pathChanged takes pairs of a key and its record.
	pathChanged = "/v1/changed"
	// pathLock takes a token and terms, and answers 200, or 202 to be asked again.
	pathLock = "/v1/lock"
	// pathUnlock takes the token.
	pathUnlock = "/v1/unlock"
	// pathGuess takes a guesser's lock and address, and answers the wait for a guess as text: "0s" if one is counted.
	pathGuess = "/v1/guess"
	// pathRefund takes the same, and a byte with the number of guesses to take off.
	pathRefund = "/v1/refund"
	// pathStatus answers a wire.NodeStatus in JSON.
	pathStatus = "/v1/status"
	pathPing   = "/v1/ping"
)

// pack makes a body of byte strings, each after its length. Bodies can be joined.
func pack(parts ...[]byte) []byte {
	body := make([]byte, 0, 128)
	for _, part := range parts {
		body = protowire.AppendBytes(body, part)
	}
	return body
}

// unpack reverses pack. It returns nil for a damaged body.
func unpack(body []byte) (parts [][]byte) {
	for len(body) > 0 {
		part, size := protowire.ConsumeBytes(body)
		if size < 0 {
			return nil
		}
		parts = append(parts, part)
		body = body[size:]
	}
	return parts
}
