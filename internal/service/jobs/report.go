package jobs

import (
	"context"
	"encoding/json"
	"errors"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// report is where a job with an input has come to. It quotes from that input, so it is kept among the files, which no backup has.
type report struct {
	Cursor json.RawMessage `json:"cursor"`
	Upload *wire.Upload    `json:"upload"`
}

// lastReport returns that of the last page saved. It is empty before the first, and for a job without an input.
func (s *Service) lastReport(ctx context.Context, j *job) (last report, err error) {
	if j.InputOf == "" || j.Pages == 0 {
		return last, nil
	}
	part, err := s.cfg.Files.NextPart(ctx, j.file(reports), j.Pages-1)
	if errors.Is(err, link.ErrNotFound) {
		return last, errFilesGone
	}
	if err != nil {
		return last, err
	}
	err = json.Unmarshal(part.Data, &last)
	return last, err
}

// showWithReport is [Service.show], with an upload's report for those who may read its file.
// A job that was restored from a backup has lost its files, and offers none.
func (s *Service) showWithReport(ctx context.Context, caller *access.Principal, j *job) (*wire.Job, error) {
	shown := s.show(caller, j)
	var err error
	if shown.HasFiles {
		var last report
		last, err = s.lastReport(ctx, j)
		shown.Upload = last.Upload
	} else if shown.HasResult {
		err = s.checkProblems(ctx, j)
	}
	if errors.Is(err, link.ErrGone) {
		shown.HasFiles = false
		shown.HasResult = false
		return shown, nil
	}
	return shown, err
}
