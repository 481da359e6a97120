package linkcmd

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
	"ringlet/internal/transfer/cell"
)

// tellProblems names every link of an edit that has failed or was left, and adds the former to the report.
func tellProblems(ctx context.Context, s remote.Session, job *wire.Job, report *TagReport) {
	if job.Failed+job.Left == 0 {
		return
	}
	api := s.API.With(client.WithRetries(nil))
	domains, err := api.ListDomains(ctx)
	if err == nil {
		err = eachProblem(ctx, api, job.ID, func(p wire.JobProblem) {
			s.Tell("%s", jobwatch.ProblemLine(p))
			if !p.Left && len(report.Failures) < maxFailures {
				report.Failures = append(report.Failures, editFailure(p, domains.Domains))
			}
		})
	}
	if err != nil {
		s.Tell("The list of problems is incomplete: %v. For all of it, run: %s", err, jobwatch.CommandLine(s, "result", job.ID))
	}
}

// eachProblem reads all of a job's problems, of which the job itself has only the first.
func eachProblem(ctx context.Context, api *client.Client, id string, visit func(wire.JobProblem)) error {
	file, err := api.JobProblems(ctx, id)
	if err != nil {
		return err
	}
	defer file.Close()
	rows := csv.NewReader(file)
	header, err := rows.Read()
	if err != nil {
		return err
	}
	link, outcome, detail := slices.Index(header, "shortUrl"), slices.Index(header, "outcome"), slices.Index(header, "detail")
	if min(link, outcome, detail) < 0 {
		return errors.New("it has other columns than expected")
	}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		visit(wire.JobProblem{ShortURL: row[link], Left: row[outcome] == "left", Detail: cell.Unguard(row[detail])})
	}
}

// editFailure has one status for all, since a job itself repeats what fails for a passing reason.
func editFailure(p wire.JobProblem, domains []*wire.Domain) wire.EditFailure {
	failure := wire.EditFailure{ShortURL: p.ShortURL, Status: http.StatusUnprocessableEntity, Detail: p.Detail}
	for _, d := range domains {
		if code, ok := strings.CutPrefix(p.ShortURL, strings.TrimSuffix(d.URL, "/")+"/"); ok {
			failure.Domain = d.Name
			failure.Code, _ = url.PathUnescape(code) // the server has escaped it
		}
	}
	return failure
}
