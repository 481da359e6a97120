// Package transfercmd has the commands import and export.
package transfercmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
	"ringlet/internal/link"
	"ringlet/internal/transfer"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// standardStream, as a file's name, is standard input or output.
const standardStream = "-"

type importing struct {
	path, out string
	opts      transfer.Options
	dryRun    bool
	verify    bool
	existing  wire.Existing
	overwrite bool
	consent   *remote.Consent
	live      liveSource
}

// Import returns the command "ringlet import".
func Import(env console.Env) *cobra.Command {
	m := new(importing)
	cmd := &cobra.Command{
		Use:   "import FILE | --from PRODUCT URL",
		Short: "Import links from another shortener, an export or a recipient file",
		Long: `Import links from CSV, JSON, JSON Lines or .xlsx. A FILE of - is standard input.
With --from, read a running Shlink, YOURLS, Kutt or Bitly through its API instead.

The header shows the format: Bitly, Shlink, YOURLS, Dub, Kutt, Polr or "ringlet export". Codes,
dates, tags, rules, limits and click totals are kept; a link that had a password comes in disabled.
In a file without codes, each row gets a new link.
Add the links' domains first, with "ringlet domain add", or name another with --domain.

A bad row is reported and the others are kept. Running the same command again makes only
the links that are missing. No link is changed without a question, except to give it a missing ref.

--update brings the links of an earlier import up to date: destinations, settings and totals. It leaves
those that were edited or deleted here, and those that the source has deleted. "ringlet job undo" undoes an import.
--verify checks that each old short URL leads here to where the source says, and counts no click.

A row with a short link from --out keeps it, and updates its destination and ref. For a changed row
whose ref has a link under the same --tag, --existing says whether to update that, keep it or make a new one.
New links get the domain, style, expiry and limit of the tag's other links, unless flags say otherwise.

Of an export that holds several workspaces, --workspace picks the one whose rows are imported.`,
		Example: `  ringlet import bitly.csv --dry-run
  ringlet import --from shlink https://s.example.org --source-key-file shlink.key
  ringlet import yourls.csv --domain go.example.org --tz Europe/Berlin
  ringlet import shlink.json --update
  ringlet import shlink.json --verify
  ringlet import recipients.xlsx --tag spring --ref-column 'Message ID' --out links.xlsx
  ringlet import links.xlsx --tag spring --dry-run`,
		Args:    m.live.args,
		PreRunE: func(_ *cobra.Command, args []string) error { return m.check(args[0]) },
	}
	f := cmd.Flags()
	o := &m.opts
	f.BoolVar(&m.dryRun, "dry-run", false, "check every row, and store nothing")
	m.live.addFlags(cmd)
	m.addCutoverFlags(f)
	f.StringVar(&m.out, "out", "", "write the rows with a shortUrl column to this .csv or .xlsx `FILE`, or - for standard output")
	f.BoolVar(&m.overwrite, "overwrite", false, "let --out replace a file that has other short links")
	flags.Choice(cmd, &m.existing, "existing", "`ACTION` for a changed row whose ref has a link", existingChoices()...)
	m.consent = remote.ConsentFlag(f, "update the links of rows that have a short link without asking")
	f.Var(flags.List(&o.Tags), "tag", "add a `TAG` to every link; repeat the flag or use commas for more")
	f.Var(flags.Text(&o.Domain), "domain", "`DOMAIN` for links whose own domain this server does not have")
	flags.Choice(cmd, &o.Style, "style", "`STYLE` of generated codes, 9 or 7 characters long", flags.CodeStyles()...)
	flags.Expiry(cmd, &o.TTL, &o.ExpiresAt)
	f.Var(flags.Parsed(&o.MaxClicks, "", transfer.ParseMaxClicks), "max-clicks",
		"let `N` people through each link whose row has no limit, or none")
	f.Var(flags.Text(&o.URLColumn), "url-column", "name or number of the `COLUMN` with the destinations")
	f.Var(flags.Text(&o.RefColumn), "ref-column", "`COLUMN` with your own ID for each link, or none")
	f.Var(flags.Text(&o.CodeColumn), "code-column", "`COLUMN` with the codes to keep, or none for new links")
	f.StringArrayVar(&o.Ignore, "ignore", nil, "`COLUMN` to leave out of the links; repeat the flag for more")
	f.StringArrayVar(&o.Use, "use", nil, "`COLUMN` to use although it seems to be about the recipient, such as Title or Tags")
	flags.TypedOnly(f, "overwrite", "existing", "max-clicks", "ignore", "use")
	f.Var(flags.Text(&o.Sheet), "sheet", "`NAME` of the workbook's sheet or the database's table, if not the likeliest")
	f.Var(flags.Parsed(&o.Zone, "UTC", flags.ParseZone), "tz", "time `ZONE` of times that have none, such as Europe/Berlin")
	flags.Choice(cmd, &o.DateOrder, "date-order", "`ORDER` of day, month and year in 01/02/2024", cell.Orders()...)
	flags.Choice(cmd, &o.Decimal, "decimal", "`MARK` before a fraction, so that the other groups thousands", cell.Point, cell.Comma)
	f.Var(flags.Parsed(&o.Encoding, "", table.ParseEncoding), "encoding", "`NAME` of the encoding, if not UTF-8, UTF-16 or Windows-1252")

	remote.WorkspaceCommand(env, cmd, func(ctx context.Context, s remote.Session) error {
		s.TellVariables("Using", "tag", "domain", "ttl", "expires-at")
		return m.run(ctx, s, cmd.InOrStdin())
	})
	cmd.ValidArgsFunction = nil // so the shell completes file names
	return remote.OwnJSON(cmd)
}

func (m *importing) check(path string) (err error) {
	m.path = path
	if err := cmp.Or(m.checkCutover(), m.live.check(path)); err != nil {
		return err
	}
	if m.opts.Tags, err = link.CleanTags(m.opts.Tags); err != nil {
		return flags.Usagef("bad value for --tag: %w", err)
	}
	switch ext := strings.ToLower(filepath.Ext(m.out)); ext {
	case ".xls", ".ods", ".json", ".jsonl":
		return flags.Usagef("--out writes CSV or a workbook; give a name that ends in .csv or .xlsx, not %s", ext)
	}
	return nil
}

func (m *importing) run(ctx context.Context, s remote.Session, in io.Reader) (err error) {
	name := "standard input"
	if m.path != standardStream && m.live.product == "" {
		file, err := os.Open(m.path)
		if err != nil {
			return err
		}
		defer file.Close()
		name = m.path
		in = file
	}
	if isFile(in, m.out) {
		return flags.Usagef("--out names the file that is being imported; give another name")
	}
	report := newImportReport(s, m)
	waiting := report.progress.WaitNotice()
	undoable := newImportJob(report, waiting)
	job := transfer.Job{
		Send: report.watch(undoable.send), DryRun: m.dryRun,
		Problem: report.noter("", &report.summary.Problems), Warning: report.noter("warning: ", &report.summary.Warnings),
		Linked: report.linked, Leaves: report.noter("", &report.summary.LeftLinks),
	}
	var out *outFile
	switch {
	case m.dryRun || m.out == "":
	case m.out == standardStream:
		job.Out = s.Stdout
	default:
		if out, err = newOutFile(m.out); err != nil {
			return err
		}
		defer out.Close()
		job.Out = out.csv
	}
	s.API = s.API.With(client.WithRetries(waiting))
	list, err := s.API.ListDomains(ctx)
	if err != nil {
		return err
	}
	job.Domains = list.Domains
	usage, err := s.API.Usage(ctx, "", "")
	if err != nil {
		return err
	}

	if m.live.product != "" {
		links, fetchErr := m.fetch(ctx, report, &job)
		if fetchErr != nil {
			return fetchErr
		}
		defer links.Close()
		defer func() { err = errors.Join(err, links.Incomplete()) }()
		name, in = m.live.location.String(), links.File()
	}
	src, err := table.FromReader(ctx, in)
	if err != nil {
		return err
	}
	defer src.Close()
	m.opts.Now = s.Now()
	file, err := transfer.Open(ctx, src, m.opts)
	if err != nil {
		return fmt.Errorf("%s: %w", name, withFlags(err))
	}
	defer file.Close()
	if isWorkbookName(m.out) && !file.IsWorkbook() {
		return flags.Usagef("--out writes a workbook only for a workbook; give a name that ends in .csv")
	}
	if err := m.checkCodes(file); err != nil {
		return err
	}
	if m.verify {
		return verify(ctx, report, s, file, job.Domains)
	}
	if err := chooseWorkspace(ctx, s, file); err != nil {
		return fmt.Errorf("nothing was imported: %w", withFlags(err))
	}
	if err := file.CheckPasswords(ctx); err != nil {
		return fmt.Errorf("nothing was imported: %w", withFlags(err))
	}
	if err := file.KeepShortURLs(ctx, job); err != nil {
		return fmt.Errorf("nothing was imported: %w", withFlags(err))
	}
	job.Progress = report.begin(file)
	unlock, err := m.lockCampaign(ctx, s, file)
	if err != nil {
		return report.end(transfer.Summary{}, transfer.Refuse(errors.New("interrupted")))
	}
	defer unlock()
	undoable.describe(file, m.live.name(), m.opts.Tags)
	var summary transfer.Summary
	if err = m.prepare(ctx, report, file, job); err == nil {
		summary, err = importWithin(ctx, file, job, usage)
	}
	undoable.end(ctx, summary, err)
	if err == nil && out != nil {
		err = out.commit(ctx, file)
	}
	_, report.summary.Skipped = file.Workspace()
	report.summary.IgnoredColumns = file.IgnoredColumns()
	return report.end(summary, withFlags(err))
}

// chooseWorkspace tells a file that names workspaces where its links go, and says so if that is not where they were.
func chooseWorkspace(ctx context.Context, s remote.Session, file *transfer.File) error {
	if !file.NamesWorkspaces() {
		return nil
	}
	target, err := s.ActingWorkspace(ctx)
	if err != nil {
		return err
	}
	if err := file.Into(ctx, target, s.Workspace != ""); err != nil {
		return err
	}
	source, skipped := file.Workspace()
	switch {
	case skipped > 0:
		s.Tell("Only the rows of the workspace %s are imported, which leaves out %s of others.", target, console.Count(skipped, "row"))
	case source != "" && source != target:
		s.Tell("The links are from the workspace %.64q, and go into the workspace %s.", source, target)
	}
	return nil
}

// importWithin imports a file if it fits the quota. A dry run reports on its rows even if it does not.
func importWithin(ctx context.Context, file *transfer.File, job transfer.Job, usage *wire.Usage) (transfer.Summary, error) {
	refused := file.CheckQuota(ctx, &job, usage)
	if refused != nil && (!job.DryRun || !errors.Is(refused, transfer.ErrOverQuota)) {
		return transfer.Summary{}, refused
	}
	summary, err := file.Import(ctx, job)
	return summary, cmp.Or(err, refused)
}

// isFile reports whether in is the regular file at path, under whatever name.
func isFile(in io.Reader, path string) bool {
	file, ok := in.(*os.File)
	if !ok {
		return false
	}
	opened, err := file.Stat()
	named, err2 := os.Stat(path)
	return err == nil && err2 == nil && opened.Mode().IsRegular() && os.SameFile(opened, named)
}
