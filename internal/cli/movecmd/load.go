package movecmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/service/move"
)

// loadReport is what --json prints.
type loadReport struct {
	Loaded        int64 `json:"loaded"`
	AlreadyLoaded int64 `json:"alreadyLoaded"`
}

func newLoad(env console.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load FOLDER",
		Short: "Load the clicks from an old node's disk into the new server",
		Long: `Load the clicks that an old node has kept into the new server, which --server names.

FOLDER is that node's data folder, or a copy of the folder "move" in it. The node may be running or stopped.
It is safe to repeat, and to mix with "ringlet move clicks": each click counts once.`,
		Example: "  ringlet move load /var/lib/ringlet --server https://new.short.example",
		Args:    flags.Takes("the old node's data folder"),
	}
	remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error {
		files, err := findFiles(s.Args[0])
		if err != nil {
			return err
		}
		report, err := load(ctx, s, files)
		if s.JSON {
			return errors.Join(err, console.PrintJSON(s.Stdout, report))
		}
		if err == nil || report != (loadReport{}) {
			s.Tell("Loaded %s; the server had %s already.", console.Count(report.Loaded, "click"), console.Commas(report.AlreadyLoaded))
		}
		return err
	})
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	return remote.OwnJSON(cmd)
}

func findFiles(dir string) ([]move.File, error) {
	if _, err := os.Stat(move.Folder(dir)); err == nil {
		return move.Files(move.Folder(dir)) // it has none if the node had no visitor
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	files, err := move.Files(dir)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no clicks of a move; name the old node's --data-dir", dir)
	}
	return files, err
}

// load goes on after a file that is refused or damaged, since a folder may have those of several moves.
func load(ctx context.Context, s remote.Session, files []move.File) (report loadReport, err error) {
	progress := console.NewProgress(s.Env)
	defer progress.Clear()
	api := s.API.With(client.WithRetries(progress.WaitNotice()))
	var refusal error
	var refused, damaged int
	for i, file := range files {
		var t move.Transfer
		err := t.Send(ctx, file, move.TargetFunc(func(ctx context.Context, batches wire.ClickBatches) (*wire.ClicksLoaded, error) {
			progress.Update("File %d of %d: %s loaded", i+1, len(files), console.Count(report.Loaded+t.Clicks-t.Earlier, "click"))
			return api.LoadClicks(ctx, batches)
		}))
		report.Loaded += t.Clicks - t.Earlier
		report.AlreadyLoaded += t.Earlier
		if t.Damaged > 0 {
			damaged += t.Damaged
			progress.Note("%s has %s.", file.Path, console.Count(t.Damaged, "damaged line"))
		}
		if remote.Status(err) == http.StatusConflict {
			refusal = err
			refused++
		} else if err != nil {
			return report, err
		}
	}
	if refused > 0 {
		return report, fmt.Errorf("%s refused %d of %s: %w", s.Server, refused, console.Count(len(files), "file"), refusal)
	}
	if damaged > 0 {
		return report, fmt.Errorf("the clicks of %s are lost; all others are loaded", console.Count(damaged, "damaged line"))
	}
	return report, nil
}
