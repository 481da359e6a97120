package clicks

import (
	"context"

	"ringlet/internal/concurrency/admission"
)

// tagOf names a tag within one of a window's workspaces.
type tagOf struct {
	workspace int32
	name      string
}

// addToTags counts each link's clicks for the tags that it had when it was clicked. It returns those tags.
func (w *window) addToTags() map[tagOf]Subject {
	subjects := map[tagOf]Subject{}
	for i := range len(w.cells) {
		from := w.cells[i]
		for _, name := range from.tags() {
			tag := tagOf{from.workspace, name}
			subject, known := subjects[tag]
			if !known {
				subject = OfTag(w.workspaces[from.workspace], name)
				subjects[tag] = subject
			}
			w.addCell(subject, &from)
		}
	}
	return subjects
}

// addToWorkspaces counts each link's clicks for its workspace. It returns the workspaces' rankings, as details.
func (w *window) addToWorkspaces(ctx context.Context, linkCells int, tags map[tagOf]Subject) map[Subject][]byte {
	subjects := make([]Subject, len(w.workspaces))
	for i, name := range w.workspaces {
		subjects[i] = OfWorkspace(name)
	}
	all := contests{}
	for i := range linkCells {
		if i%256 == 0 {
			admission.Yield(ctx)
		}
		from := w.cells[i]
		w.addCell(subjects[from.workspace], &from)
		all.of(from.workspace, from.quarter).addLink(&from)
	}
	for tag, subject := range tags {
		for i := w.newest[subject]; i >= 0; i = w.cells[i].earlier {
			if c := &w.cells[i]; c.People > 0 {
				all.of(tag.workspace, c.quarter).tags[tag.name] += c.People
			}
		}
	}
	rankings := map[Subject][]byte{}
	for at, c := range all {
		admission.Yield(ctx)
		subject := subjects[at.workspace]
		rankings[subject] = c.append(rankings[subject], at.quarter)
	}
	return rankings
}

// addCell counts a link's clicks for a tag or workspace.
func (w *window) addCell(subject Subject, from *cell) {
	into := w.cell(subject, from.quarter, nil)
	into.Add(from.Count)
	into.sent = append(into.sent, from.sent...)
	for _, s := range from.shares {
		w.credit(into, s.label, s.people)
	}
}
