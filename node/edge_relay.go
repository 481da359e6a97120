package node

import "ringlet/internal/edge/relay"

func (e *Edge) openRelay() { e.relay = &relay.Relay{} }
