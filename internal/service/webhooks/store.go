package webhooks

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/s2"

	"ringlet/internal/link"
)

// KeptFor is how long the store keeps a delivery.
const KeptFor = 7 * 24 * time.Hour

// Row is a value in a list, which is in the order of time. No row is ever deleted: it expires.
type Row struct {
	List  string
	ID    link.ID
	Value []byte
	// Until is only written.
	Until time.Time
}

// Range names the rows of a list from one ID to another, both included. A store may pay for each hour between them.
type Range struct {
	List        string
	From, To    link.ID
	Limit       int
	NewestFirst bool
	// Everywhere asks for what was written in other regions too. It fails while one is cut off.
	Everywhere bool
}

// Store is the store's role. Backups leave its rows out.
type Store interface {
	// PutWebhookRows stores rows, each in place of any with its list and ID. It needs no other region. After an error, some may be stored.
	PutWebhookRows(ctx context.Context, rows []Row) error
	// WebhookRows returns fewer rows than the limit only if there are no more.
	WebhookRows(ctx context.Context, r Range) ([]Row, error)
}

// The lists.
func queueList(outbox link.ID, webhook string) string {
	return "queue " + outbox.String() + " " + webhook
}
func deliveryList(webhook string) string { return "deliveries " + webhook }

// The lists that have one row, under the zero ID.
func messageList(webhook string, id link.ID) string { return "message " + webhook + " " + id.String() }
func beatList(outbox link.ID) string                { return "beat " + outbox.String() }
func erasedList(what string) string                 { return "erased " + what }

func firstID(at time.Time) link.ID { return link.NewID(at, 0) }
func lastID(at time.Time) link.ID  { return link.NewID(at, math.MaxUint64) }

// toJSON is for this package's own types and the wire's, which cannot fail.
func toJSON(value any) jsontext.Value {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return text
}

// encode makes the value of a row.
func encode(value any) []byte { return s2.Encode(nil, toJSON(value)) }

func decode(stored []byte, into any) error {
	text, err := s2.Decode(nil, stored)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", link.ErrUnreadable, err)
	}
	return nil
}

// read decodes one row, and reports whether it is there.
func (s *Service) read(ctx context.Context, row Range, into any) (found bool, err error) {
	row.To = row.From
	row.Limit = 1
	rows, err := s.cfg.Store.WebhookRows(ctx, row)
	if err != nil || len(rows) == 0 {
		return false, err
	}
	return true, decode(rows[0].Value, into)
}

// readAnywhere is [Service.read] for a row that another region may have written a moment ago.
func (s *Service) readAnywhere(ctx context.Context, row Range, into any) (found bool, err error) {
	if found, err = s.read(ctx, row, into); found || err != nil {
		return found, err
	}
	row.Everywhere = true
	return s.read(ctx, row, into)
}
