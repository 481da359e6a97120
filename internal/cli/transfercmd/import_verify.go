package transfercmd

import (
	"context"
	"errors"
	"fmt"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
	"ringlet/internal/transfer"
)

// VerifySummary is what import --verify --json prints.
type VerifySummary struct {
	Format string `json:"format"`
	// Complete is false if the check stopped before the end of the file.
	Complete bool `json:"complete"`
	transfer.Verified
	Mismatches []Mismatch         `json:"mismatches"`
	Warnings   []wire.LineMessage `json:"warnings"`
}

// Mismatch is an old short URL that does not lead where the source says, or a row that cannot be read.
type Mismatch struct {
	wire.LineMessage
	ShortURL string `json:"shortUrl,omitzero"`
}

// verifyReport tells the user how a check goes.
type verifyReport struct {
	*importReport
	checked VerifySummary
}

// verify checks a file's old short URLs, and fails if any does not lead where the file says.
func verify(ctx context.Context, base *importReport, s remote.Session, file *transfer.File, domains []*wire.Domain) error {
	if err := chooseWorkspace(ctx, s, file); err != nil {
		return withFlags(err)
	}
	r := &verifyReport{base, VerifySummary{Format: file.Format(), Mismatches: []Mismatch{}, Warnings: []wire.LineMessage{}}}
	r.progress.Note("Reading %s.", file.Describe())
	verified, err := file.Verify(ctx, transfer.Verifier{
		Domains: domains, Visit: s.API.Verify, Now: s.Now, Mismatch: r.mismatch, Warning: r.noter("warning: ", &r.checked.Warnings),
		Progress: func(v transfer.Verified) {
			r.progress.Update("%s of %s: %s", console.Commas(v.Rows), console.Count(file.Rows(), "row"), verdict(v))
		},
	})
	return r.conclude(verified, withFlags(err))
}

func (r *verifyReport) mismatch(line int, shortURL string, cause error) {
	m := Mismatch{wire.LineMessage{Line: line, Detail: withFlags(cause).Error()}, shortURL}
	if shortURL == "" {
		r.progress.Note("line %d: %s", line, m.Detail)
	} else {
		r.progress.Note("line %d: %.300s: %s", line, shortURL, m.Detail)
	}
	if len(r.checked.Mismatches) < maxListedNotes {
		r.checked.Mismatches = append(r.checked.Mismatches, m)
	}
}

func verdict(v transfer.Verified) string {
	return fmt.Sprintf("%s as the source says, %s not", console.Commas(v.Matched), console.Commas(v.Mismatched))
}

// conclude prints the summary, and returns the command's error.
func (r *verifyReport) conclude(v transfer.Verified, stopped error) (err error) {
	r.progress.Clear()
	r.checked.Verified = v
	r.checked.Complete = stopped == nil
	total := console.Count(v.Matched+v.Mismatched, "short URL")
	switch {
	case r.JSON:
		err = console.PrintJSON(r.Stdout, r.checked)
	case v.Rows > 0:
		_, err = fmt.Fprintf(r.Stdout, "Checked %s: %s.\n", total, verdict(v))
	}
	switch {
	case errors.Is(stopped, context.Canceled):
		return errors.New("the check is not complete: interrupted")
	case stopped != nil:
		return fmt.Errorf("the check is not complete: %w", stopped)
	case v.Mismatched > 0:
		return fmt.Errorf("the check has failed for %s of %s; the first is on line %d",
			console.Commas(v.Mismatched), total, r.checked.Mismatches[0].Line)
	case v.Matched == 0:
		return errors.New("the source has no short URL to check")
	}
	return err
}
