package links

import (
	"context"
	"fmt"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// This file says what the audit log is told of links. It never gives a destination or a ref. A job is one event, which it records itself.

func (s *Service) linkEvent(by wire.Actor, action wire.Action, r *link.Record) wire.Event {
	return wire.Event{
		Actor: by, Action: action, Target: r.Key.Code, Workspace: r.Workspace,
		Domain: s.cfg.Domains.ByID(r.Key.Domain).Name, ShortURL: s.cfg.Domains.ShortURL(r.Key),
	}
}

// auditChange records the last change of one link, under that change's ID. before is the version that it replaced, or nil.
func (s *Service) auditChange(ctx context.Context, before, after *link.Record) error {
	change := after.LastChange()
	event := s.linkEvent(change.By, change.Action, after)
	event.Change = change.Name()
	if before == nil {
		return s.cfg.Audit.RecordAs(ctx, change.ID, event)
	}
	event.Fields = link.ChangedFields(before, after)
	if before.Workspace != after.Workspace {
		event.Detail = describeMove(before.Workspace, after.Workspace)
	}
	return s.cfg.Audit.RecordAs(ctx, change.ID, event, before.Workspace)
}

// auditRetry follows a write that changed nothing. That may be the retry of
// one that was stored but not recorded, so the caller's own recent change is recorded again.
func (s *Service) auditRetry(ctx context.Context, caller *access.Principal, r *link.Record) error {
	last := r.LastChange()
	isOwn := last.By.ID == caller.ID && last.Job == link.ID{}
	if last.Action == wire.LinkCreated || !isOwn || s.cfg.Now().Sub(last.ID.Time()) > rewriteWithin {
		return nil
	}
	steps, err := s.steps(ctx, r, 0, 1)
	if err != nil {
		return err
	}
	return s.auditChange(ctx, steps[0].Before, r)
}

// auditBatch records the links that the caller has made in a batch or an import, as one
// event. It ignores a failure, for which a caller would make them again: the log tries again by itself.
func (s *Service) auditBatch(ctx context.Context, caller *access.Principal, action wire.Action, results []Result) {
	event := caller.Event(action, "")
	var last *link.Record
	var tags []string
	for i := range results {
		r := &results[i].Link
		if results[i].Err != nil || results[i].Reused || r.CreatedBy != event.Actor {
			continue
		}
		if last == nil {
			tags = slices.Clone(r.Tags)
		}
		tags = slices.DeleteFunc(tags, func(tag string) bool { return !slices.Contains(r.Tags, tag) })
		last = r
		event.Count++
	}
	if last == nil || caller.Job != (link.ID{}) {
		return
	}
	event.Target = fmt.Sprintf("%d links", event.Count)
	if len(tags) > 0 {
		event.Target = tags[0]
	} else if event.Count == 1 {
		event.Target = last.Key.Code
	}
	if action == wire.BatchImported {
		_ = s.cfg.Audit.Record(ctx, event) // an imported link's ID may be of long ago
		return
	}
	_ = s.cfg.Audit.RecordAs(ctx, last.ID, event) // a retry has the same links, and so is the same event
}

// auditPage records a page of an edit by tag as one event, if it changed any link.
func (s *Service) auditPage(ctx context.Context, event wire.Event, page EditedPage, alsoIn ...string) error {
	for _, o := range page.Outcomes {
		if o.Changed && o.Err == nil {
			event.Count++
			event.Fields = append(event.Fields, o.Fields...)
		}
	}
	if event.Count == 0 {
		return nil
	}
	slices.Sort(event.Fields)
	event.Fields = slices.Compact(event.Fields)
	return s.cfg.Audit.Record(ctx, event, alsoIn...)
}

// auditFound records that an operator has found a link of another workspace.
func (s *Service) auditFound(ctx context.Context, caller *access.Principal, r *link.Record) {
	s.cfg.Workspaces.NoteHourly(ctx, s.linkEvent(caller.Actor(), wire.LinkFound, r))
}
