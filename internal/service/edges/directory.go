package edges

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"ringlet/internal/service/access"
	"ringlet/internal/service/edges/protocol"
)

const (
	// silentAfter allows for a failed sync, and for the time that a report takes to reach another node.
	silentAfter = 10 * time.Second
	// listedFor is how long a silent edge stays in the directory.
	listedFor = time.Hour
	// A node remembers so many edges, and so many bytes of their reports. Those that it heard longest ago go first.
	maxEdges, maxBytes = 1000, 2 << 20
	// maxReportBytes is far above what an edge sends. A larger report is cut down to what identifies the edge.
	maxReportBytes = 64 << 10
	maxTextLength  = 100
)

// Sighting is the latest report of an edge.
type Sighting struct {
	Name string `json:"name"`
	// Region is that of the node which heard it.
	Region string          `json:"region"`
	Report protocol.Report `json:"report"`
	// AgeSeconds is the time since then. Nodes tell each other ages, so their clocks need not agree.
	AgeSeconds float64 `json:"ageSeconds"`
	// Left marks an edge's last word, which is kept to outdate what other nodes have heard.
	Left bool `json:"left,omitzero"`
}

// Silent reports whether the edge has not been heard lately.
func (s *Sighting) Silent() bool { return s.AgeSeconds > silentAfter.Seconds() }

// LagSeconds returns the time since the edge is known to have had every change.
func (s *Sighting) LagSeconds() float64 { return s.Report.LagSeconds + s.AgeSeconds }

type edgeID struct{ name, host string }

func (s *Sighting) id() edgeID { return edgeID{s.Name, s.Report.Host} }

// after reports whether s is later than another sighting of the edge. One process's reports may arrive out of order.
func (s *Sighting) after(other *Sighting) bool {
	if s.Report.Process == other.Report.Process {
		return s.Report.UptimeSeconds > other.Report.UptimeSeconds
	}
	return s.AgeSeconds < other.AgeSeconds
}

// Directory knows the edges that this node has heard, and reads what the other nodes have. It is safe for concurrent use.
type Directory struct {
	// Board is nil if this is the only node.
	Board        Board
	Node, Region string
	Now          func() time.Time

	mu    sync.Mutex
	heard map[edgeID]heard
	bytes int
}

type heard struct {
	sighting Sighting
	at       time.Time
	bytes    int
}

func (h *heard) seenFrom(now time.Time) *Sighting {
	sighting := h.sighting
	sighting.AgeSeconds = max(now.Sub(h.at).Seconds(), 0)
	return &sighting
}

// Leave takes an edge that stops off the list.
func (s *Service) Leave(_ context.Context, caller Caller, in *protocol.Report) (*struct{}, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	s.cfg.Directory.hear(Sighting{Name: caller.Edge, Report: *in, Left: true})
	return &struct{}{}, nil
}

func (d *Directory) hear(sighting Sighting) {
	sighting.Region = d.Region
	size := bound(&sighting.Report)
	id := sighting.id()
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.Now()
	before, known := d.heard[id]
	if known && before.seenFrom(now).after(&sighting) {
		return
	}
	d.forget(id)
	for len(d.heard) >= maxEdges || d.bytes+size > maxBytes {
		oldest := slices.MinFunc(slices.Collect(maps.Values(d.heard)), func(a, b heard) int { return a.at.Compare(b.at) })
		d.forget(oldest.sighting.id())
	}
	if d.heard == nil {
		d.heard = map[edgeID]heard{}
	}
	d.heard[id] = heard{sighting: sighting, at: now, bytes: size}
	d.bytes += size
}

// forget needs the lock.
func (d *Directory) forget(id edgeID) {
	d.bytes -= d.heard[id].bytes
	delete(d.heard, id)
}

// bound makes a report fit to keep and to show, and returns its size.
func bound(r *protocol.Report) int {
	const year = 365 * 24 * 60 * 60
	r.Host, r.Version, r.Process = printable(r.Host), printable(r.Version), printable(r.Process)
	r.LagSeconds = min(max(r.LagSeconds, 0), year)
	encoded, err := json.Marshal(r)
	if err != nil || len(encoded) > maxReportBytes {
		*r = protocol.Report{Host: r.Host, Version: r.Version, Process: r.Process, UptimeSeconds: r.UptimeSeconds, LagSeconds: r.LagSeconds}
		encoded, _ = json.Marshal(r) // what is left came as JSON, and its text is valid
	}
	return len(encoded)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text[:min(len(text), maxTextLength)])
}

// own returns what this node has heard, and forgets what is too old.
func (d *Directory) own() (sightings []*Sighting) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.Now()
	for id, h := range d.heard {
		if now.Sub(h.at) > listedFor {
			d.forget(id)
			continue
		}
		sightings = append(sightings, h.seenFrom(now))
	}
	return sightings
}

// Heard returns how many edges have lately synced with this node.
func (d *Directory) Heard() int {
	return len(slices.DeleteFunc(d.own(), func(s *Sighting) bool { return s.Left || s.Silent() }))
}

// List returns the latest report of each edge that any node has heard, by name and host. It leaves out
// what only a region has heard that does not answer. The reports' lists and maps must not be changed.
func (d *Directory) List(ctx context.Context) []*Sighting {
	others := d.posted(ctx)
	list := slices.Collect(maps.Values(latest(slices.Concat(d.own(), others))))
	list = slices.DeleteFunc(withoutReplaced(list), func(s *Sighting) bool { return s.Left })
	slices.SortFunc(list, func(a, b *Sighting) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Report.Host, b.Report.Host))
	})
	return list
}

func latest(sightings []*Sighting) map[edgeID]*Sighting {
	byID := map[edgeID]*Sighting{}
	for _, s := range sightings {
		if kept := byID[s.id()]; kept == nil || s.after(kept) {
			byID[s.id()] = s
		}
	}
	return byID
}

// withoutReplaced drops the edges that died and were started again on another host or port. Each edge
// takes the place of at most one: the last of its name that fell silent before it started.
func withoutReplaced(list []*Sighting) []*Sighting {
	slices.SortFunc(list, func(a, b *Sighting) int { return cmp.Compare(a.AgeSeconds, b.AgeSeconds) })
	replaced := map[*Sighting]bool{}
	for _, successor := range list {
		started := successor.AgeSeconds + max(successor.Report.UptimeSeconds, 0)
		i := slices.IndexFunc(list, func(s *Sighting) bool {
			return s.Name == successor.Name && s.Silent() && !s.Left && s.AgeSeconds > started && !replaced[s]
		})
		if i >= 0 {
			replaced[list[i]] = true
		}
	}
	return slices.DeleteFunc(list, func(s *Sighting) bool { return replaced[s] })
}
