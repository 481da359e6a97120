package probes

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"net/netip"
)

// HopOption is sent in the Connection header. A proxy drops it, and a router or a port forwarder does not.
const HopOption = "ringlet-probe"

// Answer is what a node saw of a probe's request.
type Answer struct {
	Region string `json:"region"`
	// ReadOnly marks the old server of a move, which has the same secrets as the new one.
	ReadOnly bool `json:"readOnly"`
	// Host is the header, and Domain is the one whose links a visitor would get.
	Host   string `json:"host"`
	Domain string `json:"domain"`
	// Edge is the one that passed the request on, if any. The arrival is then that at the edge.
	Edge string `json:"edge,omitempty"`
	Arrival
}

// Arrival is how a request reached the first Ringlet on its way.
type Arrival struct {
	TLS bool `json:"tls"`
	// KeptHopOption says that [HopOption] arrived.
	KeptHopOption bool `json:"keptHopOption"`
	// Peer is the other end of the connection, and PeerTrusted says that it is among the trusted proxies.
	Peer        netip.AddrPort `json:"peer"`
	PeerTrusted bool           `json:"peerTrusted"`
	// ForwardedFor has the entries of X-Forwarded-For, and Visitor is the address that a click would have.
	ForwardedFor []string   `json:"forwardedFor"`
	Visitor      netip.Addr `json:"visitor"`
}

// Encrypt returns the answer as it travels.
func (a *Answer) Encrypt(secret []byte) ([]byte, error) {
	plain, err := json.Marshal(a)
	if err != nil {
		return nil, err
	}
	aead, err := newCipher(secret)
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, plain, nil), nil
}

// Decrypt fails for a body that the Ringlet which issued the probe did not write.
func Decrypt(secret, body []byte) (*Answer, error) {
	aead, err := newCipher(secret)
	if err != nil {
		return nil, err
	}
	plain, err := aead.Open(nil, nil, body, nil)
	if err != nil {
		return nil, err
	}
	answer := new(Answer)
	return answer, json.Unmarshal(plain, answer)
}

func newCipher(secret []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
