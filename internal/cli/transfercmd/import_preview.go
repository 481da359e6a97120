package transfercmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/remote"
	"ringlet/internal/transfer"
)

// prepare compares a file with the links that it may have already, and gets the user's leave for all that would be replaced.
func (m *importing) prepare(ctx context.Context, r *importReport, file *transfer.File, job transfer.Job) error {
	if m.opts.Update {
		return nil
	}
	joined, err := m.join(ctx, r, file)
	if err != nil {
		return err
	}
	var earlier []string
	if !m.dryRun && !m.overwrite && m.out != standardStream {
		earlier = earlierLinks(ctx, m.out)
	}
	if !joined && !file.HasShortURLs() && len(earlier) == 0 {
		return nil
	}
	job.Progress = func(s transfer.Summary) {
		r.progress.Update("Looking for the links that the rows have already: %s", console.Count(s.Rows, "row"))
	}
	preview, err := file.Preview(ctx, job)
	r.progress.Clear()
	if err != nil {
		return err
	}
	r.summary.Repeated = preview.Repeated
	m.show(r.Session, preview)
	if m.dryRun {
		r.undecided = preview.Repeated > 0 && m.existing == ""
	} else if err := m.ask(ctx, r.Session, preview, earlier); err != nil {
		return transfer.Refuse(err)
	}
	file.Decide(preview, m.existing)
	return nil
}

// join gives the file the settings of its campaign, and reports whether that has links.
func (m *importing) join(ctx context.Context, r *importReport, file *transfer.File) (bool, error) {
	if len(m.opts.Tags) == 0 || !file.IsCampaign() {
		return false, nil
	}
	settings, err := r.API.CampaignSettings(ctx, m.opts.Tags...)
	if remote.Status(err) == http.StatusNotFound {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	inherited := file.Join(*settings)
	var used []string
	for _, setting := range [][2]string{
		{"--domain", inherited.Domain}, {"--style", inherited.Style}, {"--expires-at", string(inherited.ExpiresAt.Value)},
	} {
		if setting[1] != "" {
			used = append(used, setting[0], setting[1])
		}
	}
	if inherited.ExpiresAt.Null {
		used = append(used, "--ttl never")
	}
	if inherited.MaxClicks != 0 {
		used = append(used, fmt.Sprint("--max-clicks ", inherited.MaxClicks))
	}
	if len(used) > 0 {
		r.Tell("New links are made as the campaign's others were: %s", strings.Join(used, " "))
	}
	return true, nil
}

// show prints the first of the changes that the file would make.
func (m *importing) show(s remote.Session, p *transfer.Preview) {
	if p.Replaced > 0 && m.existing != wire.ExistingKeep {
		s.Tell("The file has another destination or ref for %s:", console.Count(p.Replaced, "short link"))
		showChanges(s, p.ReplacedSamples, p.Replaced)
	}
	if p.Repeated > 0 {
		s.Tell("The campaign has a link already for the ref of %s:", console.Count(p.Repeated, "changed row"))
		showChanges(s, p.RepeatedSamples, p.Repeated)
	}
}

func showChanges(s remote.Session, samples []wire.RowChange, total int) {
	for _, c := range samples {
		s.Tell("  line %d: %s", c.Line, c.ShortURL)
		if c.From != c.To {
			s.Tell("    from %s", c.From)
			s.Tell("    to   %s", c.To)
		}
		if c.FromRef != c.ToRef {
			s.Tell("    ref  %q becomes %q", c.FromRef, c.ToRef)
		} else if c.From == c.To {
			s.Tell("    ref  %q, with the same destination", c.ToRef)
		}
	}
	if more := total - len(samples); more > 0 && len(samples) > 0 {
		s.Tell("  and %s more", console.Commas(more))
	}
}

// ask puts the questions that the flags leave open. earlier are the short URLs in the file that --out would replace.
func (m *importing) ask(ctx context.Context, s remote.Session, p *transfer.Preview, earlier []string) (err error) {
	if p.Repeated > 0 && m.existing == "" {
		if m.existing, err = askExisting(ctx, s); err != nil {
			return err
		}
	}
	if p.Replaced > 0 && (m.existing == "" || m.existing == wire.ExistingNew) && !m.consent.Given {
		question := "Update " + console.Count(p.Replaced, "link") + "?"
		if err := confirm(ctx, s, question, "add --yes to update those links, or --existing keep to leave them as they are"); err != nil {
			return err
		}
	}
	lost := len(slices.DeleteFunc(earlier, func(shortURL string) bool { return p.Keeps(shortURL, m.existing) }))
	if lost == 0 {
		return nil
	}
	s.Tell("%s has %s that this import would not write again.", m.out, console.Count(lost, "short link"))
	return confirm(ctx, s, "Replace that file?", "give --out another name, or add --overwrite to replace that file")
}

// confirm returns advice as an error, unless the person at the terminal says yes.
func confirm(ctx context.Context, s remote.Session, question, advice string) error {
	if !s.CanAsk() || new(remote.Consent).Ask(ctx, s, question) != nil {
		return errors.New(advice)
	}
	return nil
}

func existingChoices() []wire.Existing {
	return []wire.Existing{wire.ExistingUpdate, wire.ExistingKeep, wire.ExistingNew}
}

func askExisting(ctx context.Context, s remote.Session) (wire.Existing, error) {
	if s.CanAsk() {
		answer, err := s.Ask(ctx, "Update those links, keep them as they are, or make new ones? [update/keep/new]")
		if err != nil {
			return "", err
		}
		for _, choice := range existingChoices() {
			if answer != "" && strings.HasPrefix(string(choice), answer) {
				return choice, nil
			}
		}
	}
	return "", errors.New("add --existing update to change those links, --existing keep to leave them as they are, " +
		"or --existing new to give the rows second links")
}
