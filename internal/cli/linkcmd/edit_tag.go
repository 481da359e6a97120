package linkcmd

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
)

// tagEdit is the form of link edit that changes every link with a tag.
type tagEdit struct {
	tag     string
	prefix  wire.Prefix
	change  wire.TagEdit
	consent *remote.Consent
	watcher jobwatch.Watcher
}

func (e *tagEdit) addFlags(f *pflag.FlagSet) {
	f.Var(flags.Parsed(&e.tag, "", parseTag), "tag", "change every link with this `TAG`, instead of one link")
	// RINGLET_TAG is there to tag new links.
	flags.TypedOnly(f, "tag")
	f.Var(flags.Text(&e.prefix.From), "replace-prefix", "with --tag: in destinations that start with this `PREFIX`, replace it by --with")
	f.Var(flags.Text(&e.prefix.To), "with", "the new `PREFIX` for --replace-prefix")
	flags.Exclusive(f, "url", "replace-prefix")
	dryRunFlag(f, &e.change.DryRun)
	e.consent = remote.ConsentFlag(f, "with --tag and --url: do not ask, even if the links have different destinations")
	e.watcher.AddFlag(f, "with --tag: ")
}

// check takes over the changes that a tag can have, and refuses the flags that only one link can.
func (e *tagEdit) check(f *pflag.FlagSet, oneLinkOnly []string, change wire.LinkEdit, now time.Time) error {
	const possible = "--url, --replace-prefix, --ttl, --expires-at, --disable or --enable"
	if flag := flags.FirstChanged(f, oneLinkOnly...); flag != "" {
		return flags.Usagef("%s works only on one link; with --tag, give %s", flag, possible)
	}
	if f.Changed("replace-prefix") || f.Changed("with") {
		if e.prefix.From == "" || e.prefix.To == "" {
			return flags.Usagef("give both prefixes, as in --replace-prefix https://old.example/ --with https://new.example/")
		}
		e.change.ReplacePrefix = &e.prefix
	}
	e.change.LongURL = change.LongURL
	e.change.Disabled = change.Disabled
	e.change.ExpiresAt = change.ExpiresAt
	// As a ttl, a request that is repeated would be another change.
	if ttl, err := flags.ParseDuration(valueOf(change.TTL)); err == nil {
		e.change.ExpiresAt = wire.At(now.Add(ttl + time.Second - 1).Truncate(time.Second))
	}
	if e.change == (wire.TagEdit{DryRun: e.change.DryRun}) {
		return flags.Usagef("nothing to change; with --tag, give %s", possible)
	}
	return nil
}

func (e *tagEdit) tagChange() wire.TagChange {
	c := e.change
	return wire.TagChange{LongURL: c.LongURL, ReplacePrefix: c.ReplacePrefix, Disabled: c.Disabled, ExpiresAt: c.ExpiresAt}
}

// run edits the tag's links, or shows what that would do.
func (e *tagEdit) run(ctx context.Context, s remote.Session) error {
	err := e.checkDestinations(ctx, s)
	if err != nil {
		return err
	}
	report := newTagReport(e.tag, e.change.DryRun)
	report.ExpiresAt = e.change.ExpiresAt
	report.Change = jobwatch.Change(e.tagChange())
	if e.change.DryRun {
		err = e.pages(ctx, s, report, nil).run(ctx, s)
	} else {
		err = e.runAsJob(ctx, s, report)
	}
	if report.Complete && e.change.LongURL != nil {
		e.tellOtherDestinations(ctx, s, report)
	}
	if report.Complete && e.prefix.From != "" && report.Changed+report.Failed+report.Left == 0 && !s.JSON {
		s.Tell("No destination still starts with %q. It must match exactly, from the scheme on.", e.prefix.From)
	}
	return err
}

// checkDestinations asks before links that have different destinations get the same one. A dry run only warns.
func (e *tagEdit) checkDestinations(ctx context.Context, s remote.Session) error {
	if e.change.LongURL == nil || e.consent.Given && !e.change.DryRun {
		return nil
	}
	differ, err := warnOfLostTokens(ctx, s, e.tag)
	if err != nil || !differ || e.change.DryRun {
		return err
	}
	return e.consent.Ask(ctx, s, "Give them all the same destination?")
}

// pages returns the edit as one that this command drives. done is the answer to the first page, if that has been sent.
func (e *tagEdit) pages(ctx context.Context, s remote.Session, report *TagReport, done *wire.TagEdited) tagPages {
	return tagPages{report: report, send: func(cursor string) (page *wire.TagEdited, _ error) {
		if done != nil {
			page, done = done, nil
			return page, nil
		}
		change := e.change
		change.Cursor = cursor
		if change.DryRun {
			change.Limit = client.MaxPageSize
		}
		return s.API.EditTag(ctx, e.tag, change)
	}}
}
