package transfer

import (
	"fmt"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/transfer/option"
	"ringlet/internal/transfer/table"
)

// campaign is what a file knows of the links that its tags have already.
type campaign struct {
	// inherited are the campaign's settings that the options leave open, and so apply.
	inherited wire.CampaignSettings
	// endedCampaign is the campaign's expiry, if that is past.
	endedCampaign wire.Time
	// existing is what a row does with a link that it names. It is empty until [File.Decide], and no link is changed then.
	existing wire.Existing
	// matches has, by their index, the rows whose links a preview has found.
	matches map[int]match
}

// A match ties a row without a short URL to a link.
type match struct {
	// domain and code are empty if the row is to have no link. problem then says why, unless the row waits for a decision.
	domain, code string
	problem      error
	formerKeys   []string
}

// IsCampaign reports whether the rows are recipients, who may have links already: the file has no codes, or only short URLs.
func (f *File) IsCampaign() bool { return f.layout.format == formatRecipients || f.HasShortURLs() }

// HasShortURLs reports whether the rows name their links as the output of an import does.
func (f *File) HasShortURLs() bool {
	return f.layout.hasOnlyShortURLs() && f.layout.at[customURLs] == absent
}

// HasRefs reports whether a column is the ref.
func (f *File) HasRefs() bool { return f.layout.at[ref] != absent }

// Join gives the new links those settings of their campaign that the options leave open, and returns them.
func (f *File) Join(settings wire.CampaignSettings) wire.CampaignSettings {
	o := &f.opts
	if o.Domain == "" {
		f.inherited.Domain = settings.Domain
	}
	if o.Style == "" {
		f.inherited.Style = settings.Style
		o.Style = settings.Style
	}
	// In a file with a column of limits, an empty cell means none.
	if !o.MaxClicks.Given && f.layout.at[maxClicks] == absent && settings.MaxClicks != 0 {
		f.inherited.MaxClicks = settings.MaxClicks
		o.MaxClicks = wire.Some(settings.MaxClicks)
	}
	if o.TTL != nil || o.ExpiresAt.Given {
		return f.inherited
	}
	if at, err := settings.ExpiresAt.Value.Parse(); err == nil && at.Before(o.Now) {
		f.endedCampaign = settings.ExpiresAt.Value
		return f.inherited
	}
	f.inherited.ExpiresAt = settings.ExpiresAt
	o.ExpiresAt = settings.ExpiresAt
	return f.inherited
}

// warnOfNoRefs is for the check of a campaign that could not tell later who has clicked.
func (f *File) warnOfNoRefs(job *Job) {
	lacks := f.layout.recipients && !f.HasRefs() && !strings.EqualFold(f.opts.RefColumn, NoColumn)
	if lacks && job.DryRun && !f.table.Empty() {
		job.Warning(max(f.table.HeaderLine, 1), option.Errorf("no column is the ref, your own ID for each recipient, so the results "+
			"will not say who clicked, and a changed row will get a second link; name one with %s", option.RefColumn))
	}
}

// match points a row of a campaign at the link that it has already, or for a preview asks the server to look for one.
func (p *planner) match(e *entry, a address) {
	f, l := p.file, e.links[0]
	forPreview := p.formerCopies != nil
	existing := f.existing
	var formerKeys []string
	if forPreview {
		existing = wire.ExistingUpdate
		formerKeys = p.formerKeys(l, e.Row)
	}
	m, matched := f.matches[e.index]
	// The campaign's limit is for new links. One that is there may have lost its own since.
	if f.inherited.MaxClicks != 0 && l.Code != "" {
		l.MaxClicks = wire.Optional[int64]{}
	}
	switch {
	case l.firstLine != 0 && !l.sameRef && f.layout.returned():
		e.links = nil
		e.problem = fmt.Errorf("%.60s: the link is also on line %d, with another ref; empty this cell to give the row a link of its own",
			f.layout.name(shortURL), l.firstLine)
		return
	case l.Code != "":
		// Of several rows with one link only the first may change it, and the others must agree with that.
		if existing == "" || p.domains.find(a.host) == nil || l.firstLine != 0 && !l.sameURL {
			return
		}
		if l.firstLine != 0 {
			existing = wire.ExistingKeep
		}
	case forPreview:
		l.FormerKeys = formerKeys
		l.FormerRef = f.formerRef(e.Row, l.Ref)
	case !matched:
		return
	case m.code == "":
		e.links, e.problem = nil, m.problem
		return
	default:
		l.Domain, l.Code, l.FormerKeys = m.domain, m.code, m.formerKeys
	}
	l.Campaign, l.Existing = f.opts.Tags, existing
}

// A variant is a way in which an earlier import may have seen a row.
type variant struct {
	// defaultDomain is for a time before the campaign had its domain, and noRefs for one before the file had its ref column.
	defaultDomain, noRefs bool
}

type formerContent struct {
	variant
	content hash
}

// formerKeys returns the keys that a row has in each variant.
func (p *planner) formerKeys(l *planned, row table.Row) (keys []string) {
	inherits := p.file.inherited.Domain != "" && l.Domain == p.file.inherited.Domain
	for _, v := range []variant{{defaultDomain: true}, {noRefs: true}, {defaultDomain: true, noRefs: true}} {
		if v.defaultDomain && !inherits || v.noRefs && !p.file.HasRefs() {
			continue
		}
		former := formerContent{v, p.content(l, row, v)}
		p.formerCopies[former]++
		keys = append(keys, rowKey(former.content, p.formerCopies[former]))
	}
	return keys
}
