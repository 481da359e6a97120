package links

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Name is how a caller names one of its links. An empty Domain is the default one.
type Name struct {
	Domain, Code string
	// IfMatch, unless empty, has the ETags of the versions that the caller means to change.
	IfMatch string
}

// Get returns a link that is not deleted.
func (s *Service) Get(ctx context.Context, caller *access.Principal, name Name) (link.Record, error) {
	return s.get(ctx, caller, access.Read, name)
}

// ShortURL returns the URL of a link that is not deleted. A caller who may only write can have that too.
func (s *Service) ShortURL(ctx context.Context, caller *access.Principal, name Name) (string, error) {
	r, err := s.get(ctx, caller, access.Read|access.Write, name)
	if err != nil {
		return "", err
	}
	return s.cfg.Domains.ShortURL(r.Key), nil
}

func (s *Service) get(ctx context.Context, caller *access.Principal, needs access.Scope, name Name) (link.Record, error) {
	r, err := s.find(ctx, caller, needs, name)
	if err := cmp.Or(err, name.usable(caller, &r)); err != nil {
		return link.Record{}, err
	}
	return r, nil
}

// find returns one of the caller's links, a deleted one too.
func (s *Service) find(ctx context.Context, caller *access.Principal, needs access.Scope, name Name) (link.Record, error) {
	key, err := s.key(caller, needs, name)
	if err != nil {
		return link.Record{}, err
	}
	r, err := s.cfg.Links.Get(ctx, key)
	if errors.Is(err, link.ErrNotFound) || err == nil && r.Purged(s.cfg.Now()) {
		return link.Record{}, name.notFound()
	}
	if err == nil && r.Workspace != caller.Workspace && caller.Has(access.Operator) {
		s.auditFound(ctx, caller, &r)
	}
	if err := cmp.Or(err, name.owned(caller, &r)); err != nil {
		return link.Record{}, err
	}
	return r, nil
}

// Update edits a link. An expired one comes back to life with a later expiry.
func (s *Service) Update(ctx context.Context, caller *access.Principal, name Name, edit Edit) Result {
	if err := s.hashEdit(ctx, caller, &edit.Settings); err != nil {
		return Result{Err: err}
	}
	r, err := s.change(ctx, caller, name, wire.LinkUpdated, func(current *link.Record, now time.Time) (link.Record, error) {
		if err := name.editable(caller, current); err != nil {
			return link.Record{}, err
		}
		return s.edited(*current, &edit, now)
	})
	return editResult(caller, r, &edit, err)
}

func editResult(caller *access.Principal, r link.Record, edit *Edit, err error) Result {
	result := Result{Link: r, Err: err}
	if !caller.Has(access.Read) {
		result.redactEdit(edit)
	}
	return result
}

// Delete ends a link, which [Service.Restore] can undo until it is purged. Deleting it again succeeds, so a retry is safe.
func (s *Service) Delete(ctx context.Context, caller *access.Principal, name Name) Result {
	r, err := s.change(ctx, caller, name, wire.LinkDeleted, func(current *link.Record, now time.Time) (link.Record, error) {
		switch err := name.editable(caller, current); {
		case errors.Is(err, link.ErrGone):
			return *current, nil
		case err != nil:
			return link.Record{}, err
		}
		return s.tombstone(current, now), nil
	})
	return Result{Link: r, Err: err}
}

func (s *Service) tombstone(r *link.Record, now time.Time) link.Record {
	return r.Tombstone(now.Add(s.cfg.DeletedFor).Truncate(time.Millisecond))
}

// change commits what an editor makes of a named link, and records it in the audit log.
func (s *Service) change(ctx context.Context, caller *access.Principal, name Name, action wire.Action, edit editor) (link.Record, error) {
	key, err := s.key(caller, access.Write, name)
	if err != nil {
		return link.Record{}, err
	}
	r, replaced, err := s.commit(ctx, write{key: key, read: s.cfg.Links.Get, edit: edit, by: caller.Actor(), job: caller.Job, action: action})
	switch {
	case err != nil || caller.Job != link.ID{}:
		return r, err
	case replaced == nil:
		return r, s.auditRetry(ctx, caller, &r)
	}
	return r, s.auditChange(ctx, replaced, &r)
}

// key returns where a named link lives, if the caller has one of the scopes that it needs.
func (s *Service) key(caller *access.Principal, needs access.Scope, name Name) (link.Key, error) {
	if err := caller.Require(needs); err != nil {
		return link.Key{}, err
	}
	domain, err := s.cfg.Domains.Named(name.Domain)
	if err != nil {
		return link.Key{}, err
	}
	if !link.PossibleCode(name.Code) {
		return link.Key{}, name.notFound()
	}
	return link.Key{Domain: domain.ID, Code: name.Code}, nil
}

// owned refuses a link that is absent. Another workspace's is absent, but an operator is told where it is.
func (n Name) owned(caller *access.Principal, r *link.Record) error {
	switch {
	case r != nil && r.Workspace == caller.Workspace:
		return nil
	case r == nil || !caller.Has(access.Operator):
		return n.notFound()
	}
	detail := fmt.Sprintf("the link %q is in the workspace %q; name that one in the header %s", n.Code, r.Workspace, wire.HeaderWorkspace)
	return &link.Error{Kind: link.ErrNotFound, Reason: wire.ReasonOtherWorkspace, Workspace: r.Workspace, Detail: detail}
}

// usable refuses a link that is absent or deleted.
func (n Name) usable(caller *access.Principal, r *link.Record) error {
	if err := n.owned(caller, r); err != nil || !r.Deleted {
		return err
	}
	return link.Errorf(link.ErrGone, "the link %q was deleted", n.Code)
}

// editable refuses a link that is not usable, or is not the version that the caller means.
func (n Name) editable(caller *access.Principal, r *link.Record) error {
	if err := n.usable(caller, r); err != nil {
		return err
	}
	return n.checkVersion(r)
}

func (n Name) checkVersion(r *link.Record) error {
	return link.CheckIfMatch(n.IfMatch, r.ETag(), fmt.Sprintf("the link %q", n.Code))
}

func (n Name) notFound() error {
	return link.Errorf(link.ErrNotFound, "there is no link with the code %.100q; codes are case-sensitive", n.Code)
}
