package cassandra

import (
	"context"
	"slices"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/registry"
	"ringlet/internal/service/tags"
)

// Rows that ordinary writes stamp with a clock get timestamps of 1970: above those of generated links, and below any
// clock's. So whatever is written later wins, however the clocks are set.
const (
	// itemsPerPage is more than a page has.
	itemsPerPage = 1 << 24
	// restoredMark is a head's mark that every delta follows.
	restoredMark = 1
)

// pageWrite gathers the statements of a page.
type pageWrite struct {
	restore *Restore
	store   *Store
	// timestamp is that of the last item.
	timestamp int64

	// posted has the links of each term, until [pageWrite.placePostings] adds them to postings.
	posted             map[link.Term][]*link.Record
	postings, imported *indexWrite
	// others has the rows of the other tables, by anything that names their partition.
	others map[any][]statement
	// singles are alone in their partitions.
	singles []statement
}

func (r *Restore) newPageWrite(number int) *pageWrite {
	return &pageWrite{
		restore: r, store: r.store, timestamp: aboveInserts + int64(number)*itemsPerPage,
		postings: r.store.newIndexWrite(), imported: r.store.newIndexWrite(), others: map[any][]statement{},
		posted: map[link.Term][]*link.Record{},
	}
}

// nextTimestamp rises through the backup, so that of two items for the same thing the later one counts.
func (w *pageWrite) nextTimestamp() int64 {
	w.timestamp++
	return w.timestamp
}

func (w *pageWrite) put(table string, partition any, statements ...statement) {
	key := [2]any{table, partition}
	w.others[key] = append(w.others[key], statements...)
}

func (w *pageWrite) addPage(page *backup.Page) {
	s := w.store
	for _, e := range page.Entries {
		w.put("registries", e.Table, s.entryStatement(e.Table, registry.Entry{Name: e.Name, Value: e.Value, Version: e.Version, Until: e.Until}))
	}
	for _, row := range page.JobRows {
		w.put("jobs", row.List, cql("UPDATE jobs USING TIMESTAMP ? AND TTL ? SET value = ? WHERE list = ? AND name = ?",
			w.nextTimestamp(), s.ttl(row.Until), append([]byte{}, row.Value...), row.List, row.Name))
	}
	for _, part := range page.JobParts {
		file := jobs.File{Job: part.Job, Name: jobs.Journal}
		w.put("job_files", part.Job, s.partStatement(file, jobs.Part{Number: part.Number, Data: part.Data}))
	}
	for _, c := range page.Claims {
		w.singles = append(w.singles, cql("UPDATE claims USING TIMESTAMP ? AND TTL ? SET value = ? WHERE name = ?",
			w.nextTimestamp(), s.ttl(c.Until), c.Value, c.Name[:]))
	}
	for _, u := range page.Usage {
		account := access.Account{Key: u.Key, Month: u.Month.UTC()}
		w.put("usage", account, s.usageStatement(account, u.Source, u.Version, u.Row))
	}
	for _, v := range page.Versions {
		w.put("versions", v.ID, cql("UPDATE versions USING TIMESTAMP ? SET link = ?, record = ? WHERE id = ? AND number = ?",
			w.nextTimestamp(), v.Key.Append(nil), v.Record, v.ID[:], v.Number))
	}
	for _, c := range page.ClicksUsed {
		w.singles = append(w.singles, cql("UPDATE limits USING TIMESTAMP ? SET link = ?, value = ? WHERE id = ?",
			w.nextTimestamp(), c.Key.Append(nil), limitRow{used: c.Used}.encode(), c.ID[:]))
	}
	w.addTagUses(page.TagUses)
	w.addLinks(page.Links)
	w.addClicks(page.Totals, page.Rows)
	w.addEvents(page.Events)
}

func (w *pageWrite) addTagUses(uses []backup.TagUse) {
	for _, u := range uses {
		use := tags.NewUse(u.Tag, u.ID.Time())
		shard := tagShard{workspace: u.Workspace, number: int(use.ID[15] % shards)}
		for _, row := range rowsOf(use) {
			w.put("tags", shard, shard.put(row, use))
		}
	}
}

func (w *pageWrite) addLinks(items []backup.Link) {
	type decoded struct {
		link.Record
		item *backup.Link
	}
	links := make([]*decoded, 0, len(items))
	for i, item := range items {
		record, err := link.Decode(item.Key, item.Record)
		if err != nil {
			w.singles = append(w.singles, cql(writeGenerated, int64(aboveInserts), 0, item.Record, int32(item.Key.Domain), item.Key.Code))
			continue
		}
		links = append(links, &decoded{record, &items[i]})
	}
	// Cassandra adds rows to a partition fastest in its own order.
	slices.SortFunc(links, func(a, b *decoded) int { return b.ID.Compare(a.ID) })
	var purges []purge
	for _, l := range links {
		r, item := &l.Record, l.item
		w.singles = append(w.singles, w.linkStatement(r, item.Record))
		terms := r.Terms()
		counted := r.TagTerms()
		if item.Clicked {
			clicked := r.ClickedTerms()
			terms = append(terms, clicked...)
			counted = append(counted, clicked...)
		}
		for _, term := range terms {
			w.posted[term] = append(w.posted[term], r)
		}
		for _, term := range r.ImportedTerms() {
			w.imported.putImported(term, r.ID, r.ImportedClicks, r)
		}
		w.restore.large.note(counted)
		purges = appendPurge(purges, r)
	}
	w.postings.schedule(purges)
}

// linkStatement writes a generated link as an insert does. Any other record has its revision, for the next swap, and outranks every insert.
func (w *pageWrite) linkStatement(r *link.Record, stored []byte) statement {
	ttl := w.store.ttl(r.PurgeAt)
	if r.Revision == link.FirstRevision {
		return cql(writeGenerated, insertTimestamp(r.ID), ttl, stored, int32(r.Key.Domain), r.Key.Code)
	}
	return cql(writeVersion, aboveInserts+r.Revision, ttl, stored, r.Revision, int32(r.Key.Domain), r.Key.Code)
}

func (w *pageWrite) addClicks(totals []backup.Total, rows []backup.Row) {
	const where = " WHERE subject = ? AND region = ? AND level = ? AND at = ? AND source = 0"
	region := w.restore.progress.Region
	for _, t := range totals {
		head := clickHead{opened: t.Opened}
		w.put("clicks", t.Subject, cql("UPDATE clicks USING TIMESTAMP ? SET sequence = ?, people = ?, bots = ?, detail = ?"+where,
			w.nextTimestamp(), int64(restoredMark), t.Count.People, t.Count.Bots, head.encode(), t.Subject[:], region, int8(0), int64(0)))
	}
	for _, r := range rows {
		w.put("clicks", r.Subject, cql("UPDATE clicks USING TIMESTAMP ? AND TTL ? SET detail = ?"+where,
			w.nextTimestamp(), w.store.rowTTL(r.Row), r.Value, r.Subject[:], region, levelOf(r.Row.Day), int64(r.Row.Start)))
	}
}

// addEvents writes as one run of a node would.
func (w *pageWrite) addEvents(events []backup.Event) {
	inHead := map[partition]bool{}
	for _, event := range events {
		entry, err := audit.ParseEntry(event.ID, event.Value)
		if err != nil {
			w.store.logger.Warn("leaving out an audit event that cannot be read", "id", event.ID.String(), "err", err)
			continue
		}
		first := false
		for _, list := range entry.Lists {
			p := partition{list, auditSlotOf(entry.ID)}
			first = first || !inHead[p]
			inHead[p] = true
		}
		part := auditPartOf(entry.ID, first)
		w.put("audit", workspacePart{entry.Workspace, part}, w.store.eventRows(entry, part)...)
	}
}

func (w *pageWrite) flush(ctx context.Context) error {
	var b batcher
	for single := range slices.Chunk(w.singles, 1) {
		b.add(single)
	}
	for _, index := range []*indexWrite{w.postings, w.imported} {
		for _, rows := range index.rows {
			b.add(rows)
		}
	}
	for _, rows := range w.others {
		b.add(rows)
	}
	if err := b.write(ctx, w.store); err != nil {
		return err
	}
	w.postings.rememberPointers()
	return nil
}
