// Package backupcmd has the command that downloads a backup.
package backupcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/service/backup"
)

// Backup returns the command "ringlet backup".
func Backup(env console.Env) *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "backup",
		Short: "Write everything that a running server holds to one file",
		Long: `Write everything that a running server holds to one file, which "ringlet restore" loads
into an empty store of either kind. It needs an operator's key.

The file is checked as it arrives, and gets its name only when it is whole.
It has the server's secrets, so only you can read it.`,
		Example: `  ringlet backup --out ringlet.backup
  ringlet backup --out /mnt/backups/            # named by its time
  ringlet backup --out - | gpg -e -r ops > ringlet.backup.gpg`,
		Args: flags.Takes(),
		PreRunE: func(*cobra.Command, []string) error {
			if path == "" {
				return flags.Usagef("give --out FILE, or --out - for standard output")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&path, "out", "", "`FILE` to write, a folder to write it in, or - for standard output")
	return remote.OwnJSON(remote.Command(env, cmd, func(ctx context.Context, s remote.Session) error { return run(ctx, s, path) }))
}

// report is the command's JSON.
type report struct {
	File    string    `json:"file"`
	Bytes   int64     `json:"bytes"`
	TakenAt time.Time `json:"takenAt"`
	// Version is the server's.
	Version  string `json:"version"`
	Links    int64  `json:"links"`
	Versions int64  `json:"earlierVersions"`
	Events   int64  `json:"auditEvents"`
}

func run(ctx context.Context, s remote.Session, path string) error {
	out, err := openOutput(s.Env, path)
	if err != nil {
		return err
	}
	defer out.close()
	r, err := download(ctx, s, out)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if err != nil {
		return out.explain(err)
	}
	written, err := out.commit(r.Header.Taken)
	if err != nil {
		return err
	}

	read := r.Progress()
	if !s.JSON {
		s.Tell("Wrote %s (%s): %s, %s and %s, as of %s UTC.", describe(written), console.FormatSize(read.Bytes),
			console.Count(read.Links, "link"), console.Count(read.Versions, "earlier version"), console.Count(read.Events, "audit event"),
			console.FormatTime(r.Header.Taken, time.DateTime))
		return nil
	}
	results := s.Stdout
	if written == standardOutput {
		results = s.Stderr
	}
	return console.PrintJSON(results, report{
		File: written, Bytes: read.Bytes, TakenAt: r.Header.Taken, Version: r.Header.Version,
		Links: read.Links, Versions: read.Versions, Events: read.Events,
	})
}

// download copies a backup to out while it checks it, and returns the reader at its end.
func download(ctx context.Context, s remote.Session, out io.Writer) (*backup.Reader, error) {
	progress := console.NewProgress(s.Env)
	defer progress.Clear()
	body, err := s.API.With(client.WithRetries(progress.WaitNotice())).Backup(ctx)
	if err != nil {
		return nil, explainRefusal(ctx, s, err)
	}
	defer body.Close()
	r, err := backup.NewReader(io.TeeReader(body, out))
	if err == nil {
		err = r.Verify(ctx, func(read backup.Progress) {
			progress.Update("%s backed up, %s", console.Count(read.Links, "link"), console.FormatSize(read.Bytes))
		})
	}
	for _, fault := range []error{backup.ErrNotBackup, backup.ErrCut, backup.ErrDamaged, backup.ErrNewer} {
		if errors.Is(err, fault) {
			return nil, fmt.Errorf("the download %w", err)
		}
	}
	return r, err
}

// explainRefusal recognises an earlier release, which takes the route for a visit to the link "backup".
func explainRefusal(ctx context.Context, s remote.Session, err error) error {
	failure, ok := errors.AsType[*client.Error](err)
	if !ok {
		return err
	}
	visited := failure.Status == http.StatusNotFound || failure.Status == http.StatusGone || failure.Status/100 == 2 || failure.Status/100 == 3
	if !visited {
		return err
	}
	if _, other := s.API.ListDomains(ctx); other != nil {
		return other
	}
	return fmt.Errorf("%s runs an earlier Ringlet, which cannot send a backup; upgrade it, or stop it and copy its data", s.Server)
}
