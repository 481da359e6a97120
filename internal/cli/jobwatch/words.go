package jobwatch

import (
	"cmp"
	"fmt"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
)

// Outcome sums up an ended job in a sentence.
func Outcome(job *wire.Job) string {
	verdict := "Failed"
	switch {
	case job.State == wire.JobCancelled:
		verdict = "Cancelled"
	case job.State == wire.JobDone && job.DryRun:
		verdict = "Dry run"
	case job.State == wire.JobDone:
		verdict = "Done"
	}
	if job.Tag != "" {
		return fmt.Sprintf("%s: %s, in the tag %q.", verdict, Counts(job), job.Tag)
	}
	return fmt.Sprintf("%s: %s.", verdict, Counts(job))
}

// Progress says how far a job is, as in "500 of 2,000 links (25%)".
func Progress(job *wire.Job) string {
	noun := "link"
	if job.Kind == wire.JobUpload || job.Kind == wire.JobImport {
		noun = "row"
	}
	if job.Total == 0 || job.Done > job.Total || job.State == wire.JobDone {
		return console.Count(job.Done, noun)
	}
	return fmt.Sprintf("%s of %s (%d%%)", console.Commas(job.Done), console.Count(job.Total, noun), 100*job.Done/job.Total)
}

// Counts says what a job has done to links, as in "12 links deleted, 1 failed".
func Counts(job *wire.Job) string {
	verbs := map[wire.JobKind]string{
		wire.JobUpload: "made or updated", wire.JobImport: "made or updated", wire.JobDelete: "deleted", wire.JobUndo: "put back",
		wire.JobErase: "erased", wire.JobReindex: "indexed",
	}
	verb := cmp.Or(verbs[job.Kind], "changed")
	if job.DryRun {
		verb = "would be " + verb
	}
	text := console.Count(job.Changed, "link") + " " + verb
	if job.Left > 0 {
		text += fmt.Sprintf(", %s left as changed since", console.Commas(job.Left))
	}
	if job.Failed > 0 {
		text += fmt.Sprintf(", %s failed", console.Commas(job.Failed))
	}
	return text
}

// ProblemLine names a problem's row or link, and says what is wrong.
func ProblemLine(p wire.JobProblem) string {
	switch {
	case p.Line > 0:
		return fmt.Sprintf("line %d: %s", p.Line, p.Detail)
	case p.ShortURL != "":
		return p.ShortURL + ": " + p.Detail
	}
	return p.Detail
}

// Change puts an edit by tag into words, as in "disable the links".
func Change(c wire.TagChange) string {
	var parts []string
	if c.LongURL != nil {
		parts = append(parts, "send every visitor to "+*c.LongURL)
	}
	if p := c.ReplacePrefix; p != nil {
		parts = append(parts, fmt.Sprintf("replace %s with %s at the start of each destination", p.From, p.To))
	}
	switch {
	case c.Disabled == nil:
	case *c.Disabled:
		parts = append(parts, "disable the links")
	default:
		parts = append(parts, "enable the links")
	}
	if c.ExpiresAt.Given {
		parts = append(parts, fmt.Sprintf("set the expiry to %s", cmp.Or(c.ExpiresAt.Value, flags.Never)))
	}
	return strings.Join(parts, ", and ")
}
