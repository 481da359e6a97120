package embedded

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/registry"
	"ringlet/internal/service/tags"
)

// Load implements [backup.Target]. The links of a page are stored in one write with their counts and the page's number.
func (r *Restore) Load(ctx context.Context, number int, page *backup.Page) error {
	if number > r.loaded {
		return fmt.Errorf("page %d of the backup came before page %d", number, r.loaded)
	}
	if err := r.loadSingly(ctx, page); err != nil {
		return r.explain(err)
	}
	loaded := max(r.loaded, number+1)
	err := r.commit(func(b batch) error {
		b.putState(page)
		b.putClicks(page)
		b.putHistory(page)
		r.putProgress(b, loaded)
		return r.putLinks(b, page.Links)
	})
	if err == nil {
		r.loaded = loaded
	}
	return r.explain(err)
}

// loadSingly stores the items that are not simply rows of a batch.
func (r *Restore) loadSingly(ctx context.Context, page *backup.Page) error {
	s := r.store
	for _, p := range page.JobParts {
		if err := s.PutPart(ctx, jobs.File{Job: p.Job, Name: jobs.Journal}, jobs.Part{Number: p.Number, Data: p.Data}); err != nil {
			return err
		}
	}
	for _, u := range page.Usage {
		if err := s.PutUsage(ctx, access.Account{Key: u.Key, Month: u.Month}, u.Source, u.Version, u.Row); err != nil {
			return err
		}
	}
	for _, u := range page.TagUses {
		if err := s.AddUses(ctx, u.Workspace, []tags.Use{{ID: u.ID, Tag: u.Tag}}); err != nil {
			return err
		}
	}
	return nil
}

func (b batch) putState(page *backup.Page) {
	for _, e := range page.Entries {
		b.putEntry(e.Table, registry.Entry{Name: e.Name, Value: e.Value, Version: e.Version, Until: e.Until})
	}
	for _, row := range page.JobRows {
		if row.Until.IsZero() {
			row.Until = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)
		}
		b.setUntil(jobKey(row.List, row.Name), row.Value, row.Until)
	}
	for _, c := range page.Claims {
		b.setUntil(claimKey(c.Name), c.Value, c.Until)
	}
}

// putClicks leaves the days of each total to [Restore.spanTotals].
func (b batch) putClicks(page *backup.Page) {
	for _, c := range page.ClicksUsed {
		b.set(limitKey(c.ID), appendInt(nil, c.Used))
	}
	for _, t := range page.Totals {
		stored := total{Count: t.Count, opened: t.Opened}
		b.set(totalKey(t.Subject), stored.append(nil))
	}
	for _, row := range page.Rows {
		b.set(appendRowKey(nil, row.Row, row.Subject[:]), row.Value)
	}
}

func (b batch) putHistory(page *backup.Page) {
	for _, v := range page.Versions {
		b.set(versionKey(v.ID, v.Number), v.Record)
	}
	for _, e := range page.Events {
		// A damaged event is filed under what can be read of it.
		entry, _ := audit.ParseEntry(e.ID, e.Value)
		b.putEvent(entry)
	}
}

// putLinks stores links with their indexes, each in place of any earlier one under its key.
func (r *Restore) putLinks(b batch, links []backup.Link) error {
	latest := make(map[link.Key]int, len(links))
	rows := make([]string, len(links))
	for i, l := range links {
		latest[l.Key] = i
		rows[i] = string(linkKey(l.Key))
	}
	it, err := r.store.filteredIter()
	if err != nil {
		return err
	}
	defer it.Close()
	var postings []posting
	for _, i := range inOrder(rows) {
		l, row := links[i], []byte(rows[i])
		if latest[l.Key] != i {
			continue
		}
		if err := r.dropEarlier(b, it, row, l.Key); err != nil {
			return err
		}
		b.set(row, l.Record)
		if record, damage := link.Decode(l.Key, l.Record); damage == nil {
			postings = appendPostings(postings, row, record.ID, b.index(row, &record, l.Clicked))
		}
	}
	b.post(postings)
	return nil
}

// index writes a record's entries, and returns the terms under which it is to be posted.
func (b batch) index(row []byte, r *link.Record, clicked bool) []link.Term {
	b.putEntries(row, r)
	terms := r.Terms()
	if clicked {
		for _, term := range r.ClickedTerms() {
			b.tagged[term]++
			terms = append(terms, term)
		}
	}
	return terms
}

// dropEarlier takes the link that a row has, if any, out of the indexes.
func (r *Restore) dropEarlier(b batch, it *pebble.Iterator, row []byte, key link.Key) error {
	found, err := seekRow(it, row)
	if !found {
		return err
	}
	earlier, damage := link.Decode(key, it.Value())
	if damage != nil {
		return nil //nolint:nilerr // it is in no index
	}
	b.dropEntries(row, &earlier, earlier.Terms())
	return r.store.dropClicked(b, earlier.ID, earlier.ClickedTerms())
}

// spanTotals gives each total the days of its oldest and newest row. It is safe to repeat.
func (r *Restore) spanTotals(ctx context.Context) error {
	for from := []byte{spaceDay}; from != nil; {
		err := r.store.write(spaceTotal, func(b batch) (err error) {
			from, err = r.spanSome(b, from)
			return err
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// spanSome takes rows of one day, in which no subject comes twice. It returns where to go on, or nil at the end.
func (r *Restore) spanSome(b batch, from []byte) (next []byte, err error) {
	const rowsPerWrite = 8192
	totals, err := r.store.db.NewIter(&pebble.IterOptions{LowerBound: []byte{spaceTotal}, UpperBound: []byte{spaceTotal + 1}})
	if err != nil {
		return nil, err
	}
	var day clicks.Quarter
	rows := 0
	err = r.store.each(from, []byte{spaceDay + 1}, func(key, _ []byte) bool {
		row, subject := parseRowKey(key)
		if rows == rowsPerWrite || rows > 0 && row.Start != day {
			next = bytes.Clone(key)
			return false
		}
		day = row.Start
		rows++
		wanted := totalKey(subject)
		if totals.SeekGE(wanted) && bytes.Equal(totals.Key(), wanted) {
			t := r.store.decodeTotal(subject, totals.Value())
			t.cover(day)
			b.set(wanted, t.append(nil))
		}
		return totals.Error() == nil
	})
	return next, cmp.Or(err, totals.Close())
}
