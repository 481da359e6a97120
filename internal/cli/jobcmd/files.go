package jobcmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/exportfile"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

func newResult(env console.Env) *cobra.Command {
	var (
		out      string
		problems bool
	)
	cmd := &cobra.Command{
		Use:        "result ID",
		SuggestFor: []string{"download"},
		Short:      "Download an upload's file with its links, or a job's problems",
		Long: `Download the file of an ended upload, with its links. For any other job, the result lists the links that failed or were left.

It is CSV, unless a workbook was uploaded and --out names an .xlsx file.`,
		Example: `  ringlet job result ID --out links.xlsx
  ringlet job result ID --problems`,
	}
	f := cmd.Flags()
	f.StringVarP(&out, "out", "o", "", "write to this `FILE` once all has arrived")
	f.BoolVar(&problems, "problems", false, "list the rows or links that failed or were left, also of an upload")
	// RINGLET_OUT may name an export of links, which this would replace.
	flags.TypedOnly(f, "out", "problems")
	consent := remote.ConsentFlag(f, "replace the --out file without asking")
	wantsWorkbook := func() bool { return strings.EqualFold(filepath.Ext(out), ".xlsx") }

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if problems && wantsWorkbook() {
			return flags.Usagef("the problems are no workbook; give a name that ends in .csv")
		}
		return exportfile.RefuseJSON(f)
	}
	return jobCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		// The file may be the only record of who was sent which link.
		if old, err := os.Stat(out); err == nil && old.Mode().IsRegular() && old.Size() > 0 && !consent.Given {
			s.Tell("%s exists.", out)
			if err := consent.Ask(ctx, s, "Replace it?"); err != nil {
				return err
			}
		}
		return exportfile.Download(s, out, func(api *client.Client) (*client.Download, error) {
			if problems {
				return api.JobProblems(ctx, id)
			}
			file, err := api.JobResult(ctx, id, !wantsWorkbook())
			if err == nil && wantsWorkbook() && file.MediaType != client.MediaTypeWorkbook {
				_ = file.Close() // nothing has been read
				return nil, errors.New("this job's result is no workbook; give a name that ends in .csv")
			}
			return file, err
		})
	})
}

func newRemoveFiles(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "remove-files ID",
		SuggestFor: []string{"remove", "delete", "rm"},
		Short:      "Remove an upload's file and result from the server",
		Long:       "Remove a job's file, result and problems from the server now, rather than after seven days. Its links stay.",
		Example:    "  ringlet job remove-files ID",
	}
	return jobCommand(env, cmd, func(ctx context.Context, s remote.Session, id string) error {
		if err := s.API.RemoveJobFiles(ctx, id); err != nil {
			return err
		}
		s.Tell("Removed the job's files. Its links stay.")
		return nil
	})
}
