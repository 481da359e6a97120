package upload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/service/jobs"
	"ringlet/internal/transfer"
)

// These bound the report, which is stored with each page.
const (
	maxWarnings = 100
	maxColumns  = 500
)

// cursor is what a job's pages have come to.
type cursor struct {
	// Begun says that rows may have been sent.
	Begun bool
	// Paused says that the job has made way for another, with no batch in flight.
	Paused bool
	// Campaign is nil if no link had the tag before.
	Campaign *wire.CampaignSettings
	transfer.Summary
	Repeated int
	// Strays counts the links that are in the job's counts, though their rows are on no page yet.
	Strays   int
	Samples  []wire.RowChange
	Warnings []wire.LineMessage
}

// pages is the part of an [attempt] that collects and saves them.
type pages struct {
	// saved is the cursor, with the samples and warnings of the next page.
	saved cursor
	// header is the part of the report that does not depend on the rows.
	header wire.Upload
	next   jobs.Page
	csv    bytes.Buffer
	// counted is this attempt's summary at its last page.
	counted transfer.Summary
	// failure is the error of a page that could not be saved. No later one is then.
	failure error
}

func firstColumns(all []wire.Column) []wire.Column {
	all = all[:min(len(all), maxColumns)]
	for i := range all {
		all[i].Name = fmt.Sprintf("%.256s", all[i].Name)
	}
	return all
}

func (p *pages) problem(line int, detail error) {
	p.next.Problems = append(p.next.Problems, wire.JobProblem{Line: line, Detail: detail.Error()})
}

func (p *pages) warn(line int, detail error) {
	warning := wire.LineMessage{Line: line, Detail: detail.Error()}
	if len(p.saved.Warnings) < maxWarnings && !slices.Contains(p.saved.Warnings, warning) {
		p.saved.Warnings = append(p.saved.Warnings, warning)
	}
}

func (a *attempt) linked(line int, result *wire.BatchResult) {
	a.next.Links = a.sender.take(a.next.Links, result.Link.ShortURL)
	a.saved.Samples = transfer.AddSample(a.saved.Samples, line, result)
}

// endPage saves the rows since the last page. sum counts all of this attempt's.
func (a *attempt) endPage(ctx context.Context, sum transfer.Summary) {
	if a.failure != nil {
		return
	}
	created, updated := sum.Created-a.counted.Created, sum.Updated-a.counted.Updated
	a.next.Counts = wire.JobCounts{
		Done: sum.Rows - a.counted.Rows, Failed: sum.Failed - a.counted.Failed, Changed: created + updated - a.saved.Strays,
	}
	a.next.CSV = a.csv.Bytes()
	a.saved.Rows += a.next.Counts.Done
	a.saved.Created += created
	a.saved.Updated += updated
	a.saved.Existing += sum.Existing - a.counted.Existing
	a.saved.Strays = 0
	a.counted = sum
	a.failure = a.save(ctx)
	a.csv.Reset()
	a.mustRepeat = false
}

// saveStrays counts the links of batches that were in flight when an error ended the import.
func (a *attempt) saveStrays(ctx context.Context) error {
	strays := len(a.sender.written)
	if strays == 0 {
		return nil
	}
	a.next = jobs.Page{Counts: wire.JobCounts{Changed: strays - a.saved.Strays}}
	a.saved.Strays = strays
	return a.save(ctx)
}

// save stores the next page. Whether a cancelled job ends there is left to [attempt.stop].
func (a *attempt) save(ctx context.Context) error {
	report, c := a.header, &a.saved
	report.Created, report.Existing, report.Updated, report.Repeated = c.Created, c.Existing, c.Updated, c.Repeated
	report.Samples, report.Warnings = c.Samples, c.Warnings
	page := a.next
	page.Cursor, page.Upload = c, &report
	a.next = jobs.Page{}
	if err := a.run.Save(ctx, page); !errors.Is(err, jobs.ErrCancelled) {
		return ours(err)
	}
	return nil
}
