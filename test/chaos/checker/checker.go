// Package checker holds a history against the promises of docs/operating/failures.md.
// It knows nothing of how Ringlet keeps them.
package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"ringlet/test/chaos/history"
)

// Promise is one of the ten, by its number.
type Promise int

// The promises.
const (
	Kept Promise = iota + 1
	Unique
	AtOnce
	Spread
	Expiry
	Outlive
	Clicks
	Told
	Mended
	Limited
)

func (p Promise) String() string {
	names := [...]string{
		"kept", "unique", "works at once", "changes spread", "expiry is exact", "redirects outlive everything else", "clicks are exact",
		"history is true", "mends hold at once", "limits hold",
	}
	return fmt.Sprintf("promise %d (%s)", int(p), names[p-1])
}

// Violation is an operation that broke a promise.
type Violation struct {
	Promise Promise
	Op      *history.Op
	Reason  string
}

func (v Violation) String() string { return fmt.Sprintf("%v: %v %s", v.Promise, v.Op, v.Reason) }

func broke(p Promise, op *history.Op, format string, args ...any) *Violation {
	return &Violation{p, op, fmt.Sprintf(format, args...)}
}

// Checker judges one history. It is safe for concurrent use.
type Checker struct {
	timeline
	ops   []history.Op
	links map[string]*link
	calls []history.Call
	// regions are those of the nodes.
	regions map[string]bool
}

// New indexes a history.
func New(h *history.History) *Checker {
	c := &Checker{timeline: newTimeline(h), ops: slices.Clone(h.Ops), links: map[string]*link{}, calls: h.Calls, regions: map[string]bool{}}
	slices.SortStableFunc(c.ops, func(a, b history.Op) int { return cmp.Compare(a.Start, b.Start) })
	for i := range c.ops {
		op := &c.ops[i]
		if !op.Edge {
			c.regions[op.Region] = true
		}
		if op.Code != "" {
			if c.links[op.Code] == nil {
				c.links[op.Code] = &link{}
			}
			c.links[op.Code].add(op)
		}
	}
	return c
}

// Check returns every violation, in the order of the operations.
func (c *Checker) Check() (found []Violation) {
	rules := []func(*history.Op) *Violation{
		c.unique, c.fresh, c.available, c.outnumbered, c.counted, c.told, finished, c.limited, c.locked, c.edgeAvailable, c.edgeCutOff,
	}
	for i := range c.ops {
		for _, rule := range rules {
			if v := rule(&c.ops[i]); v != nil {
				found = append(found, *v)
			}
		}
	}
	return found
}

// Codes returns the links that were acknowledged.
func (c *Checker) Codes() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.links)), func(code string) bool { return c.links[code].made == nil })
}

// HasLimit reports whether a code is that of an acknowledged link with a click limit.
func (c *Checker) HasLimit(code string) bool { return c.links[code].limit() > 0 }

// Locked reports whether a code is that of an acknowledged link with a password.
func (c *Checker) Locked(code string) bool {
	l := c.links[code]
	return l != nil && l.made != nil && l.made.Locked
}

// UpToDate reports whether a follow shows every acknowledged write, due or not.
func (c *Checker) UpToDate(follow *history.Op) bool {
	final := *follow
	final.Final = true
	return c.fresh(&final) == nil
}

// finished holds a mend's job against promise 9: whatever struck its node, it ends, and has dealt with each link once.
func finished(op *history.Op) *Violation {
	if op.Kind == history.ReadJob && (op.Detail != "done" || op.Counts[history.JobDone] != op.Counts[history.JobLinks]) {
		return broke(Mended, op, "has not done its work: %v", op.Counts)
	}
	return nil
}

// unique allows a second yes for an alias only if a delete may have come between.
func (c *Checker) unique(op *history.Op) *Violation {
	if op.Kind == history.Collisions && op.Counts[op.Region] > 0 {
		return broke(Unique, op, "minted %d codes that had been issued before", op.Counts[op.Region])
	}
	if !op.Makes() || !op.Acknowledged() {
		return nil
	}
	l := c.links[op.Code]
	if l == nil {
		return broke(Unique, op, "was given no code")
	}
	freed := func(w *history.Op) bool { return w.Kind == history.Delete && w.Start < op.End }
	if l.made != op && (op.Kind == history.Create || !slices.ContainsFunc(l.writes, freed)) {
		return broke(Unique, op, "got the same code as %v", l.made)
	}
	return nil
}
