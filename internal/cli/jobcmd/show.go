package jobcmd

import (
	"context"
	"iter"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
)

func newList(env console.Env) *cobra.Command {
	var query client.JobQuery
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the jobs of the last seven days, newest first",
		Example: `  ringlet job list
  ringlet job list --tag spring --state running --json`,
		Args: flags.Takes(),
	}
	f := cmd.Flags()
	f.Var(flags.Text(&query.Tag), "tag", "only jobs of this `TAG`")
	flags.Choice(cmd, &query.State, "state", "only jobs in this `STATE`", wire.JobRunning, wire.JobDone, wire.JobFailed, wire.JobCancelled)
	// RINGLET_STATE is a link's.
	flags.TypedOnly(f, "state")
	listing := remote.ListFlags(f, "jobs")

	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		query.Paging = listing.Paging()
		s.TellVariables("Filtered by", "tag")
		pages := s.API.JobPages(ctx, query)
		if s.JSON {
			return remote.PrintPages(s, pages, "jobs", listing.All)
		}
		return printTable(s, pages)
	})
}

func printTable(s remote.Session, pages iter.Seq2[*wire.Jobs, error]) error {
	var jobs []*wire.Job
	var next *string
	for page, err := range pages {
		if err != nil {
			return err
		}
		jobs = append(jobs, page.Jobs...)
		next = page.Next
	}
	if len(jobs) == 0 {
		s.Tell("No jobs in the last seven days.")
		return nil
	}
	table := s.NewTable("BY", "STARTED", "PROGRESS", "TAG")
	table.Row("ID", "KIND", "TAG", "STATE", "PROGRESS", "STARTED", "BY")
	for _, job := range jobs {
		table.Row(job.ID, kind(job), job.Tag, state(job), jobwatch.Progress(job),
			console.FormatTime(job.CreatedAt, time.RFC3339), console.FormatActor(job.CreatedBy))
	}
	err := table.Flush()
	if next != nil {
		s.TellMore(*next)
	}
	return err
}

func kind(job *wire.Job) string {
	if job.DryRun {
		return string(job.Kind) + " (dry run)"
	}
	return string(job.Kind)
}

func state(job *wire.Job) string {
	switch {
	case job.State == wire.JobRunning && job.Cancelling:
		return "cancelling"
	case job.State == wire.JobRunning && job.Waiting != "":
		return "waiting"
	case job.UndoneBy != "":
		return string(job.State) + ", then undone"
	}
	return string(job.State)
}

func newGet(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "get ID",
		Aliases:    []string{"show"},
		SuggestFor: []string{"status", "info"},
		Short:      "Show a job, with its first problems",
		Example:    "  ringlet job get ID --json",
	}
	return jobCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		job, err := s.API.GetJob(ctx, id)
		if err != nil {
			return err
		}
		err = s.PrintDetails(details(s, job))
		if !s.JSON {
			jobwatch.TellProblems(s, job)
		}
		return err
	})
}

func details(s remote.Session, job *wire.Job) [][2]string {
	fields := [][2]string{{"ID", job.ID}, {"Kind", kind(job)}, {"Tag", job.Tag}}
	add := func(name, value string) { fields = append(fields, [2]string{name, value}) }
	if job.Edit != nil {
		add("Change", jobwatch.Change(*job.Edit))
	}
	add("Undoes", job.Undoes)
	add("State", state(job))
	add("Waiting", job.Waiting)
	add("Error", job.Error)
	for _, warning := range job.Warnings {
		add("Warning", warning)
	}
	add("Progress", jobwatch.Progress(job))
	add("Outcome", jobwatch.Counts(job))
	add("Started", console.FormatTime(job.CreatedAt, time.RFC3339))
	add("By", console.FormatActor(job.CreatedBy))
	if job.EndedAt != nil {
		add("Ended", console.FormatTime(*job.EndedAt, time.RFC3339))
	}
	add("Kept until", console.FormatTime(job.KeptUntil, time.RFC3339))
	add("Undone by", job.UndoneBy)
	if job.HasResult && job.Upload != nil {
		add("Result", jobwatch.CommandLine(s, "result", job.ID)+" --out "+resultName(job))
	}
	if job.CanUndo {
		add("Undo", jobwatch.CommandLine(s, "undo", job.ID))
	}
	return fields
}

func resultName(job *wire.Job) string {
	if job.Upload.Workbook {
		return "links.xlsx"
	}
	return "links.csv"
}
