package clicks

import (
	"bytes"
	"net/netip"
	"sync"

	"ringlet/internal/link"
)

const (
	maxAgentBytes = 512
	maxHostBytes  = 128
	// An inbox asks to be emptied at wakeAt visits, while they are still in the
	// processor's cache, and drops visits beyond its bounds.
	wakeAt       = 1024
	maxVisits    = 1 << 16
	maxTextBytes = 16 << 20
)

// Visit is a redirect that was served. [Counter.Count] keeps none of its byte slices.
type Visit struct {
	Link *link.Label
	// Destination is [link.Decision.Destination], and Settings are those of the link's [link.Target].
	Destination string
	Settings    *link.TargetSettings

	Agent, Referrer []byte
	// Client is looked up in the country database, unless a trusted CDN named the Country.
	Client  netip.Addr
	Country []byte
	// Automatic marks a HEAD request or a prefetch, which counts as a bot whatever its Agent.
	Automatic bool
	// Person marks a visitor who has pressed a button or given a password, and so is no bot whatever the Agent.
	Person bool
	// Edge names the edge that the visitor came to, if any. Statistics show it in the place of the region.
	Edge string
}

// inbox collects visits, with no lookup, and no allocation once it has grown.
type inbox struct {
	mu sync.Mutex
	visitBuffer
	_ [64]byte // keeps inboxes on different cache lines
}

type visitBuffer struct {
	visits []visit
	// text has each visit's agent and then its referrer's host.
	text []byte
}

type visit struct {
	link                *link.Label
	destination, edge   string
	settings            *link.TargetSettings
	millis              int64
	client              netip.Addr
	agentSize, hostSize uint16
	country             [2]byte
	automatic, person   bool
}

// put returns how many visits wait now, or zero if there was no room.
func (in *inbox) put(v *Visit, millis int64) int {
	agent := v.Agent[:min(len(v.Agent), maxAgentBytes)]
	host := authority(v.Referrer)
	kept := visit{
		link: v.Link, destination: v.Destination, edge: v.Edge, settings: v.Settings,
		millis: millis, client: v.Client, automatic: v.Automatic, person: v.Person,
		agentSize: uint16(len(agent)), hostSize: uint16(len(host)),
	}
	if len(v.Country) == len(kept.country) {
		kept.country = [2]byte(v.Country)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.visits) == maxVisits || len(in.text) > maxTextBytes {
		return 0
	}
	in.visits = append(in.visits, kept)
	in.text = append(append(in.text, agent...), host...)
	return len(in.visits)
}

// take returns the waiting visits, and reuses the memory of a buffer that has been read.
func (in *inbox) take(used visitBuffer) visitBuffer {
	clear(used.visits)
	in.mu.Lock()
	defer in.mu.Unlock()
	waiting := in.visitBuffer
	in.visitBuffer = visitBuffer{used.visits[:0], used.text[:0]}
	return waiting
}

// authority returns a URL's host, with any port and user, cut to one byte beyond maxHostBytes.
func authority(url []byte) []byte {
	if _, rest, found := bytes.Cut(url[:min(len(url), 32+maxHostBytes)], []byte("://")); found {
		url = rest
	}
	url = url[:min(len(url), maxHostBytes+1)]
	for i, c := range url {
		if c == '/' || c == '?' || c == '#' {
			return url[:i]
		}
	}
	return url
}
