package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"ringlet/client/wire"
)

const (
	// partBytes is well within the 10 MiB that the API takes in one call.
	partBytes = 8 << 20
	// partPasswords is how many different ones even a busy server hashes in time. A retry has them all hashed again.
	partPasswords = wire.MaxPasswords / 4
	maxBatch      = 1000
)

// parts cuts a batch where one call could not take its rules or passwords. The cuts depend on the items
// alone, so a retry sends the same parts. A batch without such settings, or with too many items, stays whole.
func parts[T any](items []T, settings func(*T) *wire.Settings) (all [][]T) {
	isHeavy := func(item T) bool {
		s := settings(&item)
		return len(s.Rules.Value) > 0 || len(s.Split.Value) > 0 || s.Password.Value != ""
	}
	if len(items) > maxBatch || !slices.ContainsFunc(items, isHeavy) {
		return [][]T{items}
	}
	var start, bytes int
	var passwords []string
	for i := range items {
		text, _ := json.Marshal(&items[i]) // the call reports an item that cannot be encoded
		password := settings(&items[i]).Password.Value
		isNew := func() bool { return password != "" && !slices.Contains(passwords, password) }
		if i > start && (bytes+len(text) > partBytes || isNew() && len(passwords) == partPasswords) {
			all = append(all, items[start:i])
			start, bytes, passwords = i, 0, nil
		}
		bytes += len(text)
		if isNew() {
			passwords = append(passwords, password)
		}
	}
	return append(all, items[start:])
}

// CreateLinks makes up to 1,000 links, and returns a result for each, in order. One may fail while the others are made.
// Links with large rules or many passwords go in several calls. If a later one fails, its links and the rest have that as their result.
func (c *Client) CreateLinks(ctx context.Context, links []wire.NewLink, options ...CreateOption) (*wire.BatchResults, error) {
	all := &wire.BatchResults{Results: make([]wire.BatchResult, 0, len(links))}
	for i, part := range parts(links, func(l *wire.NewLink) *wire.Settings { return &l.Settings }) {
		r := createRequest(linksPath+"/batch", wire.NewLinks{Links: part}, options)
		if i > 0 && r.idempotencyKey != "" {
			r.idempotencyKey = fmt.Sprintf("%x part %d", sha256.Sum256([]byte(r.idempotencyKey)), i+1)
		}
		answer, err := fetch[wire.BatchResults](ctx, c, r)
		if err != nil && i == 0 {
			return nil, err
		}
		if err != nil {
			all.Results = append(all.Results, slices.Repeat([]wire.BatchResult{failedResult(err)}, len(links)-len(all.Results))...)
			break
		}
		all.Results = append(all.Results, answer.Results...)
	}
	return all, nil
}

// failedResult stands for a link whose call failed. Without the API's own answer it is a 503, which may have been applied.
func failedResult(err error) wire.BatchResult {
	problem, _ := errors.AsType[*wire.Problem](err)
	problem = cmp.Or(problem, &wire.Problem{Status: http.StatusServiceUnavailable, Detail: err.Error()})
	return wire.BatchResult{Status: problem.Status, Error: problem}
}
