package api

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
	"ringlet/internal/service/jobs"
	"ringlet/internal/transfer/cell"
)

const (
	csvType      = "text/csv; charset=utf-8"
	workbookType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

type resultInput struct {
	JobPath
	Format string `query:"format" enum:"csv" doc:"Gives a workbook's rows as CSV."`
	Accept string `header:"Accept" doc:"text/csv does the same."`
}

func (a *API) registerJobFiles() {
	see := a.operations("Jobs", access.Read|access.Write)
	write := a.operations("Jobs", access.Write)
	result := see("getJobResult", "GET /api/v1/jobs/{id}/result", "Download a job's result", 404, 409, 410, 422)
	problems := see("getJobProblems", "GET /api/v1/jobs/{id}/problems", "Download a job's problems", 404, 410)
	result = withDownload(result, "An upload's file with its links. For other jobs, their problems.", "text/csv", workbookType)
	handleRaw(a, result, a.jobResult)
	handleRaw(a, withDownload(problems, "The rows or links that failed or were left.", "text/csv"), a.jobProblems)
	handleEmpty(a, write("removeJobFiles", "DELETE /api/v1/jobs/{id}/result", "Remove a job's file and result", 404, 409), a.removeJobFiles)
}

func (a *API) jobResult(ctx context.Context, caller *access.Principal, in *resultInput) (*downloadOutput, error) {
	result, err := a.cfg.Jobs.Result(ctx, caller, in.ID, in.Format == "csv" || strings.HasPrefix(in.Accept, "text/csv"))
	if err != nil {
		return nil, err
	}
	if result.Open == nil {
		return downloadProblems(ctx, result)
	}
	contentType, ending := csvType, "-links.csv"
	if result.Name == jobs.Workbook {
		contentType, ending = workbookType, "-links.xlsx"
	}
	return download(ctx, contentType, result.Job.Tag+ending, func(ctx context.Context, w io.Writer) error {
		_, err := io.Copy(w, result.Open(ctx))
		return err
	})
}

func (a *API) jobProblems(ctx context.Context, caller *access.Principal, in *JobPath) (*downloadOutput, error) {
	result, err := a.cfg.Jobs.Problems(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	return downloadProblems(ctx, result)
}

func downloadProblems(ctx context.Context, result *jobs.Result) (*downloadOutput, error) {
	name := cmp.Or(result.Job.Tag, string(result.Job.Kind)) + "-problems.csv"
	return download(ctx, csvType, name, func(ctx context.Context, w io.Writer) error {
		rows := csv.NewWriter(w)
		if err := rows.Write([]string{"line", "shortUrl", "ref", "outcome", "detail"}); err != nil {
			return err
		}
		for problem, err := range result.Problems(ctx) {
			if err != nil {
				return err
			}
			if err := rows.Write(problemRow(&problem)); err != nil {
				return err
			}
		}
		rows.Flush()
		return rows.Error()
	})
}

func problemRow(p *wire.JobProblem) []string {
	line, outcome := "", "failed"
	if p.Line > 0 {
		line = strconv.Itoa(p.Line)
	}
	if p.Left {
		outcome = "left"
	}
	return []string{line, p.ShortURL, cell.GuardData(p.Ref), outcome, cell.Guard(p.Detail)}
}

func (a *API) removeJobFiles(ctx context.Context, caller *access.Principal, in *JobPath) error {
	return a.cfg.Jobs.RemoveFiles(ctx, caller, in.ID)
}
