// Package audit keeps the log of who did what, in the store and in the process's log.
package audit

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	// parallelism bounds the workspaces that are read or written at once.
	parallelism = 16
	// briefWait is how long [Log.Note] waits for the store.
	briefWait = 500 * time.Millisecond
	// maxUnstored events wait in memory while the store is down.
	maxUnstored = 10_000
	retryEvery  = time.Second
)

// Entry is an event as a store keeps it.
type Entry struct {
	Workspace string
	// ID is the event's time and a random number.
	ID    link.ID
	Value []byte
	// Lists are those that have the event. The first is [Whole].
	Lists []link.Term
}

// Store is the store's role. It drops entries some time after their retention has ended.
type Store interface {
	// AppendEvent adds an entry to all its lists, or to none. Adding it again changes nothing.
	AppendEvent(ctx context.Context, entry Entry) error
	// Events returns the IDs and values of a range, newest first. Its cost does not grow with the list.
	Events(ctx context.Context, r Range) ([]Entry, error)
}

// Log is safe for concurrent use.
type Log struct {
	store     Store
	retention time.Duration
	now       func() time.Time
	logger    *slog.Logger
	unstored  chan Entry
	// flushing is held while events are taken out of unstored.
	flushing sync.Mutex
}

// New returns a log. A zero retention is for ever.
func New(store Store, retention time.Duration, now func() time.Time, logger *slog.Logger) *Log {
	return &Log{store: store, retention: retention, now: now, logger: logger, unstored: make(chan Entry, maxUnstored)}
}

// list returns the term of a workspace's events by an actor and with an action. Either may be empty, for any.
func list(workspace, actor string, action wire.Action) link.Term {
	return link.NewTerm(workspace, link.Audited, string(action)+" "+strings.ToLower(actor))
}

// Whole returns the list of all of a workspace's events.
func Whole(workspace string) link.Term { return list(workspace, "", "") }

// Record adds an event that has happened to its workspace's log, and to those of alsoIn. The
// caller must not acknowledge the change if this fails, although the event is stored later if it can be.
func (l *Log) Record(ctx context.Context, event wire.Event, alsoIn ...string) error {
	return l.RecordAs(ctx, l.newID(), event, alsoIn...)
}

// RecordAs is [Log.Record] for an event that a retry may record again. The ID gives its time.
func (l *Log) RecordAs(ctx context.Context, id link.ID, event wire.Event, alsoIn ...string) error {
	// The change has happened, so it is recorded even if the caller has left.
	if err := l.record(context.WithoutCancel(ctx), id, event, alsoIn); err != nil {
		l.logger.Warn("cannot store an audit event; trying again", "err", err)
		return link.Errorf(link.ErrUnavailable, "this was done, but the audit log could not be written; look before you try again")
	}
	return nil
}

// Note is [Log.Record] for what must work while the store is down, such as signing in. It waits only briefly.
func (l *Log) Note(ctx context.Context, event wire.Event, alsoIn ...string) {
	ctx, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	_ = l.record(ctx, l.newID(), event, alsoIn) // Run tries again
}

func (l *Log) newID() link.ID { return link.NewID(l.now(), rand.Uint64()) }

func (l *Log) record(ctx context.Context, id link.ID, event wire.Event, alsoIn []string) error {
	event.ID = hex.EncodeToString(id[:])
	event.At = id.Time().Truncate(time.Millisecond)
	l.writeLine(ctx, &event)
	workspaces := slices.Compact(slices.Sorted(slices.Values(append([]string{event.Workspace}, alsoIn...))))
	errs := make([]error, len(workspaces))
	_ = fanout.Each(len(workspaces), parallelism, func(i int) error {
		errs[i] = l.append(ctx, newEntry(id, event, workspaces[i]))
		return nil // each workspace's entry must be stored or queued
	})
	return errors.Join(errs...)
}

func newEntry(id link.ID, event wire.Event, workspace string) Entry {
	event.Workspace = workspace
	entry := Entry{Workspace: workspace, ID: id, Lists: listsOf(&event)}
	entry.Value, _ = json.Marshal(event) // plain data
	return entry
}

// ParseEntry returns the entry that has a stored value.
func ParseEntry(id link.ID, value []byte) (Entry, error) {
	var event wire.Event
	err := json.Unmarshal(value, &event)
	return Entry{Workspace: event.Workspace, ID: id, Value: value, Lists: listsOf(&event)}, err
}

func listsOf(event *wire.Event) (lists []link.Term) {
	for _, actor := range slices.Compact([]string{"", event.Actor.Name, event.Actor.ID}) {
		lists = append(lists, list(event.Workspace, actor, ""), list(event.Workspace, actor, event.Action))
	}
	return lists
}

// append stores an entry, or else leaves it to Run.
func (l *Log) append(ctx context.Context, entry Entry) error {
	err := l.store.AppendEvent(ctx, entry)
	if err == nil {
		return nil
	}
	select {
	case l.unstored <- entry:
	default:
		l.logger.Error("too many audit events wait for the store, so one is only in this log")
	}
	return fmt.Errorf("append to the audit log: %w", err)
}

// writeLine leaves out the fields that are empty.
func (l *Log) writeLine(ctx context.Context, e *wire.Event) {
	attrs := []slog.Attr{
		slog.String("id", e.ID), slog.String("action", string(e.Action)), slog.String("target", e.Target),
		slog.String("actor", e.Actor.Name), slog.String("actorKind", e.Actor.Kind), slog.String("actorId", e.Actor.ID),
		slog.String("workspace", e.Workspace), slog.String("domain", e.Domain), slog.String("change", e.Change),
		slog.String("keyId", e.Key), slog.String("fields", strings.Join(e.Fields, ",")), slog.String("detail", e.Detail),
	}
	attrs = slices.DeleteFunc(attrs, func(a slog.Attr) bool { return a.Value.String() == "" })
	if e.Count > 0 {
		attrs = append(attrs, slog.Int("count", e.Count))
	}
	l.logger.LogAttrs(ctx, slog.LevelInfo, "audit", attrs...)
}

// Run stores the events that the store did not take, until ctx ends. It then tries them a last time.
func (l *Log) Run(ctx context.Context) {
	for wait.For(ctx, retryEvery) {
		_ = l.Flush(ctx) // what fails stays for the next round
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryEvery)
	defer cancel()
	if l.Flush(last) != nil {
		l.logger.Error("stopping with audit events that are only in this log", "events", len(l.unstored))
	}
}

// Flush stores the events that the store did not take at first.
func (l *Log) Flush(ctx context.Context) error {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	for range len(l.unstored) {
		if err := l.append(ctx, <-l.unstored); err != nil {
			return err
		}
	}
	return nil
}
