package linkcmd

import (
	"context"

	"github.com/spf13/pflag"

	"ringlet/client"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
)

// tagDelete is the form of link delete that deletes every link with a tag.
type tagDelete struct {
	tag     string
	consent *remote.Consent
	watcher jobwatch.Watcher
}

func (d *tagDelete) addFlags(f *pflag.FlagSet) {
	f.Var(flags.Parsed(&d.tag, "", parseTag), "tag", "delete every link with this `TAG`, instead of one link")
	// RINGLET_TAG is there to tag new links.
	flags.TypedOnly(f, "tag")
	d.consent = remote.ConsentFlag(f, "with --tag: delete without asking")
	d.watcher.AddFlag(f, "with --tag: ")
}

func (d *tagDelete) run(ctx context.Context, s remote.Session) error {
	if !d.consent.Given {
		if err := d.ask(ctx, s); err != nil {
			return err
		}
	}
	job, err := s.API.StartTagDelete(ctx, d.tag)
	if err != nil {
		return explainNoTag(ctx, s, d.tag, err)
	}
	return d.watcher.Follow(ctx, s, job)
}

func (d *tagDelete) ask(ctx context.Context, s remote.Session) error {
	page, err := s.API.LinkPage(ctx, client.Query{Tag: d.tag, Limit: 1, Partial: true})
	if err != nil {
		return err
	}
	if len(page.Links) == 0 && page.Next == nil && !page.Incomplete {
		return noSuchTag(d.tag, s.Elsewhere(ctx))
	}
	links := "every link"
	if n := countTagged(ctx, s.API, d.tag); n > 0 {
		links = console.Count(n, "link")
	}
	s.Tell("This deletes %s with the tag %q. Visitors get 410 Gone. It can be undone for seven days.", links, d.tag)
	return d.consent.Ask(ctx, s, "Delete?")
}
