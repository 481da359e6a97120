package links

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// rewriteWithin is how long after a write a second run repeats it, in case a crash
// kept it from the other nodes. After that their caches have been refreshed.
const rewriteWithin = 10 * time.Minute

// TagPage chooses a page of the links that have a tag.
type TagPage struct {
	Tag    string
	DryRun bool
	// Below, Limit and Partial are as in [Query].
	Below   link.ID
	Limit   int
	Partial bool
}

// TagEdit is an edit of the links that have a tag. Running it again changes nothing more.
type TagEdit struct {
	TagPage
	Edit
	// Prefix, unless nil, is replaced in the destinations that start with it.
	Prefix *wire.Prefix
}

// Outcome is what an edit by tag did, or would do, to one link.
type Outcome struct {
	Key link.Key
	Ref string
	// LongURL is the link's before the edit. From and To are the first destination that changes, before and after.
	LongURL, From, To string
	// LeadsElsewhere says that afterwards a rule or a side has another destination than the long URL.
	LeadsElsewhere bool
	Changed        bool
	// Fields names those that change.
	Fields []string
	Err    error
}

// EditedPage is what an edit by tag did to one page. Next and Incomplete are as in [Page].
type EditedPage struct {
	Outcomes   []Outcome
	Next       link.ID
	Incomplete bool

	tag string
}

var errUnchanged = errors.New("unchanged")

// EditTag edits one page of a tag's links.
func (s *Service) EditTag(ctx context.Context, caller *access.Principal, e TagEdit) (EditedPage, error) {
	if err := s.checkTagEdit(caller, &e); err != nil {
		return EditedPage{}, err
	}
	done, err := s.editPage(ctx, caller, e.TagPage, wire.LinkUpdated, func(current *link.Record, now time.Time) (link.Record, error) {
		return s.editedByTag(current, &e, now)
	})
	if err != nil || e.DryRun {
		return done, err
	}
	return done, s.auditPage(ctx, caller.Event(wire.TagUpdated, done.tag), done)
}

// editPage passes each link of a page through an editor.
func (s *Service) editPage(ctx context.Context, caller *access.Principal, p TagPage, action wire.Action, edit editor) (EditedPage, error) {
	p.Tag = strings.TrimSpace(p.Tag)
	if p.Tag == "" {
		return EditedPage{}, link.Invalidf("tag: is blank")
	}
	if !p.DryRun {
		if err := s.cfg.Changes.AwaitRoom(ctx); err != nil {
			return EditedPage{}, err
		}
	}
	page, err := s.List(ctx, caller, Query{Tag: p.Tag, Below: p.Below, Limit: p.Limit, Partial: p.Partial})
	if err != nil {
		return EditedPage{}, err
	}
	outcomes := make([]Outcome, len(page.Links))
	_ = fanout.Each(len(outcomes), parallelism, func(i int) error {
		listed := &page.Links[i]
		outcomes[i] = s.editListed(ctx, listed, p, write{key: listed.Key, read: s.cfg.Links.Get, edit: edit, by: caller.Actor(), action: action})
		return nil
	})
	return EditedPage{Outcomes: outcomes, Next: page.Next, Incomplete: page.Incomplete, tag: p.Tag}, nil
}

// editListed makes a write to one link of a page, unless it has lost the tag or left the workspace since it was listed.
func (s *Service) editListed(ctx context.Context, listed *link.Record, p TagPage, w write) (o Outcome) {
	edit := w.edit
	w.edit = func(current *link.Record, now time.Time) (link.Record, error) {
		o = Outcome{Key: listed.Key}
		if current == nil || current.ID != listed.ID || current.Workspace != listed.Workspace || !slices.Contains(current.Tags, p.Tag) {
			return link.Record{}, errUnchanged
		}
		edited, err := edit(current, now)
		if err != nil {
			return edited, err
		}
		o.LongURL = current.LongURL
		o.From, o.To = firstRetargeted(current, &edited)
		o.LeadsElsewhere = leadsElsewhere(&edited)
		o.Fields = link.ChangedFields(current, &edited)
		o.Changed = o.Fields != nil
		recent := current.Edited && now.Sub(time.UnixMilli(current.Revision)) < rewriteWithin
		if !o.Changed && !recent {
			return edited, errUnchanged
		}
		return edited, nil
	}
	_, err := w.edit(new(s.Mended(*listed)), s.cfg.Now())
	if err == nil && !p.DryRun {
		_, _, err = s.commit(ctx, w)
	}
	if !errors.Is(err, errUnchanged) {
		o.Err = err
	}
	return o
}

// checkTagEdit refuses at once what would fail for every link.
func (s *Service) checkTagEdit(caller *access.Principal, e *TagEdit) error {
	if err := caller.Require(access.Write); err != nil {
		return err
	}
	e.Tag = strings.TrimSpace(e.Tag)
	switch {
	case !caller.Has(access.Read):
		return link.Errorf(link.ErrForbidden, "this key lacks the scope read, which an edit by tag needs too, since it lists links")
	case e.Prefix == nil && reflect.ValueOf(e.Edit).IsZero():
		return link.Invalidf("there is nothing to change; give longUrl, replacePrefix, disabled, expiresAt or ttl")
	case e.Prefix != nil && e.LongURL != nil:
		return link.Invalidf("longUrl and replacePrefix are both given; keep one")
	case e.Prefix != nil && (e.Prefix.From == "" || e.Prefix.To == ""):
		return link.Invalidf("replacePrefix: needs both from and to, as in https://old.example/ and https://new.example/")
	}
	if e.Prefix != nil {
		e.Prefix = &wire.Prefix{From: spelled(e.Prefix.From), To: spelled(e.Prefix.To)}
	}
	return s.apply(&link.Record{}, &e.Edit, s.basisAt(s.cfg.Now()))
}
