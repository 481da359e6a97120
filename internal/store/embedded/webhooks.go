package embedded

import (
	"bytes"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
	"ringlet/internal/service/webhooks"
)

func webhookKey(list string, id link.ID) []byte {
	return append([]byte(string(spaceWebhook)+list+"\x00"), id[:]...)
}

// PutWebhookRows implements [webhooks.Store].
func (s *Store) PutWebhookRows(ctx context.Context, rows []webhooks.Row) error {
	keys := make([]string, len(rows))
	for i, row := range rows {
		keys[i] = string(webhookKey(row.List, row.ID))
	}
	// The lock keeps the sweep from removing a row that has just been renewed. Writers of one row need not wait for each other's sync.
	unlock, err := s.rows.Lock(ctx, keys...)
	if err != nil {
		return err
	}
	_, err = s.apply(spaceWebhook, func(b batch) error {
		for i, row := range rows {
			b.setUntil([]byte(keys[i]), row.Value, row.Until)
		}
		return nil
	})
	unlock()
	if err != nil {
		return err
	}
	return s.log.wait()
}

// WebhookRows implements [webhooks.Store].
func (s *Store) WebhookRows(_ context.Context, r webhooks.Range) (rows []webhooks.Row, err error) {
	if r.From.Compare(r.To) > 0 {
		return nil, nil
	}
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: webhookKey(r.List, r.From), UpperBound: append(webhookKey(r.List, r.To), 0)})
	if err != nil {
		return nil, err
	}
	first, next := it.First, it.Next
	if r.NewestFirst {
		first, next = it.Last, it.Prev
	}
	for ok := first(); ok && len(rows) < r.Limit; ok = next() {
		if value := s.liveValue(it.Value()); value != nil {
			id := link.ID(it.Key()[len(it.Key())-len(link.ID{}):])
			rows = append(rows, webhooks.Row{List: r.List, ID: id, Value: bytes.Clone(value)})
		}
	}
	return rows, errors.Join(it.Error(), it.Close())
}
