package servecmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/home"
	"ringlet/internal/service/backup"
	"ringlet/internal/store/cassandra"
	"ringlet/internal/store/embedded"
	"ringlet/node"
)

type restoreOptions struct {
	env       console.Env
	dataDir   string
	cassandra node.Cassandra
	region    string
	dryRun    bool
	asJSON    bool
}

// Restore returns the command "ringlet restore".
func Restore(env console.Env) *cobra.Command {
	o := &restoreOptions{env: env}
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Load a backup into an empty store",
		Long: `Load a file of "ringlet backup" into an empty data folder, or into a keyspace that "ringlet migrate" has made.
No server may run on that store. With - it reads standard input.

No server starts on the store until the restore has finished. After an interruption, run the same command again.`,
		Example: `  ringlet restore ringlet.backup --data-dir /var/lib/ringlet
  ringlet restore ringlet.backup --cassandra cassandra.internal --region us
  ringlet restore ringlet.backup --dry-run`,
		Args: flags.Takes("the backup's file"),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	f := cmd.Flags()
	dataDir, _ := home.For(env).Data()
	f.StringVar(&o.dataDir, "data-dir", dataDir, "`FOLDER` of the embedded store to fill, if there is no --cassandra")
	_ = cmd.MarkFlagDirname("data-dir") // fails only for a missing flag
	addCassandraFlags(f, &o.cassandra)
	flags.Together(f, "data-dir", "cassandra")
	f.StringVar(&o.region, "region", "", "`NAME` of the Cassandra datacenter to write through; every region gets the data")
	f.BoolVar(&o.dryRun, "dry-run", false, "only verify the file, and say what it holds")
	f.BoolVar(&o.asJSON, "json", false, "print JSON")
	return cmd
}

// restoreReport is what the command prints.
type restoreReport struct {
	TakenAt  time.Time `json:"takenAt"`
	Version  string    `json:"version"`
	Links    int64     `json:"links"`
	Versions int64     `json:"earlierVersions"`
	Events   int64     `json:"auditEvents"`
	DryRun   bool      `json:"dryRun"`
	Resumed  bool      `json:"resumed"`
}

func (o *restoreOptions) run(ctx context.Context, path string) error {
	if err := o.check(); err != nil {
		return err
	}
	file, err := openBackup(ctx, o.env, path)
	if err != nil {
		return err
	}
	defer file.close()

	report := restoreReport{DryRun: o.dryRun}
	var read *backup.Reader
	// A file is verified first, so that a damaged one leaves the store untouched. A stream can be read only once.
	if o.dryRun || !file.isStream() {
		read, err = file.pass("Verifying", func(r *backup.Reader, show func(backup.Progress)) error { return r.Verify(ctx, show) })
	}
	if err == nil && !o.dryRun {
		read, err = file.pass("Restoring", func(r *backup.Reader, show func(backup.Progress)) (err error) {
			report.Resumed, err = o.restore(ctx, r, show)
			return err
		})
	}
	if errors.Is(err, context.Canceled) && !o.dryRun {
		return errors.New("interrupted: run the same command again, and it goes on")
	}
	if err != nil {
		return err
	}
	held := read.Progress()
	report.TakenAt = read.Header.Taken
	report.Version = read.Header.Version
	report.Links = held.Links
	report.Versions = held.Versions
	report.Events = held.Events
	return o.print(report)
}

func (o *restoreOptions) check() error {
	switch {
	case o.dryRun:
		return nil
	case o.onCassandra() && o.region == "":
		return flags.Usagef("--cassandra needs --region, the name of one of the keyspace's datacenters")
	case !o.onCassandra() && o.dataDir == "":
		return flags.Usagef("name the store to fill, with --data-dir or --cassandra")
	}
	return nil
}

func (o *restoreOptions) onCassandra() bool { return len(o.cassandra.Hosts) > 0 }

func (o *restoreOptions) restore(ctx context.Context, r *backup.Reader, show func(backup.Progress)) (resumed bool, err error) {
	target, err := o.openStore(ctx, r.Header.Identity)
	if err != nil {
		return false, err
	}
	pages, err := backup.Restore(ctx, r, target, show)
	return pages > 0, errors.Join(err, target.Close())
}

type restoreTarget interface {
	backup.Target
	io.Closer
}

func (o *restoreOptions) openStore(ctx context.Context, from backup.Identity) (restoreTarget, error) {
	if o.onCassandra() {
		return cassandra.OpenRestore(ctx, cassandra.Config{
			Access: o.cassandra, Region: o.region, StatsRetention: from.StatsRetention, AuditRetention: from.AuditRetention,
		})
	}
	return embedded.OpenRestore(embedded.Config{
		Dir: o.dataDir, StatsRetention: from.StatsRetention, AuditRetention: from.AuditRetention, Now: o.env.Now,
	})
}

func (o *restoreOptions) print(r restoreReport) error {
	if o.asJSON {
		return console.PrintJSON(o.env.Stdout, r)
	}
	taken := console.FormatTime(r.TakenAt, time.DateTime) + " UTC"
	held := fmt.Sprintf("%s, %s and %s",
		console.Count(r.Links, "link"), console.Count(r.Versions, "earlier version"), console.Count(r.Events, "audit event"))
	if r.DryRun {
		_, err := fmt.Fprintf(o.env.Stdout, "The backup is whole. It was taken at %s, and holds %s.\n", taken, held)
		return err
	}
	store := "the data folder " + o.dataDir
	if o.onCassandra() {
		store = "the keyspace " + o.cassandra.Keyspace
	}
	if r.Resumed {
		o.env.Tell("Went on from where the last restore stopped.")
	}
	if _, err := fmt.Fprintf(o.env.Stdout, "Restored %s into %s, as they were at %s.\n", held, console.Printable(store), taken); err != nil {
		return err
	}
	o.env.Tell("Start the server on it with the old one's --base-url and other flags. The old keys work.")
	return nil
}
