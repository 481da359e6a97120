package linkcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/spf13/pflag"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
)

// tagPages moves all links with a tag or previews an edit of them, a page at a time.
type tagPages struct {
	report *TagReport
	// send does the page at a cursor. It is safe to repeat.
	send func(cursor string) (*wire.TagEdited, error)
}

func dryRunFlag(f *pflag.FlagSet, target *bool) {
	f.BoolVar(target, "dry-run", false, "with --tag: count and show what would change, and change nothing")
}

// run goes through the tag's pages, and reports how far it got however it ends.
func (j tagPages) run(ctx context.Context, s remote.Session) error {
	report := j.report
	bar := console.NewProgress(s.Env)
	err := j.doPages(ctx, s.API, bar)
	bar.Clear()
	if err == nil && report.Examined == 0 && !report.missed {
		return j.noLinks(s.Elsewhere(ctx))
	}
	report.Complete = err == nil && !report.missed
	if report.Examined > 0 {
		if err := report.print(s); err != nil {
			return err
		}
	}
	again := "the next page may have changed too, and it is safe to run the same command again, which finishes the job"
	if report.DryRun {
		again = "nothing was changed"
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("interrupted after %s; %s", console.Count(report.Examined, "link"), again)
	case err != nil && (report.Examined > 0 || client.Transient(err)):
		return fmt.Errorf("stopped after %s: %w; %s", console.Count(report.Examined, "link"), err, again)
	case err == nil && report.missed:
		return errors.New("a region does not answer, so links made there may have been missed; run the same command again once it is back")
	case err == nil && report.Failed > 0:
		return report.failure()
	}
	return err
}

func (j tagPages) noLinks(elsewhere string) error {
	if j.report.isMove() {
		return fmt.Errorf("the links may have moved already: no link has the tag %q %s", j.report.Tag, cmp.Or(elsewhere, "here"))
	}
	return noSuchTag(j.report.Tag, elsewhere)
}

// linksLeave reports whether a link that is done no longer counts among the tag's.
func (j tagPages) linksLeave() bool { return j.report.isMove() && !j.report.DryRun }

func (j tagPages) doPages(ctx context.Context, api *client.Client, bar *console.Progress) error {
	report := j.report
	var total int64
	for cursor := ""; ; {
		page, err := j.doPage(ctx, cursor, bar)
		report.add(page)
		for _, failure := range page.Failed {
			bar.Note("%s: %s", failure.ShortURL, failure.Detail)
		}
		if err != nil || page.Next == nil {
			return err
		}
		if *page.Next == cursor {
			return errors.New("the server does not advance: it returned the cursor that it was given")
		}
		if cursor == "" {
			total = j.count(ctx, api)
		}
		cursor = *page.Next
		if done := int64(report.Examined); done <= total {
			bar.Update("%s of %s links (%d%%): %s", console.Commas(done), console.Commas(total), 100*done/max(total, 1), report.counts())
		} else {
			bar.Update("%s: %s", console.Count(report.Examined, "link"), report.counts())
		}
	}
}

// count returns how many links the job has in all. That is only for the progress line, so a failure gives zero.
func (j tagPages) count(ctx context.Context, api *client.Client) int64 {
	n := countTagged(ctx, api, j.report.Tag)
	if n > 0 && j.linksLeave() {
		n += int64(j.report.Changed)
	}
	return n
}

// doPage repeats a page while it, or a link on it, fails in a way that may
// pass. Beside an error it returns the last answer, if there was one.
func (j tagPages) doPage(ctx context.Context, cursor string, bar *console.Progress) (wire.TagEdited, error) {
	var page wire.TagEdited
	err := client.Retry(ctx, bar.WaitNotice(), func() error {
		answer, err := j.send(cursor)
		if err != nil {
			return err
		}
		if !j.report.DryRun {
			j.addEarlierTry(answer, page)
		}
		page = *answer
		for _, failure := range page.Failed {
			if failure.Status == http.StatusServiceUnavailable {
				return &wire.Problem{Status: failure.Status, Detail: failure.Detail}
			}
		}
		return nil
	})
	return page, err
}

// addEarlierTry counts the links that an earlier try of a page changed. A later try sees them as unchanged, or after a move not at all.
func (j tagPages) addEarlierTry(page *wire.TagEdited, earlier wire.TagEdited) {
	page.Samples = slices.Concat(earlier.Samples, page.Samples)
	if j.linksLeave() {
		page.Examined += earlier.Changed
		page.Changed += earlier.Changed
		return
	}
	changedEarlier := min(earlier.Changed, page.Unchanged)
	page.Changed += changedEarlier
	page.Unchanged -= changedEarlier
}
