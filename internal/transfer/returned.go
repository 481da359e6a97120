package transfer

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"ringlet/client/wire"
)

// KeepShortURLs has a returned file's short URLs read although the options say that it has no codes, if they are links of its
// own campaign: whoever had to say so of a column of vouchers repeats it. It uses the job's Domains and Send, and changes no link.
func (f *File) KeepShortURLs(ctx context.Context, job Job) error {
	trial := f.withShortURLs()
	if trial == nil {
		return nil
	}
	var own atomic.Bool
	send := func(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
		results, err := job.Send(ctx, rows, dryRun)
		for i := range results {
			if rows[i].Existing != "" && results[i].Status == http.StatusOK && !results[i].Outside {
				own.Store(true)
			}
		}
		return results, err
	}
	ignore := func(int, error) {}
	_, err := trial.Import(ctx, Job{Domains: job.Domains, Send: send, DryRun: true, Limit: batchLinks, Problem: ignore, Warning: ignore})
	if own.Load() {
		f.opts, f.layout = trial.opts, trial.layout
	}
	if errors.As(err, new(*Refusal)) {
		return nil // the short URLs are another shortener's
	}
	return err
}

// withShortURLs returns the file as it is read if the options do not say that it has no codes, or nil unless that finds short URLs.
func (f *File) withShortURLs() *File {
	if !strings.EqualFold(f.opts.CodeColumn, NoColumn) || len(f.opts.Tags) == 0 {
		return nil
	}
	trial := *f
	trial.opts.CodeColumn = ""
	trial.existing = wire.ExistingKeep
	var err error
	if trial.layout, err = newLayout(f.table, &trial.opts); err != nil || !trial.HasShortURLs() {
		return nil
	}
	return &trial
}
