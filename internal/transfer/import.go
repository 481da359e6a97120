package transfer

import (
	"cmp"
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"ringlet/client/wire"
	"ringlet/internal/transfer/table"
)

const (
	// A batch ends at either limit. Both depend on the file alone, so a second run sends the same batches.
	// Half of what the API takes leaves time for a round of Paxos across regions for each link.
	batchLinks = 500
	batchBytes = 1 << 20
	// inFlight keeps the server busy while one batch is read and another reported.
	inFlight = 3
)

// Sender imports a batch, and returns a result for each row. It is called from several goroutines.
type Sender func(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error)

// Job says where a file's links go, and what reports on them. Domains, Send, Problem and Warning are required.
type Job struct {
	// Domains are the server's, the default one first.
	Domains []*wire.Domain
	Send    Sender
	DryRun  bool
	// Skip and Limit pick a part of the rows. A Limit of zero is none.
	Skip, Limit int
	// Out gets those rows as CSV with their short URLs, and the header unless rows are skipped.
	Out io.Writer
	// HidePasswords keeps the file's passwords from Out, which is to be stored.
	HidePasswords bool
	// MaxOutBytes, unless zero, bounds what Out gets in this job and in those that take the later rows, Limit at a time.
	MaxOutBytes int

	// Problem, Warning and Progress are called one at a time, in the file's order. Progress follows each batch, once Out has its rows.
	// Like any error of this package, a detail may name an option; see package option.
	Problem, Warning func(line int, detail error)
	Progress         func(Summary)
	// Linked is called in the same way for each row that has a link.
	Linked func(line int, result *wire.BatchResult)
	// Leaves is called in the same way for each link that an update leaves as it is.
	Leaves func(line int, detail error)
	// Stop is asked before each batch. If it returns an error, the import ends with that, once the batches in flight are reported.
	Stop func() error

	// oneAtATime keeps a batch from being sent before the last one has its results.
	oneAtATime bool
	// preview, unless nil, is being made by this job.
	preview *Preview
}

// Summary counts the rows that are done, and their links. A row may have several.
type Summary struct {
	Rows     int `json:"rows"`
	Created  int `json:"created"`
	Existing int `json:"existing"`
	Updated  int `json:"updated"`
	Failed   int `json:"failed"`
	// Left counts the links that an update has left as they are.
	Left int `json:"left,omitzero"`
}

// A batch is rows that are sent together.
type batch struct {
	entries []entry
	// repeats are the links whose code an earlier row has, and fresh the others.
	fresh, repeats []*planned
	links, bytes   int
	sending        errgroup.Group
}

func (b *batch) add(e entry) {
	b.entries = append(b.entries, e)
	links := max(len(e.links), 1)
	b.links += links
	for _, text := range e.Cells {
		b.bytes += (16 + len(text)) * links
	}
	for _, l := range e.links {
		if l.firstLine == 0 {
			b.fresh = append(b.fresh, l)
		} else {
			b.repeats = append(b.repeats, l)
		}
	}
}

// importer sends a job's batches, and reports on them in the file's order.
type importer struct {
	Job
	Summary
	out     *rowWriter
	updates bool
	// pending are the batches that have been sent and not yet reported, oldest first.
	pending []*batch
	// warnedStale is set once a row's destination has been left out, and warnedOutside once its link was not in the campaign.
	warnedStale, warnedOutside bool
	// warnedSettings are those that a row has had, and its link has not.
	warnedSettings []field
}

// Import sends the file's links to a server, a few batches at a time. A bad
// row is a problem and no error. After an error, the summary counts what is known to be done.
func (f *File) Import(ctx context.Context, job Job) (Summary, error) {
	domains, err := newDomains(job.Domains, f.opts.Domain, f.inherited.Domain)
	if err != nil {
		return Summary{}, &Refusal{err}
	}
	if err := f.checkWorkspaces(); err != nil {
		return Summary{}, err
	}
	if err := f.check(ctx, &job, domains); err != nil {
		return Summary{}, err
	}
	m := &importer{Job: job, updates: f.opts.Update}
	if job.Out != nil {
		if m.out, err = f.newRowWriter(ctx, &job, domains); err != nil {
			return Summary{}, err
		}
	}
	// JSON that is still arriving has not shown all its columns and pages.
	warnAtEnd := f.survey == nil && f.table.Kind == table.JSON
	if job.Skip == 0 {
		f.warn(job.Warning)
		f.warnOfNoRefs(&job)
		f.warnOfPasswords(&job)
	}
	if job.Skip == 0 && !warnAtEnd {
		f.warnOfGaps(job.Warning)
	}
	err = m.run(ctx, newPlanner(f, domains, job.preview != nil))
	if warnAtEnd {
		f.warnOfGaps(job.Warning)
	}
	return m.Summary, err
}

// run reads the job's rows into batches. Skipped rows are planned too, since a row's key depends on those before it.
func (m *importer) run(ctx context.Context, p *planner) error {
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		for _, b := range m.pending {
			_ = b.sending.Wait() // an earlier error has ended the import
		}
	}()
	b := new(batch)
	n := 0
	for row, err := range p.file.rows(ctx) {
		var e entry
		if err == nil {
			e, err = p.plan(ctx, row)
		}
		if err != nil {
			return cmp.Or(m.finish(ctx, 0), err)
		}
		n++
		if n <= m.Skip {
			continue
		}
		if b.links+max(len(e.links), 1) > batchLinks || b.bytes >= batchBytes {
			if err := m.start(ctx, b); err != nil {
				return err
			}
			b = new(batch)
		}
		b.add(e)
		if n-m.Skip == m.Limit {
			break
		}
	}
	if err := m.start(ctx, b); err != nil {
		return err
	}
	return m.finish(ctx, 0)
}

// start sends a batch's fresh links in the background, once there is room for it among the pending ones.
func (m *importer) start(ctx context.Context, b *batch) error {
	others := inFlight - 1
	if m.oneAtATime {
		others = 0
	}
	if err := m.finish(ctx, others); err != nil {
		return err
	}
	if m.Stop != nil {
		if err := m.Stop(); err != nil {
			return cmp.Or(m.finish(ctx, 0), err)
		}
	}
	b.sending.Go(func() error { return m.send(ctx, b.fresh) })
	m.pending = append(m.pending, b)
	return nil
}

// finish waits for the pending batches and reports on them, all but the newest few that it is to keep.
func (m *importer) finish(ctx context.Context, keep int) error {
	for ; len(m.pending) > keep; m.pending = m.pending[1:] {
		b := m.pending[0]
		if err := b.sending.Wait(); err != nil {
			return err
		}
		if err := m.sendRepeats(ctx, b.repeats); err != nil {
			return err
		}
		for _, e := range b.entries {
			if err := m.report(e); err != nil {
				return err
			}
		}
		if m.out != nil {
			if err := m.out.Flush(); err != nil {
				return err
			}
		}
		if m.Progress != nil {
			m.Progress(m.Summary)
		}
	}
	return nil
}

func (m *importer) send(ctx context.Context, links []*planned) error {
	if len(links) == 0 {
		return nil
	}
	rows := make([]wire.ImportRow, len(links))
	for i, l := range links {
		rows[i] = l.ImportRow
	}
	results, err := m.Send(ctx, rows, m.DryRun)
	if err != nil {
		return err
	}
	for i, l := range links {
		l.result = results[i]
	}
	return nil
}
