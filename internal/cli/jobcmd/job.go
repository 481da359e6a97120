// Package jobcmd has the commands below "ringlet job", and "ringlet erase".
package jobcmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
)

// Job returns the command "ringlet job".
func Job(env console.Env) *cobra.Command {
	return flags.Group(&cobra.Command{
		Use:        "job",
		Aliases:    []string{"jobs"},
		SuggestFor: []string{"undo", "cancel"},
		Short:      "Follow, cancel and undo uploads, imports, and edits and deletes by tag",
		Example: `  ringlet job list --tag spring
  ringlet job wait ID
  ringlet job undo ID`,
	},
		newList(env),
		newGet(env),
		newWait(env),
		newCancel(env),
		newUndo(env),
		newResult(env),
		newRemoveFiles(env),
	)
}

// jobCommand makes cmd one that takes a job's ID.
func jobCommand(env console.Env, cmd *cobra.Command, run func(ctx context.Context, s remote.Session, id string) error) *cobra.Command {
	cmd.Args = cobra.MatchAll(flags.Takes("the job's ID"), func(_ *cobra.Command, args []string) error {
		// Nothing, or dots, would name another route of the API.
		if strings.Trim(args[0], ". ") == "" {
			return flags.Usagef(`%q is no job's ID; "ringlet job list" shows them`, args[0])
		}
		return nil
	})
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		return run(ctx, s, strings.TrimSpace(s.Args[0]))
	})
}

func newWait(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "wait ID",
		SuggestFor: []string{"follow", "watch"},
		Short:      "Follow a job until it ends",
		Long:       "Show a job's progress until it ends. The exit code is 1 if it fails or is cancelled. Ctrl-C leaves it running.",
		Example:    "  ringlet job wait ID",
	}
	return jobCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		return new(jobwatch.Watcher).Follow(ctx, s, &wire.Job{ID: id})
	})
}

func newCancel(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "cancel ID",
		SuggestFor: []string{"stop", "kill"},
		Short:      "Stop a job",
		Long: `Stop a running job. An edit puts back the links that it has changed.
Any other job keeps what it has done, until "ringlet job undo".`,
		Example: "  ringlet job cancel ID",
	}
	var watcher jobwatch.Watcher
	watcher.AddFlag(cmd.Flags(), "")
	return jobCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		job, err := s.API.CancelJob(ctx, id)
		if err != nil {
			return err
		}
		if watcher.NoWait {
			return jobwatch.Leave(s, job)
		}
		if job, err = jobwatch.Wait(ctx, s, id); err != nil {
			return err
		}
		if err := jobwatch.Print(s, job); err != nil {
			return err
		}
		switch {
		case job.State == wire.JobDone:
			return errors.New("the job ended before it could be cancelled")
		case job.State == wire.JobFailed:
			return jobwatch.Failure(job)
		case job.Kind == wire.JobEdit && job.Changed > job.Left:
			return errors.New("not every link could be put back")
		}
		return nil
	})
}

func newUndo(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "undo ID",
		SuggestFor: []string{"revert", "restore"},
		Short:      "Put the links of an upload, import, edit or delete back as they were",
		Long: `Put each link of an ended job back to what it was. Links that have been changed since are left, and listed.

Undoing an upload or an import deletes the links that it made, so the command asks first.`,
		Example: "  ringlet job undo ID",
	}
	consent := remote.ConsentFlag(cmd.Flags(), "undo an upload or an import without asking")
	var watcher jobwatch.Watcher
	watcher.AddFlag(cmd.Flags(), "")
	return jobCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		job, err := s.API.GetJob(ctx, id)
		if err != nil {
			return err
		}
		if loss := lossByUndo(job); loss != "" && job.CanUndo && !consent.Given {
			s.Tell("%s Whoever has been sent one gets 410 Gone.", loss)
			if err := consent.Ask(ctx, s, fmt.Sprintf("Undo the %s?", job.Kind)); err != nil {
				return err
			}
		}
		undo, err := s.API.StartUndo(ctx, id)
		if err != nil {
			return err
		}
		return watcher.Follow(ctx, s, undo)
	})
}

// lossByUndo says which links an undo deletes, or is empty if it deletes none.
func lossByUndo(job *wire.Job) string {
	switch job.Kind {
	case wire.JobUpload:
		return fmt.Sprintf("This deletes the links that the upload made for the tag %q.", job.Tag)
	case wire.JobImport:
		return "This puts back the links that the import updated, and deletes those that it made."
	}
	return ""
}
