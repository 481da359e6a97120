package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/go-json-experiment/json"

	"ringlet/client/wire"
)

// Importer sends the batches of one import. It is safe for concurrent use.
type Importer struct {
	client *Client
	notify func(error)
	// job is empty unless the rows can be undone.
	job string
	// mu is shared by first attempts. A batch that is retried holds it alone:
	// beside others it could time out on a slow store for ever.
	mu sync.RWMutex
	// gaveUp spares the other batches the same long wait.
	gaveUp error
}

// Importer returns an importer. Unless it is nil, notify is told of each failure that may pass.
func (c *Client) Importer(notify func(error)) *Importer {
	return &Importer{client: c, notify: notify}
}

// StartImport begins a job for the rows of an import, which [Client.StartUndo] can then undo. Send them with [Client.JobImporter].
func (c *Client) StartImport(ctx context.Context, job wire.NewImportJob) (*wire.Job, error) {
	return fetch[wire.Job](ctx, c, request{method: http.MethodPost, path: "/api/v1/imports/jobs", body: job})
}

// JobImporter is [Client.Importer] for the rows of an import job.
func (c *Client) JobImporter(job string, notify func(error)) *Importer {
	return &Importer{client: c, notify: notify, job: job}
}

// EndImport ends an import job.
func (c *Client) EndImport(ctx context.Context, job string, end wire.ImportEnd) (*wire.Job, error) {
	path := "/api/v1/imports/jobs/" + url.PathEscape(job) + "/end"
	return fetch[wire.Job](ctx, c, request{method: http.MethodPost, path: path, body: end, repeatable: true})
}

// Verify says what the visitors of up to 1,000 short URLs would get. It changes nothing, and counts no click.
func (c *Client) Verify(ctx context.Context, shortURLs []string) ([]wire.Arrival, error) {
	r := request{method: http.MethodPost, path: "/api/v1/imports/verify", body: wire.Verification{ShortURLs: shortURLs}, repeatable: true}
	answer, err := fetch[wire.Arrivals](ctx, c, r)
	if err != nil {
		return nil, err
	}
	if len(answer.Results) != len(shortURLs) {
		return nil, fmt.Errorf("%s answered for %d of %d short URLs", c.server, len(answer.Results), len(shortURLs))
	}
	return answer.Results, nil
}

// CampaignSettings returns what the links that have all these tags were made with. It fails with 404 if there are none.
func (c *Client) CampaignSettings(ctx context.Context, tags ...string) (*wire.CampaignSettings, error) {
	r := request{method: http.MethodGet, path: "/api/v1/imports/campaign", lists: url.Values{"tag": tags}}
	return fetch[wire.CampaignSettings](ctx, c, r)
}

// LockCampaign has the other imports and uploads to some tags wait for ten seconds. holder is a random name for this import,
// which calls again to keep the lock. It fails with 409 while another has it, and is never retried.
func (c *Client) LockCampaign(ctx context.Context, holder string, tags ...string) error {
	return c.send(ctx, campaignLock(http.MethodPut, holder, tags))
}

// UnlockCampaign frees the locks that a holder has.
func (c *Client) UnlockCampaign(ctx context.Context, holder string, tags ...string) error {
	return c.send(ctx, campaignLock(http.MethodDelete, holder, tags))
}

func campaignLock(method, holder string, tags []string) request {
	return request{method: method, path: "/api/v1/imports/campaign/lock", query: params{"holder": holder}, lists: url.Values{"tag": tags}}
}

var errPartial = errors.New("more rows are stored, but not all")

// Send stores up to 1,000 rows, and returns a result for each. It retries
// as [Retry] does, with the time counted from the last progress. Rows with large rules or many passwords go in several calls.
func (m *Importer) Send(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
	all := make([]wire.BatchResult, 0, len(rows))
	for _, part := range parts(rows, func(row *wire.ImportRow) *wire.Settings { return &row.Settings }) {
		results, err := m.sendPart(ctx, part, dryRun)
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}

func (m *Importer) sendPart(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
	results := make([]wire.BatchResult, len(rows))
	attempt := func() error {
		return m.client.importRest(ctx, wire.Import{Links: rows, DryRun: dryRun, Job: m.job}, results)
	}
	m.mu.RLock()
	err := attempt()
	m.mu.RUnlock()
	if !errors.Is(err, errPartial) && !Transient(err) {
		return results, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for m.gaveUp == nil {
		err := Retry(ctx, m.notify, attempt)
		if err == nil {
			return results, nil
		}
		if !errors.Is(err, errPartial) {
			m.gaveUp = err
		}
	}
	return nil, m.gaveUp
}

// importRest fills in results that are missing. Rows with a key are all sent
// every time, because the server's repeat is exact only for the same set of them.
func (c *Client) importRest(ctx context.Context, body wire.Import, results []wire.BatchResult) error {
	rows := body.Links
	body.Links = make([]wire.ImportRow, 0, len(rows))
	var sent []*wire.BatchResult
	for i := range rows {
		if results[i].Status == 0 || rows[i].Key != "" {
			body.Links = append(body.Links, rows[i])
			sent = append(sent, &results[i])
		}
	}
	response, err := c.do(ctx, request{method: http.MethodPost, path: "/api/v1/imports", body: body})
	if err != nil {
		return err
	}
	// Reading the answers is much of an import's work, and this decoder is quicker than that of fetch.
	var answer wire.BatchResults
	if json.Unmarshal(response.Body, &answer) != nil || answer.Results == nil {
		return c.notAPI(response.Status)
	}
	if len(answer.Results) != len(sent) {
		return fmt.Errorf("%s answered for %d of %d rows", c.server, len(answer.Results), len(sent))
	}
	progressed := false
	for i, result := range answer.Results {
		switch {
		case sent[i].Status != 0: // the first answer stands, so a new link is not counted as an old one
		case result.Status == http.StatusServiceUnavailable:
			err = &wire.Problem{Status: result.Status, Detail: "the server's store is down, or too slow to take the rows"}
		default:
			*sent[i] = result
			progressed = true
		}
	}
	if err != nil && progressed {
		return errPartial
	}
	return err
}
