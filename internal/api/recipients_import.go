package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"ringlet/internal/client"
	"ringlet/internal/link"
	"ringlet/internal/transfer/table"
)

// sendRows hands rows over as the JSON that "ringlet import" would send, so that both make the same links.
func (a *API) sendRows(ctx context.Context, rows []client.ImportRow, dryRun bool) ([]client.ImportResult, error) {
	items := make([]strict[ImportRow], len(rows))
	for i := range rows {
		if text, err := json.Marshal(rows[i]); err != nil {
			items[i].err = link.Errorf(link.ErrInvalid, "%v", err)
		} else {
			_ = items[i].UnmarshalJSON(text) // keeps its error
		}
	}
	answers, err := a.importRows(ctx, items, dryRun)
	if err != nil {
		return nil, a.fail(err)
	}
	results := make([]client.ImportResult, len(answers))
	for i, answer := range answers {
		if results[i].Status = answer.Status; answer.Error != nil {
			results[i].Error.Detail = answer.Error.Detail
		} else {
			results[i].Link.ShortURL = answer.Link.ShortURL
		}
	}
	return results, nil
}

func (a *API) domainsForImport() (list []client.Domain) {
	for _, d := range a.cfg.Domains.All() {
		list = append(list, client.Domain{Name: d.Name, Default: d.ID == link.DefaultDomain, URL: d.URL})
	}
	return list
}

// uploadProblem gives a status to what stopped an upload. All that has none is the file's fault.
func uploadProblem(ctx context.Context, err error) error {
	if stopped, ok := errors.AsType[*client.Problem](err); ok {
		return newProblem(stopped.Status, stopped.Detail)
	}
	switch {
	case errors.As(err, new(*Problem)), errors.As(err, new(*link.Error)):
		return err
	case ctx.Err() != nil:
		return newProblem(http.StatusServiceUnavailable, "the rows took too long; send the same request again, which makes no duplicates")
	case errors.Is(err, table.ErrTooLarge):
		return newProblem(http.StatusRequestEntityTooLarge, err.Error())
	}
	return newProblem(http.StatusUnprocessableEntity, inParameters(err.Error()))
}

// inParameters words a message that names the command's flags for a caller of the API.
func inParameters(detail string) string {
	return strings.NewReplacer(
		"--url-column", "urlColumn", "--ref-column", "refColumn", "--code-column", "codeColumn", "--date-order", "dateOrder",
		"--decimal", "decimal", "--domain", "domain", "--sheet", "sheet", "--encoding", "encoding", "--tz", "tz",
	).Replace(detail)
}

// boundedBuffer holds up to maxCSVBytes.
type boundedBuffer struct{ text strings.Builder }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxCSVBytes {
		return 0, link.Errorf(link.ErrTooLarge, `these rows come to more than %d MiB as CSV; remove columns, or use "ringlet import"`, maxCSVBytes>>20)
	}
	return b.text.Write(p)
}
