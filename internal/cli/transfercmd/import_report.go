package transfercmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
	"ringlet/internal/transfer"
	"ringlet/internal/transfer/option"
)

// maxListedNotes bounds the problems and warnings in the JSON summary. Standard error has them all.
const maxListedNotes = 1000

// ImportSummary is what import --json prints.
type ImportSummary struct {
	Format string `json:"format"`
	DryRun bool   `json:"dryRun"`
	// Complete is false if the import stopped before the end of the file.
	Complete bool `json:"complete"`
	transfer.Summary
	// Repeated counts the changed rows whose ref has a link in the campaign. Samples has up to 10 of the links that are updated.
	Repeated int              `json:"repeated"`
	Samples  []wire.RowChange `json:"samples,omitzero"`
	// Skipped counts the rows of other workspaces.
	Skipped        int                `json:"skipped,omitzero"`
	Problems       []wire.LineMessage `json:"problems"`
	Warnings       []wire.LineMessage `json:"warnings"`
	IgnoredColumns []string           `json:"ignoredColumns"`
	// LeftLinks are those that --update has left as they are.
	LeftLinks []wire.LineMessage `json:"leftLinks,omitzero"`
	// Job is what undoes the import. It is empty if there is nothing to undo.
	Job string `json:"job,omitzero"`
}

// importReport tells the user how an import goes.
type importReport struct {
	remote.Session
	out      string
	progress *console.Progress
	summary  ImportSummary
	// undecided says that a dry run leaves the repeated rows out.
	undecided bool
	// mayUpdate says that --update would apply to the file, and was not given. taken is set once a row's code has had a link.
	mayUpdate bool
	taken     atomic.Bool
	// expiring counts the new links that got the server's default expiry.
	expiring atomic.Int64
}

func newImportReport(s remote.Session, m *importing) *importReport {
	return &importReport{Session: s, out: m.out, progress: console.NewProgress(s.Env), mayUpdate: !m.opts.Update,
		summary: ImportSummary{DryRun: m.dryRun, Problems: []wire.LineMessage{}, Warnings: []wire.LineMessage{}}}
}

// begin says how the file is read, and returns what shows the progress through it.
func (r *importReport) begin(file *transfer.File) func(transfer.Summary) {
	r.summary.Format = file.Format()
	r.mayUpdate = r.mayUpdate && file.HasCodes() && !file.IsImportOutput()
	r.progress.Note("Reading %s.", file.Describe())
	total := file.Rows()
	return func(s transfer.Summary) {
		if total == 0 {
			r.progress.Update("%s rows: %s", console.Commas(s.Rows), r.counts(s))
		} else {
			r.progress.Update("%s of %s rows (%d%%): %s", console.Commas(s.Rows), console.Commas(total), 100*s.Rows/total, r.counts(s))
		}
	}
}

func (r *importReport) linked(line int, result *wire.BatchResult) {
	r.summary.Samples = transfer.AddSample(r.summary.Samples, line, result)
}

// noter returns a listener that prints each note after a prefix, and adds it to a list.
func (r *importReport) noter(prefix string, list *[]wire.LineMessage) func(int, error) {
	return func(line int, detail error) {
		note := wire.LineMessage{Line: line, Detail: withFlags(detail).Error()}
		r.progress.Note("%sline %d: %s", prefix, line, note.Detail)
		if len(*list) < maxListedNotes {
			*list = append(*list, note)
		}
	}
}

// watch returns a sender that also notes codes that are taken, and counts the new links with an expiry that their row did not ask for.
func (r *importReport) watch(send transfer.Sender) transfer.Sender {
	return func(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
		results, err := send(ctx, rows, dryRun)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			asked := rows[i].TTL != nil || rows[i].ExpiresAt.Given
			if !asked && result.Status == http.StatusCreated && result.Link != nil && result.Link.ExpiresAt != nil {
				r.expiring.Add(1)
			}
			if result.Status == http.StatusOK || result.Status == http.StatusConflict {
				r.taken.Store(true)
			}
		}
		return results, nil
	}
}

// withFlags spells the options that an error names as flags.
func withFlags(err error) error {
	return option.Spell(err, func(name option.Name) string { return "--" + flags.ForField(string(name)) })
}

func (r *importReport) counts(s transfer.Summary) string {
	format, updated := "%s created, %s already there, %s%s failed", "%s updated, "
	if r.summary.DryRun {
		format, updated = "%s would be created, %s already there, %s%s would fail", "%s would be updated, "
	}
	var others string
	if s.Updated > 0 {
		others = fmt.Sprintf(updated, console.Commas(s.Updated))
	}
	if s.Left > 0 {
		others += console.Commas(s.Left) + " left, "
	}
	if r.undecided {
		others += console.Commas(r.summary.Repeated) + " depend on --existing, "
	}
	return fmt.Sprintf(format, console.Commas(s.Created), console.Commas(s.Existing), others, console.Commas(s.Failed))
}

// end prints the summary, and returns the command's error.
func (r *importReport) end(s transfer.Summary, stopped error) error {
	r.progress.Clear()
	if n := r.expiring.Load(); n > 0 {
		r.Tell("The server's --default-ttl puts an end to %s; --ttl never makes links that last.", console.Count(n, "new link"))
	}
	r.summary.Summary = s
	r.summary.Complete = stopped == nil
	w := r.Stdout
	if r.out == standardStream {
		w = r.Stderr
	}
	var err error
	switch {
	case r.JSON:
		err = console.PrintJSON(w, r.summary)
	case stopped != nil && s.Rows == 0:
	case r.summary.DryRun:
		_, err = fmt.Fprintf(w, "Dry run of %s: %s. Nothing was stored.\n", console.Count(s.Rows, "row"), r.counts(s))
	default:
		_, err = fmt.Fprintf(w, "%s: %s.\n", console.Count(s.Rows, "row"), r.counts(s))
	}
	if r.mayUpdate && r.taken.Load() && stopped == nil {
		r.Tell("Links that were there already are unchanged. To bring those of an earlier import up to date, add --update.")
	}
	if r.summary.Job != "" {
		r.Tell("To undo it, run: %s", jobwatch.CommandLine(r.Session, "undo", r.summary.Job))
	}

	if errors.Is(stopped, context.Canceled) {
		stopped = errors.New("interrupted")
	}
	switch {
	case errors.As(stopped, new(*transfer.Refusal)):
		return fmt.Errorf("nothing was imported: %w", stopped)
	case stopped != nil && r.summary.DryRun:
		return fmt.Errorf("the dry run is not complete: %w", stopped)
	case stopped != nil && r.out != "" && r.out != standardStream:
		return fmt.Errorf("the import is not complete, and %s was not written: %w. Running it again makes no duplicates", r.out, stopped)
	case stopped != nil:
		return fmt.Errorf("the import is not complete: %w. Running it again makes no duplicates", stopped)
	case s.Failed > 0:
		first := r.summary.Problems[0]
		return fmt.Errorf("%s to mend before you run the same command again; the first is on line %d: %s",
			console.Count(s.Failed, "problem"), first.Line, first.Detail)
	}
	return err
}
