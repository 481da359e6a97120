package jobs

import (
	"context"
	"slices"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Batch is one request of an import. It has a part of the job's journal to itself.
type Batch struct {
	service *Service
	job     *job
	part    int
	noted   []link.Posting
}

// BeginBatch fails if the import has been cancelled or undone. Otherwise an undo waits for [Batch.End].
func (s *Service) BeginBatch(ctx context.Context, caller *access.Principal, id string) (*Batch, error) {
	j, err := s.findImport(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	j, err = s.updateImport(ctx, j, func(j *job) error {
		j.Listed++
		j.Import.Sending++
		return j.reopen(s.cfg.Now())
	})
	if err != nil {
		return nil, err
	}
	return &Batch{service: s, job: j, part: j.Listed - 1}, nil
}

// Job returns the import's ID.
func (b *Batch) Job() link.ID { return b.job.id }

// Note adds links to the journal.
func (b *Batch) Note(ctx context.Context, links []link.Posting) error {
	return b.replace(ctx, slices.Concat(b.noted, links))
}

// Drop takes links off the journal again. If that fails, it only costs an undo some reads.
func (b *Batch) Drop(ctx context.Context, unchanged []link.Key) {
	_ = b.replace(ctx, slices.DeleteFunc(slices.Clone(b.noted), func(p link.Posting) bool { return slices.Contains(unchanged, p.Key) }))
}

func (b *Batch) replace(ctx context.Context, links []link.Posting) error {
	if len(links) == len(b.noted) {
		return nil
	}
	b.noted = links
	return b.service.cfg.Files.PutPart(ctx, b.job.file(Journal), Part{Number: b.part, Data: encodePostings(links)})
}

// End counts the batch's rows, and the links that it has changed. If it is uncertain, there may be more of those.
func (b *Batch) End(ctx context.Context, rows, changed int, uncertain bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopAfter)
	defer cancel()
	_, _ = b.service.updateImport(ctx, b.job, func(j *job) error { // else an undo waits until the import is silent
		j.Import.Sending--
		j.Unfinished = j.Unfinished || uncertain
		j.Changed += changed
		if j.running() {
			j.Done += rows
		}
		return nil
	})
}
