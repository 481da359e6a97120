// Package jobwatch follows a job that runs on the server, and tells how it has ended.
package jobwatch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/pflag"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
)

// Watcher follows the job of one command.
type Watcher struct {
	// NoWait is set by --no-wait.
	NoWait bool
}

// AddFlag adds --no-wait.
func (w *Watcher) AddFlag(f *pflag.FlagSet, prefix string) {
	f.BoolVar(&w.NoWait, "no-wait", false, prefix+"print the job's ID, and do not wait for its end")
}

// Follow waits for a job's end and prints its outcome. It returns an error unless the job is done.
func (w *Watcher) Follow(ctx context.Context, s remote.Session, job *wire.Job) error {
	if w.NoWait {
		return Leave(s, job)
	}
	job, err := Wait(ctx, s, job.ID)
	if err != nil {
		return err
	}
	if err := Print(s, job); err != nil {
		return err
	}
	return Failure(job)
}

// Leave prints a job that the command does not wait for. It must be the session's latest answer.
func Leave(s remote.Session, job *wire.Job) error {
	for _, warning := range job.Warnings {
		s.Tell("Warning: %s", warning)
	}
	s.Tell("The job runs on the server. To follow it, run: %s", CommandLine(s, "wait", job.ID))
	if s.JSON {
		return s.PrintResponse()
	}
	_, err := fmt.Fprintln(s.Stdout, console.Printable(job.ID))
	return err
}

// Wait shows a job's progress, warnings and what holds it up, until it has ended. It waits out short outages.
// Its error says how to go on, since the job does.
func Wait(ctx context.Context, s remote.Session, id string) (*wire.Job, error) {
	bar := console.NewProgress(s.Env)
	defer bar.Clear()
	told := map[string]bool{}
	var last *wire.Job
	job, err := s.API.With(client.WithRetries(bar.WaitNotice())).WaitJob(ctx, id, func(job *wire.Job) {
		for _, warning := range job.Warnings {
			if !told[warning] {
				told[warning] = true
				bar.Note("Warning: %s", warning)
			}
		}
		if job.Waiting != "" && (last == nil || job.Waiting != last.Waiting) {
			bar.Note("The job is waiting, and goes on by itself: %s", job.Waiting)
		}
		if job.State == wire.JobRunning {
			bar.Update("%s: %s", Progress(job), Counts(job))
		}
		last = job
	})
	switch {
	case err == nil:
		return job, nil
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case last == nil && remote.Status(err) == http.StatusNotFound:
		return nil, err
	}
	return last, fmt.Errorf(`%w; the job goes on: follow it with "%s", or stop it with "%s"`,
		err, CommandLine(s, "wait", id), CommandLine(s, "cancel", id))
}

// Print prints the outcome of an ended job, which must be the session's latest answer, and tells of its first problems.
func Print(s remote.Session, job *wire.Job) error {
	TellProblems(s, job)
	if s.JSON {
		return s.PrintResponse()
	}
	_, err := fmt.Fprintln(s.Stdout, console.Printable(Outcome(job)))
	TellUndo(s, job)
	return err
}

// TellProblems lists the problems that came with a job, and says how to get the others.
func TellProblems(s remote.Session, job *wire.Job) {
	for _, problem := range job.Problems {
		s.Tell("%s", ProblemLine(problem))
	}
	if more := job.Failed + job.Left - len(job.Problems); more > 0 && len(job.Problems) > 0 {
		s.Tell("and %s more; for all of them, run: %s --problems", console.Commas(more), CommandLine(s, "result", job.ID))
	}
}

// TellUndo says how to undo a job, if it has changed anything and can be undone.
func TellUndo(s remote.Session, job *wire.Job) {
	if job.CanUndo && job.Changed > 0 {
		s.Tell("To undo it, run: %s", CommandLine(s, "undo", job.ID))
	}
}

// Failure returns nil for a job that is done, and otherwise why it is not.
func Failure(job *wire.Job) error {
	switch {
	case job.State == wire.JobDone:
		return nil
	case job.State == wire.JobCancelled:
		return errors.New("the job was cancelled")
	case job.Error != "":
		return fmt.Errorf("the job has failed: %s", job.Error)
	}
	return errors.New("the job has failed")
}

// CommandLine writes a job command that can be pasted, for a job in the session's workspace.
func CommandLine(s remote.Session, verb, id string) string {
	words := []string{"ringlet", "job", verb, console.ShellWord(id)}
	if s.Workspace != "" {
		words = append(words, "--workspace", console.ShellWord(s.Workspace))
	}
	return strings.Join(words, " ")
}
