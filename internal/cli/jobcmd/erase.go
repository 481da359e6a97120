package jobcmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
)

// Erase returns the command "ringlet erase".
func Erase(env console.Env) *cobra.Command {
	var erasure wire.Erasure
	cmd := &cobra.Command{
		Use:        "erase --ref ID | --tag TAG --containing TEXT",
		SuggestFor: []string{"forget", "purge", "gdpr"},
		Short:      "Erase a person's links, beyond restore or undo",
		Long: `Erase links, and what their history and the files of jobs hold of them. It needs an admin key.

The command counts the links first, and asks. Nothing brings them back.`,
		Example: `  ringlet erase --ref customer-812 --dry-run
  ringlet erase --ref customer-812
  ringlet erase --tag spring --containing ana%40example.com`,
		Args: flags.Takes(),
	}
	f := cmd.Flags()
	f.Var(flags.Text(&erasure.Ref), "ref", "erase the links that have this `ID` as their ref, or have had it")
	f.Var(flags.Text(&erasure.Tag), "tag", "with --containing: look among the links with this `TAG`")
	f.Var(flags.Text(&erasure.Containing), "containing", "erase the tag's links that have this `TEXT` in a destination, or have had it")
	// RINGLET_REF and RINGLET_TAG are there for new links.
	flags.TypedOnly(f, "ref", "tag", "containing")
	f.BoolVar(&erasure.DryRun, "dry-run", false, "count the links, and erase nothing")
	consent := remote.ConsentFlag(f, "erase without counting and asking")
	var watcher jobwatch.Watcher
	watcher.AddFlag(f, "")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		byRef := strings.TrimSpace(erasure.Ref) != "" && !f.Changed("tag") && !f.Changed("containing")
		byText := strings.TrimSpace(erasure.Tag) != "" && strings.TrimSpace(erasure.Containing) != "" && !f.Changed("ref")
		if !byRef && !byText {
			return flags.Usagef("give either --ref, or both --tag and --containing")
		}
		return nil
	}
	return remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		if !erasure.DryRun && !consent.Given {
			if err := tellCount(ctx, s, erasure); err != nil {
				return err
			}
			if err := consent.Ask(ctx, s, "Erase for good?"); err != nil {
				return err
			}
		}
		job, err := s.API.StartErasure(ctx, erasure)
		if err != nil {
			return err
		}
		return watcher.Follow(ctx, s, job)
	})
}

// tellCount says how many links an erasure would take.
func tellCount(ctx context.Context, s remote.Session, erasure wire.Erasure) error {
	erasure.DryRun = true
	count, err := s.API.StartErasure(ctx, erasure)
	if err != nil {
		return err
	}
	count, err = jobwatch.Wait(ctx, s, count.ID)
	if err == nil {
		err = jobwatch.Failure(count)
	}
	if err != nil {
		return fmt.Errorf("nothing was erased, since the count did not finish: %w", err)
	}
	what := fmt.Sprintf("the ref %q", erasure.Ref)
	if erasure.Ref == "" {
		what = fmt.Sprintf("the tag %q and %q in a destination", erasure.Tag, erasure.Containing)
	}
	s.Tell("Found %s with %s.", console.Count(count.Changed, "link"), what)
	s.Tell("Erasing also removes the history of such links, and uploaded files that name them. It cannot be undone.")
	return nil
}
