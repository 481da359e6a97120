package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/transfer/table"
)

const (
	maxListedHosts = 10
	// codeRoom is more than a generated code takes in a short URL.
	codeRoom = 16
)

// ErrOutTooLarge marks rows that come to more than a job's MaxOutBytes.
var ErrOutTooLarge = errors.New("the rows with their links are too large")

// ErrOverQuota marks a file with more new links than a key may make.
var ErrOverQuota = errors.New("the links do not fit the quota")

// Refusal is why an import stopped before its first write.
type Refusal struct{ error }

// Refuse returns a [Refusal].
func Refuse(cause error) error { return &Refusal{cause} }

func (r *Refusal) Unwrap() error { return r.error }

// check refuses a file whose rows, from the job's first to the file's last,
// are on a domain that is missing, or are too large to be written back.
func (f *File) check(ctx context.Context, job *Job, d *domains) error {
	namesHosts := f.layout.at[domain] != absent || f.layout.at[shortURL] != absent || f.layout.at[customURLs] != absent
	// A piped export may take hours, so it is not read ahead. The planner stops at its first missing domain.
	arriving := f.survey == nil && f.layout.format == formatRinglet
	if job.MaxOutBytes == 0 && (d.chosen || !namesHosts || arriving) {
		return nil
	}
	var missing []string
	var firstLine, n, size int
	for row, err := range f.rows(ctx) {
		if err != nil {
			return err
		}
		n++
		if n <= job.Skip {
			continue
		}
		r := rowReader{File: f, row: row}
		addresses := r.addresses(d)
		for _, host := range r.missingHosts(ctx, addresses, d) {
			if len(missing) == 0 {
				firstLine = row.Line
			}
			if len(missing) < maxListedHosts && !slices.Contains(missing, host) {
				missing = append(missing, host)
			}
		}
		if job.MaxOutBytes == 0 {
			continue
		}
		if job.Limit > 0 && (n-1-job.Skip)%job.Limit == 0 {
			size = table.WrittenBytes(f.layout.header) + codeRoom
		}
		size += f.outBytes(row, addresses, job)
		if size > job.MaxOutBytes {
			return &Refusal{fmt.Errorf("line %d: %w", row.Line, ErrOutTooLarge)}
		}
	}
	if len(missing) > 0 {
		return &Refusal{d.missing(firstLine, missing, f.layout)}
	}
	return nil
}

// missingHosts returns the missing hosts of a row's links. A bad row has no links.
func (r *rowReader) missingHosts(ctx context.Context, addresses []address, d *domains) (hosts []string) {
	for _, a := range addresses {
		if d.isMissing(a.host) {
			hosts = append(hosts, a.host)
		}
	}
	if len(hosts) == 0 || r.malformed(r.row) != nil {
		return nil
	}
	r.link(ctx)
	if r.problem != nil {
		return nil
	}
	return hosts
}

// outBytes returns the most that a row takes when it is written back with its short URL.
func (f *File) outBytes(row table.Row, addresses []address, job *Job) int {
	var longestBase, longestCode int
	for _, served := range job.Domains {
		longestBase = max(longestBase, len(served.URL))
	}
	for _, a := range addresses {
		longestCode = max(longestCode, len(a.code))
	}
	// A cell may get an apostrophe, and one that is left out gets a delimiter. Each byte of a code may be percent-encoded.
	added := max(len(row.Cells), len(f.layout.header))
	return table.WrittenBytes(row.Cells) + added + longestBase + 3*longestCode + codeRoom
}

// CheckQuota refuses a job with more new links than a key's quota has left. If the job has more rows than that,
// a dry run finds out how many are new. The job then sends one batch at a time, because the server
// reserves quota for a whole batch before it knows which links exist.
func (f *File) CheckQuota(ctx context.Context, job *Job, usage *wire.Usage) error {
	if usage.MonthlyQuota == 0 {
		return nil
	}
	if err := f.scan(ctx); err != nil {
		return err
	}
	left := max(usage.MonthlyQuota-usage.Links, 0)
	rows := max(f.Rows()-job.Skip, 0)
	// The first part of a file answers for all of it, so that nothing is stored of a file that does not fit.
	limit := 0
	if job.Skip > 0 && job.Limit > 0 {
		limit = job.Limit
		rows = min(rows, limit)
	}
	linksPerRow := 1
	if f.layout.at[customURLs] != absent {
		linksPerRow += maxCustomURLs
	}
	fits := func(s Summary) bool { return int64(s.Created+(rows-s.Rows)*linksPerRow) <= left }
	if fits(Summary{}) {
		return nil
	}

	exceeds := func(s Summary) bool { return int64(s.Created) > left }
	dryRun, stop := context.WithCancel(ctx)
	defer stop()
	ignore := func(int, error) {}
	counting := Job{Domains: job.Domains, Send: job.Send, Stop: job.Stop, DryRun: true, Skip: job.Skip, Limit: limit}
	counting.Problem, counting.Warning = ignore, ignore
	counting.Progress = func(s Summary) {
		if exceeds(s) || fits(s) {
			stop()
		}
	}
	counted, err := f.Import(dryRun, counting)
	switch {
	case exceeds(counted):
		return &Refusal{fmt.Errorf("%w: this key's monthly quota of %d links has %d left, and the %d rows need more; it starts again on %s",
			ErrOverQuota, usage.MonthlyQuota, left, rows, usage.ResetsAt.Format(time.DateOnly))}
	case fits(counted):
		job.oneAtATime = true
		return nil
	}
	return err
}
