package cassandra

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"ringlet/idgen"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/registry"
)

const (
	// dumpPage rows of the largest kind, which are claims, take 14 MB. Most pages take 100 KB.
	dumpPage = 500
	// dumpParts of a journal are read at a time.
	dumpParts = 8
)

// Identity implements [backup.Source].
func (s *Store) Identity(ctx context.Context) (backup.Identity, error) {
	identity := backup.Identity{ShuffleKey: s.shuffleKey, StatsRetention: s.retention, AuditRetention: s.auditRetention}
	c, err := s.readCatalogEverywhere(ctx)
	if err := cmp.Or(err, s.checkFilled()); err != nil {
		return identity, err
	}
	if err := s.addLeases(ctx, &identity.Codes); err != nil {
		return identity, err
	}
	for number := range c.regions {
		// A removed region may have issued any of its codes, since its leases may have been lost with it.
		if !c.inUse(number) {
			identity.Codes.Counts[number] += identity.Codes.Left(number)
		}
	}
	identity.AdminKey, err = s.metaEverywhere(ctx, metaAdminKey)
	return identity, err
}

// checkFilled keeps a backup from a region that is being added. Cassandra repairs what a scan finds missing there, so the
// region would get its markers with the links, and count as filled without its lists.
func (s *Store) checkFilled() error {
	for _, r := range s.regions() {
		if !r.filled.Load() {
			return link.Errorf(link.ErrUnavailable,
				"the region %s is not filled yet; rebuild its Cassandra nodes and start Ringlet there, and then try again", r.Name)
		}
	}
	return nil
}

// addLeases adds each region's leases to an extent. It reads them in that region.
func (s *Store) addLeases(ctx context.Context, codes *idgen.Extent) error {
	for _, r := range s.regions() {
		err := s.retryEverywhere(ctx, func(*session) error {
			rows, err := r.leases().Leases(ctx)
			codes.Add(r.number, rows)
			return err
		})
		if err != nil {
			return fmt.Errorf("read the leases of the region %s: %w", r.Name, err)
		}
	}
	return nil
}

// leases are for a region that is connected.
func (r *region) leases() leaseRows { return leaseRows{r.session().admin(), r.number} }

// dump is one run of [Store.Dump].
type dump struct {
	store *Store
	add   func(backup.Item) error
	// began is the region's time, in Unix microseconds.
	began int64
	// tagged has the workspaces whose links have tags.
	tagged map[string]bool
}

// dumpStep dumps a table.
type dumpStep struct {
	table string
	run   func(*dump, context.Context) error
}

// dumpSteps are in the order that [backup.Source] asks for. Clicks come before links, for [dump.clickedAmong].
func dumpSteps() []dumpStep {
	return []dumpStep{
		{"registries", (*dump).entries},
		{"jobs", (*dump).jobRows},
		{"clicks", (*dump).clicks},
		{"links", (*dump).links},
		{"versions", (*dump).versions},
		{"limits", (*dump).clicksUsed},
		{"job_files", (*dump).journals},
		{"claims", (*dump).claims},
		{"usage", (*dump).usage},
		{"tags", (*dump).tagUses},
		{"audit", (*dump).events},
	}
}

// Dump implements [backup.Source]. It needs every region.
func (s *Store) Dump(ctx context.Context, add func(backup.Item) error) error {
	if err := s.checkConnected(); err != nil {
		return err
	}
	ctx = admission.WithFlow(ctx, admission.Background)
	d := &dump{store: s, add: add, began: s.local.lastPing.Load().atMost(), tagged: map[string]bool{}}
	for _, step := range dumpSteps() {
		s.logger.Debug("backing up a table", "table", step.table)
		if err := step.run(d, ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *dump) entries(ctx context.Context) error {
	return d.store.eachEntry(ctx, func(table string, e *registry.Entry) error {
		return d.add(backup.Entry{Table: table, Name: e.Name, Value: e.Value, Version: e.Version, Until: e.Until})
	})
}

// eachEntry visits the rows of all registries, but not the stamps.
func (s *Store) eachEntry(ctx context.Context, visit func(table string, e *registry.Entry) error) error {
	type row struct {
		table string
		entryRow
	}
	scan := tableScan[row]{
		table: "registries", key: "registry", columns: "registry, " + entryColumns, pageRows: dumpPage,
		fields: func(r *row) []any { return append([]any{&r.table}, r.fields()...) },
	}
	return scan.each(ctx, s, func(r *row) error {
		if strings.HasPrefix(r.table, stampsPrefix) {
			return nil
		}
		return visit(r.table, new(r.entry()))
	})
}

func (d *dump) jobRows(ctx context.Context) error {
	type row struct {
		backup.JobRow
		ttl int
	}
	scan := tableScan[row]{
		table: "jobs", key: "list", columns: "list, name, value, TTL(value)", pageRows: dumpPage,
		fields: func(r *row) []any { return []any{&r.List, &r.Name, &r.Value, &r.ttl} },
	}
	return scan.each(ctx, d.store, func(r *row) error {
		r.Until = d.store.until(r.ttl)
		return d.add(r.JobRow)
	})
}

// scanLinks reads the table of links, in which the markers of an added region have no record.
func scanLinks() tableScan[linkRow] {
	return tableScan[linkRow]{
		table: "links", key: "domain, code", columns: "domain, code, record", pageRows: dumpPage,
		fields: func(r *linkRow) []any { return []any{&r.domain, &r.code, &r.record} },
	}
}

func (d *dump) links(ctx context.Context) error {
	return scanLinks().run(ctx, d.store, func(rows []linkRow, _ int64) error {
		if err := d.store.checkFilled(); err != nil {
			return err
		}
		items := make([]backup.Link, 0, len(rows))
		ids := make([]link.ID, 0, len(rows))
		var tagged []link.ID
		for _, row := range rows {
			if row.record == nil {
				continue
			}
			key := link.Key{Domain: link.DomainID(row.domain), Code: row.code}
			record, _ := link.Decode(key, row.record) // one that cannot be read is carried as it is
			items = append(items, backup.Link{Key: key, Record: row.record})
			ids = append(ids, record.ID)
			if len(record.Tags) > 0 {
				tagged = append(tagged, record.ID)
				d.tagged[record.Workspace] = true
			}
		}
		clicked, err := d.clickedAmong(ctx, tagged)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i].Clicked = clicked[ids[i]]
			err = d.add(items[i])
		}
		return err
	})
}

// key returns the key of a row that names a link. A row whose key is damaged belongs to no link.
func (r *indexRow) key() (key link.Key, ok bool) {
	key, err := link.ParseKey(r.link)
	return key, err == nil && len(r.id) == len(link.ID{})
}

func (d *dump) versions(ctx context.Context) error {
	type row struct {
		indexRow
		number int64
		record []byte
	}
	scan := tableScan[row]{
		table: "versions", key: "id", columns: "id, link, number, record", pageRows: dumpPage,
		fields: func(r *row) []any { return append(r.fields(), &r.number, &r.record) },
	}
	return scan.each(ctx, d.store, func(r *row) error {
		key, ok := r.key()
		if !ok || r.record == nil {
			return nil
		}
		return d.add(backup.Version{Key: key, ID: link.ID(r.id), Number: r.number, Record: r.record})
	})
}

func (d *dump) clicksUsed(ctx context.Context) error {
	type row struct {
		indexRow
		value []byte
	}
	scan := tableScan[row]{
		table: "limits", key: "id", columns: "id, link, value", pageRows: dumpPage,
		fields: func(r *row) []any { return append(r.fields(), &r.value) },
	}
	return scan.each(ctx, d.store, func(r *row) error {
		key, ok := r.key()
		if !ok {
			return nil
		}
		limit, err := decodeLimitRow(r.value)
		if err != nil {
			// Such a link lets nobody through, and must not start again from zero.
			d.store.logger.Warn("a link's count of clicks used cannot be read, so the backup has it as used up", "code", key.Code)
			limit.used = link.HighestMaxClicks
		}
		return d.add(backup.ClicksUsed{Key: key, ID: link.ID(r.id), Used: limit.used})
	})
}

func (d *dump) journals(ctx context.Context) error {
	type row struct {
		job  []byte
		name string
	}
	scan := tableScan[row]{
		table: "job_files", key: "job, name", columns: "job, name", distinct: true, pageRows: dumpParts,
		fields: func(r *row) []any { return []any{&r.job, &r.name} },
	}
	return scan.each(ctx, d.store, func(r *row) error {
		if jobs.FileName(r.name) != jobs.Journal {
			return nil
		}
		return d.journal(ctx, link.ID(r.job))
	})
}

func (d *dump) journal(ctx context.Context, job link.ID) error {
	for from := 0; ; {
		st := cql("SELECT number, data FROM job_files WHERE job = ? AND name = ? AND number >= ? LIMIT ?",
			job[:], string(jobs.Journal), from, dumpParts)
		parts, err := allEverywhere(ctx, d.store, st, func(p *jobs.Part) []any { return []any{&p.Number, &p.Data} })
		for i := 0; i < len(parts) && err == nil; i++ {
			err = d.add(backup.JobPart{Job: job, Number: parts[i].Number, Data: parts[i].Data})
			from = parts[i].Number + 1
		}
		if err != nil || len(parts) < dumpParts {
			return err
		}
	}
}

func (d *dump) claims(ctx context.Context) error {
	type row struct {
		name, value []byte
		ttl         int
	}
	scan := tableScan[row]{
		table: "claims", key: "name", columns: "name, value, TTL(value)", pageRows: dumpPage,
		fields: func(r *row) []any { return []any{&r.name, &r.value, &r.ttl} },
	}
	return scan.each(ctx, d.store, func(r *row) error {
		// A claim's TTL has no slack.
		claim := backup.Claim{Value: r.value, Until: d.store.until(r.ttl + ttlSlack)}
		copy(claim.Name[:], r.name)
		return d.add(claim)
	})
}

func (d *dump) usage(ctx context.Context) error {
	type row struct {
		backup.Usage
		month int
	}
	scan := tableScan[row]{
		table: "usage", key: "api_key, month", columns: "api_key, month, source, WRITETIME(counts), counts", pageRows: dumpPage,
		fields: func(r *row) []any { return []any{&r.Key, &r.month, &r.Source, &r.Version, &r.Row} },
	}
	return scan.each(ctx, d.store, func(r *row) error {
		r.Month = monthOf(r.month)
		return d.add(r.Usage)
	})
}
