package upload

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

// sender imports rows as POST /api/v1/imports does, so that an upload and "ringlet import" make the same links.
type sender struct {
	*Service
	caller *access.Principal

	mu sync.Mutex
	// written has, by short URL, the links that the job has made or changed, until a page takes them.
	written map[string]link.Posting
}

// send is a [transfer.Sender]. A failure that is no row's own fails the whole batch.
func (s *sender) send(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
	results := make([]wire.BatchResult, len(rows))
	reqs := make([]links.Request, 0, len(rows))
	sent := make([]*wire.BatchResult, 0, len(rows))
	for i := range rows {
		req, err := links.ImportRequest(&rows[i])
		if err != nil {
			results[i] = refusal(err)
			continue
		}
		reqs = append(reqs, req)
		sent = append(sent, &results[i])
	}
	made, err := s.cfg.Links.Import(ctx, s.caller, reqs, dryRun)
	for i := range made {
		switch result := &made[i]; {
		case result.Err == nil:
			*sent[i] = s.success(result, dryRun)
		case isRowsFault(result.Err):
			*sent[i] = refusal(result.Err)
		default:
			err = result.Err
		}
	}
	return results, ours(err)
}

func isRowsFault(err error) bool {
	passes := errors.Is(err, link.ErrUnavailable) || errors.Is(err, link.ErrLimited) || errors.Is(err, link.ErrNoSpace)
	return errors.As(err, new(*link.Error)) && !passes
}

func refusal(err error) wire.BatchResult {
	status := http.StatusUnprocessableEntity
	if errors.Is(err, link.ErrConflict) {
		status = http.StatusConflict
	}
	return wire.BatchResult{Status: status, Error: &wire.Problem{Detail: err.Error()}}
}

func (s *sender) success(result *links.Result, dryRun bool) wire.BatchResult {
	shown := wire.BatchResult{Status: http.StatusCreated, Link: s.show(&result.Link), RowMatch: result.Wire(s.show)}
	if result.Reused {
		shown.Status = http.StatusOK
	}
	if !dryRun && (!result.Reused || result.Updated) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.written[shown.Link.ShortURL] = link.Posting{ID: result.Link.ID, Key: result.Link.Key}
	}
	return shown
}

// show returns what an import needs to know of a link.
func (s *sender) show(r *link.Record) *wire.Link {
	return &wire.Link{
		Code: r.Key.Code, Domain: s.cfg.Domains.ByID(r.Key.Domain).Name, ShortURL: s.cfg.Domains.ShortURL(r.Key),
		LongURL: r.LongURL, Ref: r.Ref, Disabled: r.Disabled, Redirect: r.Redirect, Settings: r.Wire(), HasPassword: r.Password != "",
	}
}

// take appends a link to a page's, if the job has written it.
func (s *sender) take(page []link.Posting, shortURL string) []link.Posting {
	s.mu.Lock()
	defer s.mu.Unlock()
	posting, ok := s.written[shortURL]
	if !ok {
		return page
	}
	delete(s.written, shortURL)
	return append(page, posting)
}
