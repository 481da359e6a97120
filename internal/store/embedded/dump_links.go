package embedded

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
)

// linkDump adds each link together with what is filed under its ID, since those rows do not name its key.
type linkDump struct {
	*dump
	// queued has the links that wait to be listed as clicked, in order. They are those of the last few seconds.
	queued []link.ID
	// rows looks rows up.
	rows *pebble.Iterator
}

func (d *dump) links(ctx context.Context) error {
	l := linkDump{dump: d}
	err := d.each(ctx, spaceOpened, func(_, row []byte) error {
		for _, p := range decodeOpened(row) {
			l.queued = append(l.queued, p.ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(l.queued, link.ID.Compare)
	if l.rows, err = d.snapshot.NewIter(&pebble.IterOptions{UseL6Filters: true}); err != nil {
		return err
	}
	return cmp.Or(d.each(ctx, spaceLink, l.link), l.rows.Close())
}

func (l *linkDump) link(row, stored []byte) error {
	key, _ := link.ParseKey(row[1:]) // a stored link has a code
	item := backup.Link{Key: key, Record: bytes.Clone(stored)}
	r, damage := link.Decode(key, stored)
	if damage != nil {
		return l.add(item)
	}
	if r.Purged(l.now) {
		l.purged[clicks.OfLink(r.ID)] = true
		return nil
	}
	var err error
	if item.Clicked, err = l.clicked(&r); err != nil {
		return err
	}
	if err := l.add(item); err != nil {
		return err
	}
	return cmp.Or(l.versions(&r), l.clicksUsed(&r))
}

func (l *linkDump) clicked(r *link.Record) (bool, error) {
	if _, queued := slices.BinarySearchFunc(l.queued, r.ID, link.ID.Compare); queued {
		return true, nil
	}
	for _, term := range r.ClickedTerms() {
		if found, err := seekRow(l.rows, postingKey(term, r.ID)); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (l *linkDump) versions(r *link.Record) error {
	if !r.Edited {
		return nil
	}
	var failure error
	err := each(l.snapshot, versionKey(r.ID, math.MaxInt64), versionKey(r.ID, 0), func(key, stored []byte) bool {
		number := math.MaxInt64 - readInt(key[1+len(r.ID):])
		failure = l.add(backup.Version{Key: r.Key, ID: r.ID, Number: number, Record: bytes.Clone(stored)})
		return failure == nil
	})
	return cmp.Or(err, failure)
}

func (l *linkDump) clicksUsed(r *link.Record) error {
	if !mayHaveLimit(r) {
		return nil
	}
	found, err := seekRow(l.rows, limitKey(r.ID))
	if !found {
		return err
	}
	used, damage := decodeClicksUsed(append([]byte{}, l.rows.Value()...))
	if damage != nil {
		used = r.MaxClicks // the link lets nobody through now, and stays so
	}
	return l.add(backup.ClicksUsed{Key: r.Key, ID: r.ID, Used: used})
}
