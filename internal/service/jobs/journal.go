package jobs

import (
	"context"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// A job's journal has, for each page, the links that it may have changed. Their history says what they were.

// Plan returns the links of the next page, and notes them in the journal before any is changed.
// A page that is repeated has the links that were chosen the first time.
func (r *Run) Plan(ctx context.Context, choose func() ([]link.Posting, error)) ([]link.Posting, error) {
	j := r.job.Load()
	if r.repeats {
		noted, _, err := r.Journal(ctx, j.id, j.Pages)
		if noted != nil || err != nil {
			r.planned = true
			return noted, err
		}
	}
	if r.Cancelled() {
		return nil, ErrCancelled
	}
	chosen, err := choose()
	if len(chosen) == 0 || err != nil {
		return nil, err
	}
	r.planned = true
	return chosen, r.service.cfg.Files.PutPart(ctx, j.file(Journal), Part{Number: j.Pages, Data: encodePostings(chosen)})
}

// Journal returns the links of a job's first page from a number on, and the number that follows. It returns none at the end.
func (r *Run) Journal(ctx context.Context, job link.ID, from int) (links []link.Posting, next int, err error) {
	part, err := r.service.cfg.Files.NextPart(ctx, File{Job: job, Name: Journal}, from)
	if errors.Is(err, link.ErrNotFound) {
		return nil, from, nil
	}
	if err != nil {
		return nil, from, err
	}
	if len(part.Data) == 0 {
		return r.Journal(ctx, job, part.Number+1)
	}
	links, err = decodePostings(part.Data)
	return links, part.Number + 1, err
}

// Undo is the spec of a job that undoes another.
type Undo struct {
	Job link.ID `json:"job"`
	// Unlisted says that the job may have changed links of its tag that are not in its journal.
	Unlisted bool `json:"unlisted,omitzero"`
}

// StartUndo starts a job of the kind undo.
func (s *Service) StartUndo(ctx context.Context, caller *access.Principal, id string) (*wire.Job, error) {
	j, err := s.findToChange(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if err := j.checkUndo(); err != nil {
		return nil, err
	}
	if j.Import != nil {
		if j, err = s.updateImport(ctx, j, func(j *job) error { j.closeImport(s.cfg.Now()); return nil }); err != nil {
			return nil, err
		}
	}
	// An upload lists its links after it has written them, so one that ended early may have missed the last.
	spec := Undo{Job: j.id, Unlisted: j.Kind == wire.JobUpload && (j.Unfinished || j.Done < j.Total)}
	if _, err := s.cfg.Files.NextPart(ctx, j.file(Journal), 0); errors.Is(err, link.ErrNotFound) && !spec.Unlisted && !j.isSending() {
		return nil, link.Errorf(link.ErrGone,
			"the job's list of links is gone, as it is after a snapshot is restored; restore the links one by one")
	}
	req := Request{Kind: wire.JobUndo, Tag: j.Tag, Lock: j.Tag, Spec: spec, Undoes: j.ID, Total: j.Done - j.Failed}
	if j.Import != nil {
		req.Total = j.Changed
	}
	undo, err := s.Start(ctx, caller, req)
	if err != nil {
		return nil, err
	}
	_, _ = s.update(ctx, j, func(j *job) error { // only for show: an undo is safe to repeat
		j.UndoneBy = undo.ID
		return nil
	})
	return undo, nil
}

func (j *job) checkUndo() error {
	switch {
	case j.Kind != wire.JobUpload && j.Kind != wire.JobImport && j.Kind != wire.JobEdit && j.Kind != wire.JobDelete:
		return link.Errorf(link.ErrConflict, "only an upload, an import, an edit or a delete can be undone, and this job's kind is %s", j.Kind)
	case j.running() && j.Import == nil:
		return link.Errorf(link.ErrConflict, "the job is still running; cancel it, or wait for its end")
	case j.DryRun || j.Changed == 0 && !j.Unfinished && !j.isSending():
		return link.Errorf(link.ErrConflict, "the job has left no link changed, so there is nothing to undo")
	}
	return nil
}

func encodePostings(postings []link.Posting) (b []byte) {
	for _, p := range postings {
		b = protowire.AppendBytes(b, p.Key.Append(p.ID[:]))
	}
	return b
}

func decodePostings(b []byte) (postings []link.Posting, err error) {
	for len(b) > 0 {
		entry, size := protowire.ConsumeBytes(b)
		if size < 0 || len(entry) < len(link.ID{}) {
			return nil, link.Errorf(link.ErrGone, "the job's list of links is damaged")
		}
		p := link.Posting{ID: link.ID(entry)}
		if p.Key, err = link.ParseKey(entry[len(p.ID):]); err != nil {
			return nil, err
		}
		postings = append(postings, p)
		b = b[size:]
	}
	return postings, nil
}
