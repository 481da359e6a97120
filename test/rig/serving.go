package rig

import (
	"encoding/json"
	"errors"
	"strings"
)

// Addresses are where a server listens. Address is a name server's, and URL and Gossip a node's.
type Addresses struct{ URL, Internal, Gossip, Address string }

// Serving returns what a process that logs JSON announced once its ports were bound.
func (p *Process) Serving() (Addresses, error) {
	for line := range strings.Lines(p.Stderr()) {
		var entry struct {
			Msg string
			Addresses
		}
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "serving" {
			return entry.Addresses, nil
		}
	}
	return Addresses{}, errors.New(`no "serving" line in the log`)
}
