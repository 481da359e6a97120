package jobs

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Run is a job in the hands of a [Worker].
type Run struct {
	// Caller has the rights with which the job was started. Its writes are marked as the job's.
	Caller *access.Principal
	Tag    string
	DryRun bool

	service    *Service
	id, holder string
	job        atomic.Pointer[job]
	writing    sync.Mutex
	cursor     json.RawMessage
	// lapse fires unless the lease is renewed in time.
	lapse *time.Timer
	// repeats says that an earlier attempt may have begun the next page.
	repeats bool
	// planned says that the journal has the next page.
	planned   bool
	reverting bool
}

func (s *Service) newRun(j *job) *Run {
	r := &Run{Caller: j.Starter.Principal(j.id), Tag: j.Tag, DryRun: j.DryRun, service: s, id: j.ID, holder: j.Holder}
	r.lapse = time.NewTimer(stopAfter)
	r.job.Store(j)
	return r
}

// Spec decodes [Request.Spec].
func (r *Run) Spec(into any) error { return json.Unmarshal(r.job.Load().Spec, into) }

// Cursor decodes that of the last page saved. Before the first it leaves into as it is.
func (r *Run) Cursor(into any) error {
	if r.cursor == nil {
		return nil
	}
	return json.Unmarshal(r.cursor, into)
}

// loadCursor is called before each attempt.
func (r *Run) loadCursor(ctx context.Context) error {
	j := r.job.Load()
	if j.InputOf == "" {
		r.cursor = j.Cursor
		return nil
	}
	last, err := r.service.lastReport(ctx, j)
	r.cursor = last.Cursor
	return err
}

// Page is the outcome of a piece of a job.
type Page struct {
	// Cursor is stored as JSON, and says where the next page starts.
	Cursor any
	// Counts are added to the job's, but for Total, which takes the place of the job's unless it is zero.
	Counts   wire.JobCounts
	Problems []wire.JobProblem
	// Links are those that the page has made or changed. A job that uses [Run.Plan] gives none.
	Links []link.Posting
	// CSV is the page's part of the result.
	CSV []byte
	// Upload is the report so far of a job with an input.
	Upload *wire.Upload
	// Warnings take the place of the job's, unless they are nil.
	Warnings []string
}

// Save ends a page. It returns [ErrCancelled] if the job is to stop there.
func (r *Run) Save(ctx context.Context, page Page) error {
	before := r.job.Load()
	cursor, err := json.Marshal(page.Cursor)
	if err != nil {
		return err
	}
	parts := map[FileName][]byte{CSV: page.CSV, problems: encodeProblems(page.Problems)}
	if len(page.Links) > 0 {
		part := Part{Number: before.Listed, Data: encodePostings(page.Links)}
		if err := r.service.cfg.Files.PutPart(ctx, before.file(Journal), part); err != nil {
			return err
		}
	}
	inRow := cursor
	if before.InputOf != "" {
		inRow = nil
		if parts[reports], err = json.Marshal(report{cursor, page.Upload}); err != nil {
			return err
		}
	}
	for name, data := range parts {
		// An empty part replaces what an earlier attempt has left.
		if len(data) == 0 && !r.repeats {
			continue
		}
		if err := r.service.cfg.Files.PutPart(ctx, before.file(name), Part{Number: before.Pages, Data: data}); err != nil {
			return err
		}
	}
	err = r.update(ctx, func(j *job) {
		if j.Pages == before.Pages {
			j.Cursor = inRow
			j.addPage(&page, parts)
		}
	})
	if err != nil {
		return err
	}
	r.cursor = cursor
	r.repeats = false
	r.planned = false
	if r.Cancelled() && !r.reverting {
		return ErrCancelled
	}
	return nil
}

func (j *job) addPage(page *Page, parts map[FileName][]byte) {
	j.Pages++
	if len(page.Links) > 0 {
		j.Listed++
	}
	j.Unfinished = false
	j.Waiting = ""
	j.Done += page.Counts.Done
	j.Failed += page.Counts.Failed
	j.Left += page.Counts.Left
	j.Changed = max(j.Changed+page.Counts.Changed, 0)
	if page.Counts.Total != 0 {
		j.Total = page.Counts.Total
	}
	if j.Total != 0 {
		j.Total = max(j.Total, j.Done)
	}
	if page.Warnings != nil {
		j.Warnings = page.Warnings
	}
	for name, data := range parts {
		j.Sizes[name] += int64(len(data))
	}
}

// Open reads one of the job's files, as far as it is saved.
func (r *Run) Open(ctx context.Context, name FileName) io.Reader {
	return r.service.reader(ctx, r.job.Load(), name)
}

// Create writes one of the job's files anew. The file is there once it is closed.
func (r *Run) Create(ctx context.Context, name FileName) io.WriteCloser {
	w := &partWriter{ctx: ctx, files: r.service.cfg.Files, file: r.job.Load().file(name)}
	w.closed = func() error {
		return r.update(ctx, func(j *job) { j.Sizes[name] = w.size })
	}
	return w
}
