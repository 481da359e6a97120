package transfercmd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/transfer"
	"ringlet/internal/transfer/scratch"
	"ringlet/internal/transfer/source"
	"ringlet/internal/transfer/table"
)

// liveSource is a running shortener that an import reads in place of a file.
type liveSource struct {
	// product is empty for an import of a file.
	product  source.Product
	location source.Location
	key      string
	save     string
	noTotals bool
	flags    *pflag.FlagSet
}

func (l *liveSource) addFlags(cmd *cobra.Command) {
	l.flags = cmd.Flags()
	flags.Choice(cmd, &l.product, "from", "read a running `PRODUCT`, whose URL takes the place of FILE", source.Products()...)
	flags.Secret(l.flags, &l.key, "source-key", "API `KEY` of the product that --from names")
	l.flags.StringVar(&l.save, "save", "", "also write what --from reads to this `FILE`, which can be imported later")
	l.flags.BoolVar(&l.noTotals, "no-totals", false, "leave out Bitly's click totals, which take an API call for each link")
	flags.TypedOnly(l.flags, "from", "save", "no-totals") // RINGLET_FROM is a time
}

// name is empty for an import of a file.
func (l *liveSource) name() string {
	if l.product == "" {
		return ""
	}
	return l.location.String()
}

// args takes the one argument, which is a file or a URL.
func (l *liveSource) args(cmd *cobra.Command, args []string) error {
	switch {
	case l.product == "":
		return flags.Takes("the file to import, or - for standard input")(cmd, args)
	case len(args) != 1: // another argument may be a key, so it is not quoted
		return flags.Usagef("give one argument: the URL of %s, such as %s", l.product, l.product.ExampleURL())
	}
	return nil
}

func (l *liveSource) check(argument string) (err error) {
	if l.product == "" {
		return l.checkFile(argument)
	}
	if info, err := os.Stat(argument); argument == standardStream || err == nil && info.Mode().IsRegular() {
		return flags.Usagef("--from takes a URL; to import a file, leave it out")
	}
	if l.location, err = source.Locate(l.product, argument); err != nil {
		return flags.Usagef("%w", err)
	}
	if l.key != "" {
		l.location.Key = l.key
	}
	if l.location.Key == "" && l.product != source.YOURLS {
		return flags.Usagef("missing %s's %s; give it with --source-key, --source-key-file or RINGLET_SOURCE_KEY", l.product, l.product.KeyName())
	}
	if l.noTotals && l.product != source.Bitly {
		return flags.Usagef("--no-totals is for Bitly; %s gives its totals with its links", l.product)
	}
	if l.save == standardStream {
		return flags.Usagef("--save takes the name of a file")
	}
	return nil
}

func (l *liveSource) checkFile(path string) error {
	if u, err := url.Parse(path); err == nil && strings.HasPrefix(u.Scheme, "http") && u.Host != "" {
		return flags.Usagef("to read a running shortener, name it with --from: shlink, yourls, kutt or bitly")
	}
	for _, name := range []string{"source-key", "source-key-file", "save", "no-totals"} {
		if flags.Typed(l.flags.Lookup(name)) {
			return flags.Usagef("--%s goes with --from", name)
		}
	}
	return nil
}

// fetch reads all of the source before anything is imported, and makes the job name each link that has a problem.
func (m *importing) fetch(ctx context.Context, r *importReport, job *transfer.Job) (*source.Fetch, error) {
	links, err := m.fetchAndSave(ctx, r, *job)
	r.progress.Clear()
	switch {
	case ctx.Err() != nil && err != nil:
		return nil, errors.New("nothing was imported: interrupted")
	case errors.Is(err, source.ErrKeyRefused) && m.live.key != "":
		return nil, fmt.Errorf("nothing was imported: %w (it came from %s)", err, flags.Origin(m.live.flags.Lookup("source-key")))
	case errors.Is(err, source.ErrKeyRefused):
		return nil, fmt.Errorf("nothing was imported: %w, and is given with --source-key", err)
	case err != nil:
		return nil, fmt.Errorf("nothing was imported: %w", withFlags(err))
	}
	problem := job.Problem
	job.Problem = func(line int, detail error) {
		if name := links.ShortURL(line); name != "" {
			detail = fmt.Errorf("%.200s: %s", name, withFlags(detail).Error())
		}
		problem(line, detail)
	}
	return links, nil
}

func (m *importing) fetchAndSave(ctx context.Context, r *importReport, job transfer.Job) (_ *source.Fetch, err error) {
	var saved *scratch.Replacement
	if m.live.save != "" {
		if saved, err = scratch.Replace(m.live.save); err != nil {
			return nil, err
		}
		defer saved.Close()
	}
	links, err := source.List(ctx, source.Options{
		Location: m.live.location, UserAgent: "ringlet/" + r.Version, Timeout: r.Timeout,
		Progress: r.fetching, Waiting: r.progress.WaitNotice(), Warning: func(err error) { job.Warning(1, err) },
	})
	if err != nil {
		return nil, err
	}
	r.progress.Note("%s lists %s.", m.live.location, console.Count(links.Count(), "link"))
	err = m.complete(ctx, r, job, links)
	if err == nil && saved != nil {
		_, err = links.WriteTo(saved)
	}
	if err == nil && saved != nil {
		err = saved.Commit()
	}
	if err != nil {
		_ = links.Close() // err matters more
		return nil, err
	}
	return links, nil
}

// complete makes the calls that each link takes. Bitly's are rationed, so it first looks for what would stop the import.
func (m *importing) complete(ctx context.Context, r *importReport, job transfer.Job, links *source.Fetch) error {
	if m.live.product != source.Bitly {
		return links.Complete(ctx)
	}
	if m.live.noTotals || m.verify || links.Count() == 0 {
		return nil
	}
	if err := tryFirstRow(ctx, links.File(), m.opts, job); err != nil {
		return err
	}
	r.progress.Note("Each click total takes one of the plan's API calls for the month; --no-totals leaves them out.")
	return links.Complete(ctx)
}

// tryFirstRow fails as an import of the file would at its start, as for a missing domain. It stores nothing.
func tryFirstRow(ctx context.Context, in *os.File, opts transfer.Options, job transfer.Job) error {
	src, err := table.FromReader(ctx, in)
	if err != nil {
		return err
	}
	defer src.Close()
	file, err := transfer.Open(ctx, src, opts)
	if err != nil {
		return err
	}
	defer file.Close()
	ignore := func(int, error) {}
	_, err = file.Import(ctx, transfer.Job{Domains: job.Domains, Send: job.Send, DryRun: true, Limit: 1, Problem: ignore, Warning: ignore})
	return err
}

// fetching shows the progress through a running shortener.
func (r *importReport) fetching(what string, done, total int) {
	if total == 0 {
		r.progress.Update("Fetching %s: %s", what, console.Commas(done))
	} else {
		r.progress.Update("Fetching %s: %s of %s", what, console.Commas(done), console.Commas(total))
	}
}
