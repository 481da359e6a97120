package embedded

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/idgen"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
)

// Identity implements [backup.Source].
func (s *Store) Identity(ctx context.Context) (backup.Identity, error) {
	leases, err := s.Leases(ctx)
	if err != nil {
		return backup.Identity{}, err
	}
	adminKey, err := s.AdminKey(ctx)
	return backup.Identity{
		ShuffleKey: s.region.ShuffleKey, AdminKey: adminKey, Codes: idgen.ScatteredExtent(leases),
		StatsRetention: s.cfg.StatsRetention, AuditRetention: s.cfg.AuditRetention,
	}, err
}

// dump reads one snapshot of the store.
type dump struct {
	store    *Store
	snapshot *pebble.Snapshot
	add      func(backup.Item) error
	now      time.Time
	// firstKept is from [Store.firstKept].
	firstKept map[byte][]byte
	// purged has the links that wait for the sweep.
	purged map[clicks.Subject]bool
}

// Dump implements [backup.Source]. It writes nothing, so it works on a full disk.
func (s *Store) Dump(ctx context.Context, add func(backup.Item) error) error {
	s.dumps.Add(1)
	defer s.dumps.Add(-1)
	d := &dump{
		store: s, snapshot: s.db.NewSnapshot(), add: add, now: s.cfg.Now(),
		firstKept: s.firstKept(s.oldestDay()), purged: map[clicks.Subject]bool{},
	}
	defer d.snapshot.Close()
	steps := []func(context.Context) error{
		d.space(spaceEntry, d.entry), d.space(spaceJob, d.jobRow), d.journals, d.space(spaceClaim, d.claim),
		d.space(spaceUsage, d.usage), d.space(spaceTagUse, d.tagUse), d.links,
		d.space(spaceDay, d.row), d.space(spaceQuarter, d.row), d.totals, d.space(spaceAudit, d.event),
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// space returns the step that visits a key space's rows within their retention.
func (d *dump) space(space byte, visit func(key, value []byte) error) func(context.Context) error {
	return func(ctx context.Context) error { return d.each(ctx, space, visit) }
}

func (d *dump) each(ctx context.Context, space byte, visit func(key, value []byte) error) error {
	first, limited := d.firstKept[space]
	if !limited {
		first = []byte{space}
	}
	var failure error
	err := each(d.snapshot, first, []byte{space + 1}, func(key, value []byte) bool {
		admission.Yield(ctx)
		failure = cmp.Or(visit(key, value), ctx.Err())
		return failure == nil
	})
	return cmp.Or(err, failure)
}

// cutName splits a key's name, which ends with a zero byte, from the rest.
func cutName(key []byte) (name string, rest []byte) {
	before, rest, _ := bytes.Cut(key, []byte{0})
	return string(before), rest
}

func (d *dump) entry(key, value []byte) error {
	if len(value) < entryHeadLen {
		return nil
	}
	table, name := cutName(key[1:])
	e := decodeEntry(name, value)
	if d.store.lapsed(e) {
		return nil
	}
	return d.add(backup.Entry{Table: table, Name: e.Name, Value: e.Value, Version: e.Version, Until: e.Until})
}

func (d *dump) jobRow(key, stored []byte) error {
	value := d.store.liveValue(stored)
	if value == nil {
		return nil
	}
	list, name := cutName(key[1:])
	return d.add(backup.JobRow{List: list, Name: string(name), Value: bytes.Clone(value), Until: link.FromMillis(readInt(stored))})
}

func (d *dump) claim(key, stored []byte) error {
	value := d.store.liveValue(stored)
	if value == nil {
		return nil
	}
	return d.add(backup.Claim{Name: [32]byte(key[1:]), Value: bytes.Clone(value), Until: link.FromMillis(readInt(stored))})
}

func (d *dump) usage(key, value []byte) error {
	if len(value) < 8 {
		return nil
	}
	id, source := cutName(key[1+8:])
	return d.add(backup.Usage{
		Key: id, Month: time.Unix(readInt(key[1:]), 0).UTC(), Source: readInt(source), Version: readInt(value), Row: bytes.Clone(value[8:]),
	})
}

func (d *dump) tagUse(key, tag []byte) error {
	workspace, id := cutName(key[1:])
	return d.add(backup.TagUse{Workspace: workspace, Tag: string(tag), ID: inverted(link.ID(id))})
}

func (d *dump) event(key, value []byte) error {
	if len(value) == 0 {
		return nil
	}
	id := link.ID(key[len(key)-len(link.ID{}):])
	return d.add(backup.Event{ID: inverted(id), Value: bytes.Clone(value)})
}

// journals reads files, which are not in the snapshot. They only grow, so they have all that its jobs have noted.
func (d *dump) journals(ctx context.Context) error {
	names, err := d.store.cfg.fs.List(filepath.Join(d.store.cfg.Dir, jobFilesDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, name := range names {
		job, isJob := link.ParseID(name)
		file := jobs.File{Job: job, Name: jobs.Journal}
		if err == nil && isJob && d.now.Before(file.Until()) {
			err = d.journal(ctx, file)
		}
	}
	return err
}

func (d *dump) journal(ctx context.Context, file jobs.File) error {
	for from := 0; ; {
		admission.Yield(ctx)
		part, err := d.store.NextPart(ctx, file, from)
		if errors.Is(err, link.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := d.add(backup.JobPart{Job: file.Job, Number: part.Number, Data: part.Data}); err != nil {
			return err
		}
		from = part.Number + 1
	}
}
