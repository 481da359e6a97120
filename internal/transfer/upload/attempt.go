package upload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
	"ringlet/internal/transfer"
	"ringlet/internal/transfer/table"
)

// leastTurn is how long a job works before it makes way for another that waits.
const leastTurn = 30 * time.Second

// attempt is one call of [Service.Work]. It reads the file from its start, and sends the rows that no saved page has.
type attempt struct {
	*Service
	run    *jobs.Run
	params Params
	file   *transfer.File
	sender *sender
	pages
	// mustRepeat says that an earlier attempt may have had batches in flight. They are
	// sent again even if the job is cancelled, since its result must have their links.
	mustRepeat bool
	// turnEnds is zero until rows are being sent.
	turnEnds time.Time
}

func (a *attempt) work(ctx context.Context) error {
	began := time.Now()
	opts, err := a.params.Options(a.cfg.Now())
	if err != nil {
		return err
	}
	return withInput(ctx, a.run, func(src *table.Source) error {
		a.file, err = transfer.Open(ctx, src, opts)
		if unknown, ok := errors.AsType[*transfer.URLColumnError](err); ok && len(unknown.Columns) > 0 {
			return a.askForURLColumn(ctx, unknown)
		}
		if err != nil {
			return err
		}
		defer a.file.Close()
		job, err := a.prepare(ctx, &opts)
		if err != nil {
			return err
		}
		// The next attempt must prepare again, so that takes a fifth of the time at most.
		a.turnEnds = time.Now().Add(max(leastTurn, 4*time.Since(began)))
		return a.importRows(ctx, job)
	})
}

// askForURLColumn reports the columns to choose from. That is all that a check can do, and a real run fails.
func (a *attempt) askForURLColumn(ctx context.Context, unknown *transfer.URLColumnError) error {
	a.header = wire.Upload{Columns: firstColumns(unknown.Described), RefColumn: unknown.RefColumn}
	a.saved.Warnings = []wire.LineMessage{{Line: 1, Detail: unknown.Error()}}
	a.next.Counts.Total = unknown.Rows
	if err := a.save(ctx); err != nil || a.run.DryRun {
		return err
	}
	return unknown
}

// prepare does all that comes before the first write, and returns the import to run.
func (a *attempt) prepare(ctx context.Context, opts *transfer.Options) (transfer.Job, error) {
	a.sender = &sender{Service: a.Service, caller: a.run.Caller, written: map[string]link.Posting{}}
	job := transfer.Job{Domains: a.domains(), DryRun: a.run.DryRun, Skip: a.saved.Rows, Stop: a.stop, HidePasswords: true}
	// A batch that has begun is finished, whatever becomes of the others, so that all its links are known.
	job.Send = func(_ context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
		return a.sender.send(ctx, rows, dryRun)
	}
	if a.file.Rows() > maxRows {
		return job, errors.New(`the file has more than the limit of 2,000,000 rows; split it, or use "ringlet import"`)
	}
	// A check goes on, since its report has the columns to choose from.
	if err := a.file.CheckPasswords(ctx); err != nil && !a.run.DryRun {
		return job, err
	}
	if err := a.file.KeepShortURLs(ctx, job); err != nil {
		return job, err
	}
	if err := a.join(ctx, opts); err != nil {
		return job, err
	}
	var preview *transfer.Preview
	if a.saved.Campaign != nil {
		var err error
		if preview, err = a.file.Preview(ctx, job); err != nil {
			return job, err
		}
		if !a.saved.Begun {
			a.saved.Repeated = preview.Repeated
		}
		if err := a.checkRepeated(ctx, preview); err != nil {
			return job, err
		}
	}
	a.file.Decide(preview, a.params.Existing)
	return job, a.checkQuota(ctx, &job)
}

// join looks up the campaign, and saves the first page. Later attempts use what that has,
// since the job's own links are in the campaign by then.
func (a *attempt) join(ctx context.Context, opts *transfer.Options) error {
	if !a.saved.Begun && a.file.IsCampaign() {
		settings, err := a.cfg.Links.CampaignSettings(ctx, a.run.Caller, opts.Tags)
		if err != nil && !errors.Is(err, link.ErrNotFound) {
			return ours(err)
		}
		a.saved.Campaign = settings
	}
	var inherited wire.CampaignSettings
	if a.saved.Campaign != nil {
		inherited = a.file.Join(*a.saved.Campaign)
	}
	a.header = wire.Upload{
		Columns: firstColumns(a.file.DescribeColumns()), Workbook: a.writesWorkbook(), ExpiresAt: a.expiry(opts, &inherited),
		Domain: cmp.Or(opts.Domain, inherited.Domain, a.cfg.Domains.ByID(link.DefaultDomain).Name),
		Style:  cmp.Or(opts.Style, inherited.Style, string(a.cfg.Style)), MaxClicks: cmp.Or(opts.MaxClicks.Value, inherited.MaxClicks),
	}
	_, a.header.URLColumn, a.header.RefColumn = a.file.Columns()
	a.next.Counts.Total = a.file.Rows()
	return a.save(ctx)
}

// expiry returns when a link that is made now will end, unless its row says otherwise. Nil is never.
func (a *attempt) expiry(opts *transfer.Options, inherited *wire.CampaignSettings) *wire.Time {
	ttl := a.cfg.DefaultTTL
	switch {
	case opts.ExpiresAt.Null, inherited.ExpiresAt.Null:
		return nil
	case inherited.ExpiresAt.Given:
		return &inherited.ExpiresAt.Value
	case opts.TTL != nil:
		ttl, _ = link.ParseDuration(*opts.TTL) // the options have been checked
	}
	if ttl == 0 {
		return nil
	}
	return new(wire.At(opts.Now.Add(ttl).Truncate(time.Second)).Value)
}

func (a *attempt) domains() (list []*wire.Domain) {
	for _, d := range a.cfg.Domains.All() {
		list = append(list, &wire.Domain{Name: d.Name, Default: d.ID == link.DefaultDomain, URL: d.URL})
	}
	return list
}

// checkRepeated stops a real run that does not say what its repeated rows do.
func (a *attempt) checkRepeated(ctx context.Context, preview *transfer.Preview) error {
	if !a.saved.Begun && a.params.Existing != wire.ExistingUpdate {
		a.saved.Samples = preview.RepeatedSamples // an update shows its own
	}
	if preview.Repeated == 0 || a.params.Existing != "" || a.run.DryRun {
		return nil
	}
	a.saved.Repeated = preview.Repeated
	if err := a.save(ctx); err != nil {
		return err
	}
	return fmt.Errorf("the campaign has links already for the refs of %d changed rows; "+
		"say with existing whether to update those links, keep them as they are, or make new ones", preview.Repeated)
}

// checkQuota refuses a real run that does not fit the key's quota. A check warns of it.
func (a *attempt) checkQuota(ctx context.Context, job *transfer.Job) error {
	usage := &wire.Usage{MonthlyQuota: a.run.Caller.MonthlyQuota}
	usage.Links, usage.ResetsAt = a.cfg.Meter.Spent(ctx, a.run.Caller)
	if a.run.DryRun && a.saved.Rows > 0 {
		return nil
	}
	err := a.file.CheckQuota(ctx, job, usage)
	if a.run.DryRun && errors.Is(err, transfer.ErrOverQuota) {
		a.warn(1, err)
		return nil
	}
	return err
}

// stop is [transfer.Job.Stop].
func (a *attempt) stop() error {
	switch {
	case a.failure != nil:
		return a.failure
	case a.mustRepeat:
		return nil
	case a.run.Cancelled():
		return ours(jobs.ErrCancelled)
	case !a.turnEnds.IsZero() && time.Now().After(a.turnEnds) && a.turns.Waiting() > 0:
		return ours(errBusy)
	}
	return nil
}

// importRows sends the rows, a page for each batch. If the job ends here, however early, a workbook gets the links that there are.
func (a *attempt) importRows(ctx context.Context, job transfer.Job) error {
	a.saved.Begun, a.saved.Paused = true, false
	if err := a.save(ctx); err != nil {
		return err
	}
	job.Problem, job.Warning, job.Linked = a.problem, a.warn, a.linked
	job.Progress = func(sum transfer.Summary) { a.endPage(ctx, sum) }
	if !job.DryRun {
		job.Out = &a.csv
	}
	job.MaxOutBytes = maxResultBytes
	_, err := a.file.Import(ctx, job)
	if errors.Is(err, transfer.ErrOutTooLarge) {
		return fmt.Errorf(`%w: they may come to 1 GiB as CSV; remove columns, or use "ringlet import"`, err)
	}
	if a.failure != nil {
		return a.failure
	}
	if err := a.saveStrays(ctx); err != nil {
		return err
	}
	if errors.Is(err, errBusy) && !a.run.Cancelled() {
		a.saved.Paused = true
		return cmp.Or(a.save(ctx), err)
	}
	isLast := err == nil || a.run.Cancelled() || !jobs.MayPass(explain(ctx, err))
	if isLast && a.writesWorkbook() && !job.DryRun && a.saved.Rows > 0 {
		return cmp.Or(a.writeWorkbook(ctx), err)
	}
	return err
}

// writesWorkbook is false for a workbook with passwords, since a copy of it would hold them.
func (a *attempt) writesWorkbook() bool { return a.file.IsWorkbook() && !a.file.HasPasswords() }

func (a *attempt) writeWorkbook(ctx context.Context) error {
	w := a.run.Create(ctx, jobs.Workbook)
	if err := a.file.WriteWorkbook(ctx, storing{w}, yielding{ctx, a.run.Open(ctx, jobs.CSV)}); err != nil {
		return err
	}
	return ours(w.Close())
}
