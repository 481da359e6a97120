package cassandra

import (
	"context"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/webhooks"
)

// hoursAtOnce bounds the partitions that one read of a list has in flight.
const hoursAtOnce = 16

// webhookHour names a row's partition in its list.
func webhookHour(id link.ID) int64 { return id.Time().Unix() / int64(time.Hour/time.Second) }

// PutWebhookRows implements [webhooks.Store].
func (s *Store) PutWebhookRows(ctx context.Context, rows []webhooks.Row) error {
	return fanout.Each(len(rows), parallelism, func(i int) error {
		row := &rows[i]
		return s.session().exec(ctx, cql("UPDATE webhooks USING TTL ? SET value = ? WHERE list = ? AND hour = ? AND id = ?",
			s.ttl(row.Until), row.Value, row.List, webhookHour(row.ID), row.ID[:]))
	})
}

// WebhookRows implements [webhooks.Store]. It reads one hour first, and more at once for as long as they are empty.
func (s *Store) WebhookRows(ctx context.Context, r webhooks.Range) (rows []webhooks.Row, err error) {
	level := gocql.LocalQuorum
	if r.Everywhere {
		if level, err = (allRegions{s}).level("deliveries"); err != nil {
			return nil, err
		}
	}
	var hours []int64
	for hour := webhookHour(r.From); hour <= webhookHour(r.To); hour++ {
		hours = append(hours, hour)
	}
	if r.NewestFirst {
		slices.Reverse(hours)
	}
	for width := 1; len(hours) > 0 && len(rows) < r.Limit; {
		found := make([][]webhooks.Row, min(width, len(hours)))
		err := fanout.Each(len(found), len(found), func(i int) (err error) {
			found[i], err = s.readWebhookHour(ctx, r, hours[i], level)
			return err
		})
		if err != nil {
			return nil, allRegions{s}.explain(level, "deliveries", err)
		}
		hours = hours[len(found):]
		more := slices.Concat(found...)
		rows = append(rows, more...)
		if len(more) == 0 {
			width = min(2*width, hoursAtOnce)
		}
	}
	return rows[:min(len(rows), r.Limit)], nil
}

func (s *Store) readWebhookHour(ctx context.Context, r webhooks.Range, hour int64, level gocql.Consistency) ([]webhooks.Row, error) {
	order := "ASC"
	if r.NewestFirst {
		order = "DESC"
	}
	st := cql("SELECT id, value FROM webhooks WHERE list = ? AND hour = ? AND id >= ? AND id <= ? ORDER BY id "+order+" LIMIT ?",
		r.List, hour, r.From[:], r.To[:], r.Limit)
	type stored struct{ id, value []byte }
	found, err := all(ctx, s.session(), st.at(level).reading(r.Limit), func(row *stored) []any { return []any{&row.id, &row.value} })
	rows := make([]webhooks.Row, len(found))
	for i, row := range found {
		rows[i] = webhooks.Row{List: r.List, ID: link.ID(row.id), Value: row.value}
	}
	return rows, err
}
