package cassandra

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/tags"
)

// One partition of tags or events can have more tombstones than a scan may pass. So these tables are scanned only for
// their workspaces, each of which has many partitions, and are then read by ranges that keep clear of the tombstones.

// workspacePart is the key of a partition of either table.
type workspacePart struct {
	workspace string
	part      int64
}

func scanWorkspaces(table, key string) tableScan[workspacePart] {
	return tableScan[workspacePart]{
		table: table, key: key, columns: key, distinct: true, pageRows: dumpPage, skipBuried: true,
		fields: func(p *workspacePart) []any { return []any{&p.workspace, &p.part} },
	}
}

func (d *dump) tagUses(ctx context.Context) error {
	err := scanWorkspaces("tags", "workspace, shard").each(ctx, d.store, func(p *workspacePart) error {
		d.tagged[p.workspace] = true
		return nil
	})
	if err != nil {
		return err
	}
	for _, workspace := range slices.Sorted(maps.Keys(d.tagged)) {
		for shard := range shards {
			if err := d.tagUsesIn(ctx, workspace, shard); err != nil {
				return err
			}
		}
	}
	return nil
}

// tagUsesIn reads the list by name. In the list by use, a tag that is used meanwhile would move past the reader.
func (d *dump) tagUsesIn(ctx context.Context, workspace string, shard int) error {
	rest := nameRange{after: []byte(listByName), upTo: []byte(listByName + "\xff")} // no UTF-8 text has this byte
	return d.tagUsesNamed(ctx, workspace, shard, rest)
}

// nameRange has the lists after one name and up to another.
type nameRange struct{ after, upTo []byte }

// middle returns a name that lies about half way.
func (r nameRange) middle() []byte {
	size := max(len(r.after), len(r.upTo)) + 1
	number := func(name []byte) *big.Int {
		return new(big.Int).SetBytes(slices.Concat(name, make([]byte, size-len(name))))
	}
	sum := new(big.Int).Add(number(r.after), number(r.upTo))
	return bytes.TrimRight(sum.Rsh(sum, 1).FillBytes(make([]byte, size)), "\x00")
}

// tagUsesNamed halves a range that has too many forgotten tags.
func (d *dump) tagUsesNamed(ctx context.Context, workspace string, shard int, r nameRange) error {
	for {
		admission.Yield(ctx)
		var uses []tags.Use
		err := d.store.retryEverywhere(ctx, func(session *session) (err error) {
			p := tagShard{session: session, level: d.store.levelEverywhere(), workspace: workspace, number: shard}
			uses, err = p.read(ctx, dumpPage, "list > ? AND list <= ? LIMIT ?", r.after, r.upTo, dumpPage)
			if tooManyTombstones(err) {
				return refusal{err}
			}
			return err
		})
		if isRefusal(err) {
			middle := r.middle()
			if err := d.tagUsesNamed(ctx, workspace, shard, nameRange{r.after, middle}); err != nil {
				return err
			}
			r.after = middle
			continue
		}
		if err != nil {
			return fmt.Errorf("read the tags of the workspace %s: %w", workspace, err)
		}
		for _, use := range uses {
			if err := d.add(backup.TagUse{Workspace: workspace, Tag: use.Tag, ID: use.ID}); err != nil {
				return err
			}
			r.after = []byte(listByName + use.Tag)
		}
		if len(uses) < dumpPage {
			return nil
		}
	}
}

func (d *dump) events(ctx context.Context) error {
	// ends has the end of each workspace's newest partition.
	ends := map[string]link.ID{}
	err := scanWorkspaces("audit", "workspace, part").each(ctx, d.store, func(p *workspacePart) error {
		end := (p.part + 1) * auditSlot.Microseconds()
		if p.part < 0 {
			end = -p.part * auditPeriod.Microseconds()
		}
		ends[p.workspace] = newer(ends[p.workspace], link.NewID(time.UnixMicro(end), 0))
		return nil
	})
	if err != nil {
		return err
	}
	now := d.store.now()
	var from link.ID
	if d.store.auditRetention > 0 {
		from = link.NewID(now.Add(-d.store.auditRetention), 0)
	}
	for _, workspace := range slices.Sorted(maps.Keys(ends)) {
		below := newer(ends[workspace], link.NewID(now, 0))
		whole := audit.Range{Workspace: workspace, List: audit.Whole(workspace), From: from, Below: below, Limit: dumpPage}
		if err := d.eventsIn(ctx, whole); err != nil {
			return err
		}
	}
	return nil
}

func (d *dump) eventsIn(ctx context.Context, r audit.Range) error {
	for {
		admission.Yield(ctx)
		var entries []audit.Entry
		err := d.store.retryEverywhere(ctx, func(*session) (err error) {
			entries, err = d.store.Events(ctx, r)
			return err
		})
		if err != nil {
			return fmt.Errorf("read the audit log of the workspace %s: %w", r.Workspace, err)
		}
		for _, entry := range entries {
			if err := d.add(backup.Event{ID: entry.ID, Value: entry.Value}); err != nil {
				return err
			}
			r.Below = entry.ID
		}
		if len(entries) < r.Limit {
			return nil
		}
	}
}
