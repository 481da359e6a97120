package linkcmd

import (
	"bufio"
	"cmp"
	"fmt"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/remote"
)

const (
	maxSamples = 5
	// maxFailures bounds the report. Standard error gets every one.
	maxFailures = 1000
)

// TagReport sums up an edit or a move by tag. It is what --json prints.
type TagReport struct {
	Tag    string `json:"tag"`
	DryRun bool   `json:"dryRun"`
	// Complete says that every link was reached, though some may have failed.
	Complete  bool                     `json:"complete"`
	Examined  int                      `json:"examined"`
	Changed   int                      `json:"changed"`
	Unchanged int                      `json:"unchanged"`
	Failed    int                      `json:"failed"`
	Failures  []wire.EditFailure       `json:"failures"`
	Samples   []wire.EditSample        `json:"samples"`
	ExpiresAt wire.Optional[wire.Time] `json:"expiresAt,omitzero"`
	// MovedTo is the workspace that the links go to, or empty for an edit.
	MovedTo string `json:"movedTo,omitzero"`
	// Change is an edit in words.
	Change string `json:"change,omitzero"`
	// Job and State are those of the job that makes an edit. Left counts the unchanged links that had been edited since its start.
	Job   string        `json:"job,omitzero"`
	State wire.JobState `json:"state,omitzero"`
	Left  int           `json:"left,omitzero"`
	// OtherDestinations counts, in a dry run of a new destination, the links that keep a rule or a side that leads elsewhere.
	OtherDestinations int `json:"otherDestinations,omitzero"`

	// missed says that a region did not answer for some page.
	missed bool
}

func newTagReport(tag string, dryRun bool) *TagReport {
	return &TagReport{Tag: tag, DryRun: dryRun, Failures: []wire.EditFailure{}, Samples: []wire.EditSample{}}
}

func (r *TagReport) isMove() bool { return r.MovedTo != "" }

func (r *TagReport) add(page wire.TagEdited) {
	r.missed = r.missed || page.Incomplete
	r.Examined += page.Examined
	r.OtherDestinations += page.OtherDestinations
	r.Changed += page.Changed
	r.Unchanged += page.Unchanged
	r.Failed += len(page.Failed)
	r.Failures = append(r.Failures, page.Failed[:min(len(page.Failed), maxFailures-len(r.Failures))]...)
	r.Samples = append(r.Samples, page.Samples[:min(len(page.Samples), maxSamples-len(r.Samples))]...)
}

func (r *TagReport) setJob(job *wire.Job) {
	r.Job, r.State = job.ID, job.State
	r.Examined, r.Changed, r.Failed, r.Left = job.Done, job.Changed, job.Failed, job.Left
	r.Unchanged = max(job.Done-job.Changed-job.Failed, 0)
	r.Complete = job.State == wire.JobDone || job.State == wire.JobFailed && job.Failed > 0 && job.Done == job.Total
}

func (r *TagReport) failure() error {
	return fmt.Errorf("%s cannot take this change", console.Count(r.Failed, "link"))
}

func (r *TagReport) counts() string {
	changed, unchanged, failed := console.Commas(r.Changed), console.Commas(r.Unchanged), console.Commas(r.Failed)
	switch {
	case r.isMove() && r.DryRun:
		return fmt.Sprintf("%s would move to %s, %s would fail", changed, r.MovedTo, failed)
	case r.isMove():
		return fmt.Sprintf("%s moved to %s, %s failed", changed, r.MovedTo, failed)
	case r.DryRun:
		return fmt.Sprintf("%s would change, %s would stay, %s would fail", changed, unchanged, failed)
	}
	return fmt.Sprintf("%s changed, %s unchanged, %s failed", changed, unchanged, failed)
}

func (r *TagReport) print(s remote.Session) error {
	if s.JSON {
		return console.PrintJSON(s.Stdout, r)
	}
	out := bufio.NewWriter(s.Stdout)
	if r.DryRun {
		if r.Change != "" {
			fmt.Fprintf(out, "This would %s.\n", console.Printable(r.Change))
		}
		for _, sample := range r.Samples {
			short := console.Printable(sample.ShortURL)
			if sample.From == sample.To {
				fmt.Fprintf(out, "%s  %s\n", short, console.Printable(sample.To))
			} else {
				fmt.Fprintf(out, "%s\n  from  %s\n  to    %s\n", short, console.Printable(sample.From), console.Printable(sample.To))
			}
		}
		if more := r.Changed - len(r.Samples); more > 0 {
			fmt.Fprintf(out, "and %s more\n", console.Commas(more))
		}
		fmt.Fprint(out, "Dry run of ")
	}
	fmt.Fprintf(out, "%s with the tag %q: %s.\n", console.Count(r.Examined, "link"), r.Tag, r.counts())
	if r.ExpiresAt.Given {
		fmt.Fprintf(out, "Expiry: %s\n", cmp.Or(r.ExpiresAt.Value, flags.Never))
	}
	return out.Flush()
}
