package links

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// leastContained keeps a slip of the finger from erasing a whole campaign.
const leastContained = 3

// Erasure names links by what they hold, or have held: a ref, or else a tag and text in a destination.
type Erasure struct{ Ref, Tag, Containing string }

// Check refuses an erasure that names no links, or names them in both ways.
func (e *Erasure) Check() error {
	switch {
	case e.Ref != "" && (e.Tag != "" || e.Containing != ""):
		return link.Invalidf("give either ref, or tag and containing")
	case e.Ref != "":
		return nil
	case e.Tag == "" || e.Containing == "":
		return link.Invalidf("say whose links to erase: give ref, or both tag and containing")
	case utf8.RuneCountInString(e.Containing) < leastContained:
		return link.Invalidf("containing: must have at least %d characters", leastContained)
	}
	return nil
}

// Terms returns the lists that hold the links: those that have the ref or tag, and then those that have lost it.
func (e *Erasure) Terms(workspace string) []link.Term {
	kind, value := link.ByTag, e.Tag
	if e.Ref != "" {
		kind, value = link.ByRef, e.Ref
	}
	return []link.Term{link.NewTerm(workspace, kind, value), link.FormerTerm(workspace, kind, value)}
}

// Matches reports whether a text is the ref, or has the contained text, as it is or percent-encoded.
// Letter case counts, as it does in a token, but not in an email address.
func (e *Erasure) Matches(text string) bool {
	if e.Ref != "" {
		return strings.TrimSpace(text) == strings.TrimSpace(e.Ref)
	}
	wanted := e.Containing
	inPath, _ := url.PathUnescape(text) // text that is not well encoded is searched only as it is
	inQuery, _ := url.QueryUnescape(text)
	text = strings.Join([]string{text, inPath, inQuery}, "\x00")
	if strings.Contains(wanted, "@") {
		return strings.Contains(strings.ToLower(text), strings.ToLower(wanted))
	}
	return strings.Contains(text, wanted)
}

func (e *Erasure) isListed(r *link.Record) bool {
	if e.Ref != "" {
		return r.Ref == e.Ref
	}
	return slices.Contains(r.Tags, e.Tag)
}

func (e *Erasure) isIn(r *link.Record) bool {
	if e.Ref != "" {
		return r.Ref == e.Ref
	}
	return slices.ContainsFunc(r.URLs(), e.Matches)
}

// Erasable is a link that an erasure names.
type Erasable struct {
	link.Posting
	// Jobs are those that have made or changed it.
	Jobs []link.ID
}

// FindErasable returns those of some links that an erasure names. former says that they are from its second list.
func (s *Service) FindErasable(
	ctx context.Context, caller *access.Principal, e *Erasure, former bool, postings []link.Posting,
) ([]Erasable, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	records, err := loadPosted(ctx, s.everywhere(), postings)
	if err != nil {
		return nil, err
	}
	found := make([]Erasable, len(postings))
	err = fanout.Each(len(postings), s.jobWidth(), func(i int) (err error) {
		admission.Yield(ctx)
		r := &records[i]
		if r.ID != postings[i].ID || r.Workspace != caller.Workspace || r.Purged(s.cfg.Now()) || e.isListed(r) == former {
			return nil
		}
		found[i], err = s.erasable(ctx, e, r)
		return err
	})
	return slices.DeleteFunc(found, func(f Erasable) bool { return f.ID == link.ID{} }), err
}

// erasable returns a zero value unless some version of the link matches.
func (s *Service) erasable(ctx context.Context, e *Erasure, current *link.Record) (found Erasable, _ error) {
	// An erased link that is still listed is one whose erasure was interrupted.
	matches := current.Erased || e.isIn(new(s.Mended(*current)))
	for step, err := range s.allSteps(ctx, current) {
		if err != nil {
			return Erasable{}, err
		}
		matches = matches || step.After != nil && e.isIn(step.After)
		if step.Job != (link.ID{}) {
			found.Jobs = append(found.Jobs, step.Job)
		}
	}
	if matches {
		found.Posting = link.Posting{ID: current.ID, Key: current.Key}
	}
	return found, nil
}

// Erase deletes some links, with all that they have ever held. It is safe to repeat.
func (s *Service) Erase(ctx context.Context, caller *access.Principal, postings []link.Posting) error {
	if err := caller.Require(access.Admin); err != nil {
		return err
	}
	return fanout.Each(len(postings), s.jobWidth(), func(i int) error {
		admission.Yield(ctx)
		if err := s.erase(ctx, caller, postings[i]); !errors.Is(err, ErrNotListed) {
			return err
		}
		return nil
	})
}

// erase leaves a link in the lists of its former refs and tags until its versions are gone. So a later erasure finds what this one leaves.
func (s *Service) erase(ctx context.Context, caller *access.Principal, p link.Posting) error {
	var unlist bool
	w := write{key: p.Key, read: s.everywhere().Get, by: caller.Actor(), job: caller.Job, action: wire.LinkErased}
	w.edit = func(current *link.Record, now time.Time) (link.Record, error) {
		if current == nil || current.ID != p.ID || current.Workspace != caller.Workspace {
			return link.Record{}, ErrNotListed
		}
		next := s.tombstone(current, now)
		next.Erased = true
		next.ImportKey = "" // it is a hash of the person's row
		next.FormerWorkspaces = nil
		next.Former = nil
		if !unlist {
			next.Former = current.FormerAfter(&next)
		}
		return next, nil
	}
	erased, _, err := s.commit(ctx, w)
	if err != nil {
		return err
	}
	if err := s.cfg.Versions.RemoveVersions(ctx, &erased); err != nil {
		return err
	}
	unlist = true
	_, _, err = s.commit(ctx, w)
	return err
}
