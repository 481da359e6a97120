package storetest

import (
	"crypto/rand"
	"strconv"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/webhooks"
)

func webhookRowsAreReadInOrderAndLapse(t *testing.T, s Store) {
	list := rand.Text()
	var rows []webhooks.Row
	for i, hoursAgo := range []int{50, 50, 7, 0, 0, -1} {
		id := link.NewID(in(time.Duration(-hoursAgo)*time.Hour), uint64(i))
		rows = append(rows, webhooks.Row{List: list, ID: id, Value: []byte(strconv.Itoa(i)), Until: in(time.Hour)})
	}
	neighbour := webhooks.Row{List: list + "x", ID: rows[2].ID, Value: []byte("x"), Until: in(time.Hour)}
	Must(t, s.PutWebhookRows(t.Context(), append([]webhooks.Row{neighbour}, rows...)))
	read := func(from, to int, r webhooks.Range) (values string) {
		r.List, r.From, r.To = list, rows[from].ID, rows[to].ID
		found, err := s.WebhookRows(t.Context(), r)
		Must(t, err)
		for _, row := range found {
			values += string(row.Value)
		}
		return values
	}
	for want, got := range map[string]string{
		"012345": read(0, 5, webhooks.Range{Limit: 10}),
		"123":    read(1, 3, webhooks.Range{Limit: 10, Everywhere: true}),
		"012":    read(0, 5, webhooks.Range{Limit: 3}),
		"4321":   read(0, 4, webhooks.Range{Limit: 4, NewestFirst: true}),
		"2":      read(2, 2, webhooks.Range{Limit: 1}),
		"":       read(4, 3, webhooks.Range{Limit: 1}),
	} {
		if got != want {
			t.Errorf("read %q, want %q", got, want)
		}
	}

	rows[2].Value, rows[3].Until = []byte("new"), in(time.Second)
	Must(t, s.PutWebhookRows(t.Context(), rows[2:4]))
	Eventually(t, "a row lapses", func() bool { return read(2, 4, webhooks.Range{Limit: 2}) == "new4" })
}
