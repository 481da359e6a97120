package linkcmd

import (
	"context"
	"time"

	"ringlet/client"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
)

// The destinations of at least leastCompared links are compared, and of more for up to compareFor, since a mend is urgent.
const (
	leastCompared = 10_000
	compareFor    = 2 * time.Second
)

// tellOtherDestinations names what a new destination leaves as it was. A job does not count that, so the newest links are looked at.
func (e *tagEdit) tellOtherDestinations(ctx context.Context, s remote.Session, report *TagReport) {
	links, among := report.OtherDestinations, report.Examined
	if report.Job != "" {
		look := e.change
		look.DryRun, look.Limit = true, client.MaxPageSize
		page, err := s.API.EditTag(ctx, e.tag, look)
		if err != nil {
			return // the edit is done all the same
		}
		links, among = page.OtherDestinations, page.Examined
	}
	if links > 0 {
		s.Tell("Rules or a split still send some visitors elsewhere, in %s of the newest %s. --replace-prefix changes those destinations too.",
			console.Commas(links), console.Count(among, "link"))
	}
}

// warnOfLostTokens tells what one destination would do to a tag whose links have different ones, and reports whether they do.
func warnOfLostTokens(ctx context.Context, s remote.Session, tag string) (differ bool, _ error) {
	api := s.API.With(client.WithRetries(console.NewProgress(s.Env).WaitNotice()))
	deadline := s.Now().Add(compareFor)
	var first string
	compared := 0
	for page, err := range api.Pages(ctx, client.Query{Tag: tag, Limit: client.MaxPageSize, Partial: true}) {
		if err != nil {
			return false, err
		}
		for _, l := range page.Links {
			if first == "" {
				first = l.LongURL
			}
			if l.LongURL != first {
				s.Tell("The links with the tag %q have different destinations, such as", tag)
				s.Tell("  %s", first)
				s.Tell("  %s", l.LongURL)
				s.Tell("One --url for all of them wipes every recipient's token. --replace-prefix changes only the start of each.")
				return true, nil
			}
		}
		compared += len(page.Links)
		if page.Next != nil && compared >= leastCompared && s.Now().After(deadline) {
			s.Tell("The newest %s have one destination. The others were not compared.", console.Count(compared, "link"))
			break
		}
	}
	return false, nil
}
