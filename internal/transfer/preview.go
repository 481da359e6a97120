package transfer

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"

	"ringlet/client/wire"
)

// maxSamples bounds the changes that are shown.
const maxSamples = 10

// sampledClaims is how many claims keep what a sample needs. The others cost memory only for what finds their links.
const sampledClaims = 1000

var (
	errSeveralLinks = errors.New("the row has changed, and its ref has several links in the campaign; " +
		"to say which is its own, correct the file that has the short links, and import that")
	errHiddenLink = errors.New("the row has changed, and its ref has a link in the campaign, " +
		"which a key without the scope read may not see; correct the file that has the short links, and import that")
)

// Preview is how a file's rows compare with the links that are there.
type Preview struct {
	// Replaced counts the rows whose short link would lose its destination or ref.
	Replaced int
	// Repeated counts the changed rows whose ref has a link in the campaign, which no other row has.
	Repeated int
	// ReplacedSamples and RepeatedSamples have the first few of each.
	ReplacedSamples, RepeatedSamples []wire.RowChange

	// taken has the short URLs of the links that belong to a row. Those that only a ref ties to one are false.
	taken  map[hash]bool
	claims []claim
	// hidden are the claims of a caller who may not read links, and owners counts the rows of each ref that have one.
	hidden []hiddenClaim
	owners map[hash]int
	// unchanged and repeated are as [campaign.matches], for the rows that are as they were and for the others.
	unchanged, repeated map[int]match
}

// A claim is a row that may have one of some links, unless they belong to other rows.
type claim struct {
	index  int
	offers []offer
	// isFormer says that the row is as it was, but had one of formerKeys.
	isFormer   bool
	formerKeys []string
}

// A hiddenClaim is a row that has been told only how many links its ref has.
type hiddenClaim struct {
	index, links int
	ref          hash
}

type offer struct {
	domain, code string
	shortURL     hash
	sameURL      bool
	// sample may be nil.
	sample *wire.RowChange
}

func hashOf(text string) hash {
	sum := sha256.Sum256([]byte(text))
	return hash(sum[:])
}

// Preview finds the links that a campaign's rows have already, and changes nothing. It uses the job's Domains, Send, Progress and Stop.
func (f *File) Preview(ctx context.Context, job Job) (*Preview, error) {
	p := &Preview{taken: map[hash]bool{}, owners: map[hash]int{}, unchanged: map[int]match{}, repeated: map[int]match{}}
	ignore := func(int, error) {}
	_, err := f.Import(ctx, Job{
		Domains: job.Domains, Send: job.Send, Progress: job.Progress, Stop: job.Stop, DryRun: true, Problem: ignore, Warning: ignore, preview: p,
	})
	if err != nil {
		return nil, err
	}
	// The surest claims go first.
	p.settle(func(c *claim, _ *offer) bool { return c.isFormer })
	p.settle(func(_ *claim, o *offer) bool { return o.sameURL })
	p.settle(func(c *claim, _ *offer) bool { return len(c.offers) == 1 })
	for _, c := range p.claims {
		p.repeat(c.index, match{problem: errSeveralLinks}, c.offers[0].sample)
	}
	for _, c := range p.hidden {
		if c.links > p.owners[c.ref] {
			p.owners[c.ref]++
			p.repeat(c.index, match{problem: errHiddenLink}, nil)
		}
	}
	p.claims, p.hidden, p.owners = nil, nil, nil
	slices.SortFunc(p.RepeatedSamples, func(a, b wire.RowChange) int { return a.Line - b.Line })
	return p, nil
}

// add takes in what a dry run has said of a row.
func (p *Preview) add(e entry, l *planned) {
	result := &l.result
	found := orZero(result.Link)
	// A link whose ref is not shown is one that the caller may not read. It counts once, and only if the server has counted it for the ref.
	gainsRef := result.Updated && !result.Replaces
	if result.Status == http.StatusOK && l.Ref != "" && found.Ref == "" && !result.Outside && !gainsRef && !p.taken[hashOf(found.ShortURL)] {
		p.owners[hashOf(l.Ref)]++
	}
	switch {
	case l.Code != "":
		p.taken[hashOf(found.ShortURL)] = true
		if result.Replaces {
			p.Replaced++
			p.ReplacedSamples = AddSample(p.ReplacedSamples, e.Line, result)
		}
	case result.FormerKey:
		only := offer{domain: found.Domain, code: found.Code, shortURL: hashOf(found.ShortURL)}
		if result.Replaces {
			only.sample = changeOf(e.Line, result)
		}
		p.claims = append(p.claims, claim{index: e.index, offers: []offer{only}, formerKeys: l.FormerKeys, isFormer: !result.Replaces})
	case result.Status == http.StatusOK:
		p.taken[hashOf(found.ShortURL)] = true
		// A later file has updated the link, or the row's hyperlink has another target. A missing ref is added without a question.
		own := match{domain: found.Domain, code: found.Code}
		if result.Replaces {
			p.repeat(e.index, own, changeOf(e.Line, result))
		} else if result.Updated {
			p.unchanged[e.index] = own
		}
	case result.SameRefCount > 0:
		p.hidden = append(p.hidden, hiddenClaim{index: e.index, links: result.SameRefCount, ref: hashOf(l.Ref)})
	case len(result.SameRef) > 0:
		c := claim{index: e.index}
		for _, other := range slices.Backward(result.SameRef) {
			o := offer{domain: other.Domain, code: other.Code, shortURL: hashOf(other.ShortURL), sameURL: other.LongURL == found.LongURL}
			if len(p.claims) < sampledClaims {
				change := wire.EditSample{ShortURL: other.ShortURL, From: other.LongURL, To: found.LongURL}
				o.sample = &wire.RowChange{Line: e.Line, EditSample: change, FromRef: other.Ref, ToRef: l.Ref}
			}
			c.offers = append(c.offers, o)
		}
		p.claims = append(p.claims, c)
	}
}

// AddSample appends the change of a row whose link is updated, unless there are enough.
func AddSample(samples []wire.RowChange, line int, result *wire.BatchResult) []wire.RowChange {
	if change := changeOf(line, result); change != nil && len(samples) < maxSamples {
		return append(samples, *change)
	}
	return samples
}

// changeOf returns nil unless the row's link is updated, and the caller may read it.
func changeOf(line int, result *wire.BatchResult) *wire.RowChange {
	if result.Before == nil {
		return nil
	}
	change := wire.EditSample{ShortURL: result.Link.ShortURL, From: result.Before.LongURL, To: result.Link.LongURL}
	return &wire.RowChange{Line: line, EditSample: change, FromRef: result.Before.Ref, ToRef: result.Link.Ref}
}

// settle gives each claim its first free link that passes a test. It drops those claims, and the ones with no free link left.
func (p *Preview) settle(test func(*claim, *offer) bool) {
	open := p.claims[:0]
	for _, c := range p.claims {
		c.offers = slices.DeleteFunc(c.offers, func(o offer) bool {
			_, taken := p.taken[o.shortURL]
			return taken
		})
		at := slices.IndexFunc(c.offers, func(o offer) bool { return test(&c, &o) })
		if at < 0 {
			if len(c.offers) > 0 {
				open = append(open, c)
			}
			continue
		}
		o := c.offers[at]
		p.taken[o.shortURL] = c.isFormer
		if c.isFormer {
			p.unchanged[c.index] = match{domain: o.domain, code: o.code, formerKeys: c.formerKeys}
		} else {
			p.repeat(c.index, match{domain: o.domain, code: o.code}, o.sample)
		}
	}
	p.claims = open
}

func (p *Preview) repeat(index int, m match, sample *wire.RowChange) {
	p.repeated[index] = m
	p.Repeated++
	if sample != nil && len(p.RepeatedSamples) < maxSamples {
		p.RepeatedSamples = append(p.RepeatedSamples, *sample)
	}
}

// Keeps reports whether some row will have a short URL, given what the repeated rows do.
func (p *Preview) Keeps(shortURL string, existing wire.Existing) bool {
	sure, taken := p.taken[hashOf(shortURL)]
	return sure || taken && existing != wire.ExistingNew
}

// Decide lets the next import change links. existing says what the preview's repeated rows do: if it is empty, they are
// left out. Rows with a short link update it, unless existing is to keep. A preview of nil has found nothing.
func (f *File) Decide(p *Preview, existing wire.Existing) {
	f.existing = wire.ExistingUpdate
	if existing == wire.ExistingKeep {
		f.existing = existing
	}
	if p == nil {
		return
	}
	f.matches = p.unchanged
	if existing == wire.ExistingNew {
		return
	}
	for index, m := range p.repeated {
		if existing == "" {
			m = match{}
		}
		f.matches[index] = m
	}
}
