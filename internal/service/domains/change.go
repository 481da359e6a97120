package domains

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/link/destination"
	"ringlet/internal/link/shorturl"
	"ringlet/internal/service/access"
)

const (
	maxDomains      = 1000
	maxMessageBytes = 1000
)

// idOf lets regions that cannot reach each other give a domain the same number.
func idOf(name string) link.DomainID {
	sum := sha256.Sum256([]byte(name))
	return link.DomainID(max(binary.BigEndian.Uint32(sum[:])>>1, 1))
}

// parseName forgives a scheme and slashes around a name, but no other part of a URL.
func parseName(typed string) (string, error) {
	name, err := destination.ParseHost(typed)
	ip, _ := netip.ParseAddr(name)
	_, afterScheme, hasScheme := strings.Cut(typed, "://")
	if !hasScheme {
		afterScheme = typed
	}
	if err != nil || ip.IsValid() || strings.ContainsAny(strings.Trim(strings.TrimSpace(afterScheme), "/"), `/\:@?#`) {
		return "", link.Invalidf("name: %.100q is not a domain name alone, such as go.example.com", typed)
	}
	return name, nil
}

// Add starts serving a domain. One that was removed gets its links back, and the settings that edit leaves out.
func (s *Set) Add(ctx context.Context, caller *access.Principal, typed string, edit wire.DomainEdit) (*Domain, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	name, err := parseName(typed)
	if err != nil {
		return nil, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	v := s.view.Load()
	d := &Domain{ID: idOf(name)}
	holder := v.byID[d.ID]
	switch {
	case v.added[name] != nil:
		return nil, link.Errorf(link.ErrConflict, "name: %s has been added already; edit it instead", name)
	case s.namesDefault(name):
		return nil, link.Errorf(link.ErrConflict, "name: %s is a name of the default domain; edit that instead", name)
	case holder != nil && holder.Name != name:
		return nil, link.Errorf(link.ErrConflict, "name: %s happens to hash to the same number as %s; choose another", name, holder.Name)
	case len(v.added) >= maxDomains:
		return nil, link.Invalidf("name: the limit of %d domains is reached; remove one", maxDomains)
	}
	if holder != nil {
		*d = *holder
		d.Removed, d.ToDefault = false, false
	}
	// An earlier attempt may have stored files and then failed.
	d.loadAppFiles(s.appFiles.All())
	before := *d
	if err := s.apply(ctx, d, name, edit); err != nil {
		return nil, err
	}
	if err := s.putAppFiles(ctx, &before, d); err != nil {
		return nil, err
	}
	if err := s.table.Add(ctx, name, d); err != nil {
		return nil, err
	}
	return s.ByID(d.ID), s.audit(ctx, caller, wire.DomainAdded, &Domain{}, s.ByID(d.ID))
}

// Name is how a caller names a domain to change.
type Name struct {
	Name string
	// IfMatch, unless empty, has the ETags of the settings that the caller has seen.
	IfMatch string
}

// Update changes a domain's settings.
func (s *Set) Update(ctx context.Context, caller *access.Principal, name Name, edit wire.DomainEdit) (*Domain, error) {
	return s.change(ctx, caller, name, wire.DomainUpdated, func(d *Domain) error {
		if d.Removed {
			return notFound(name.Name)
		}
		return s.apply(ctx, d, d.Name, edit)
	})
}

// Remove stops serving a domain, and keeps its links and settings. toDefault is
// as in [Domain], and can be changed by removing the domain again.
func (s *Set) Remove(ctx context.Context, caller *access.Principal, name Name, toDefault bool) error {
	_, err := s.change(ctx, caller, name, wire.DomainRemoved, func(d *Domain) error {
		if d.ID == link.DefaultDomain {
			return link.Invalidf("%s is the default domain, which only --base-url changes", d.Name)
		}
		if d.Removed && d.ToDefault == toDefault {
			return notFound(name.Name)
		}
		d.Removed, d.ToDefault = true, toDefault
		return nil
	})
	return err
}

func (s *Set) change(
	ctx context.Context, caller *access.Principal, name Name, action wire.Action, alter func(*Domain) error,
) (*Domain, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	// The whole domain is written, so what another node has just changed must be in it.
	if err := s.table.Refresh(ctx); err != nil {
		return nil, err
	}
	if err := s.appFiles.Refresh(ctx); err != nil {
		return nil, err
	}
	current, found := s.at(shorturl.ParseHost(name.Name))
	if !found {
		return nil, notFound(name.Name)
	}
	next, entry := *current, current.Name
	if next.ID == link.DefaultDomain {
		entry = defaultEntry
	}
	if err := cmp.Or(alter(&next), link.CheckIfMatch(name.IfMatch, current.ETag(), "the domain "+current.Name)); err != nil {
		return nil, err
	}
	if err := s.putAppFiles(ctx, current, &next); err != nil {
		return nil, err
	}
	if err := s.table.Put(ctx, map[string]*Domain{entry: &next}); err != nil {
		return nil, err
	}
	return &next, s.audit(ctx, caller, action, current, &next)
}

// audit records a change. It names the settings, but not where they lead.
func (s *Set) audit(ctx context.Context, caller *access.Principal, action wire.Action, before, after *Domain) error {
	event := caller.ServerEvent(action, after.Name)
	differs := func(name string, same bool) {
		if !same {
			event.Fields = append(event.Fields, name)
		}
	}
	differs("rootUrl", before.RootURL == after.RootURL)
	differs("notFoundUrl", before.NotFoundURL == after.NotFoundURL)
	differs("notFoundMessage", before.NotFoundMessage == after.NotFoundMessage)
	differs("workspaces", slices.Equal(before.Workspaces, after.Workspaces))
	for _, f := range appFiles {
		differs(f.field, *f.text(before) == *f.text(after))
	}
	if action == wire.DomainUpdated && event.Fields == nil {
		return nil
	}
	if slices.Contains(event.Fields, "workspaces") {
		event.Detail = "workspaces: " + cmp.Or(strings.Join(after.Workspaces, ", "), "all")
	}
	return s.cfg.Audit.Record(ctx, event)
}

func notFound(name string) error {
	return link.Errorf(link.ErrNotFound, "there is no domain %.100q", name)
}

func (s *Set) apply(ctx context.Context, d *Domain, name string, edit wire.DomainEdit) error {
	if edit.Workspaces != nil {
		d.Workspaces = slices.Compact(slices.Sorted(slices.Values(*edit.Workspaces)))
		for _, workspace := range d.Workspaces {
			if err := s.cfg.Workspaces.CheckWorkspace(ctx, workspace); err != nil {
				return err
			}
		}
	}
	if err := d.setAppFiles(&edit); err != nil {
		return err
	}
	if err := s.setRootURL(d, edit.RootURL, name); err != nil {
		return err
	}
	if edit.NotFoundMessage != nil {
		d.NotFoundMessage = strings.TrimSpace(*edit.NotFoundMessage)
		if len(d.NotFoundMessage) > maxMessageBytes {
			return link.Invalidf("notFoundMessage: is longer than the limit of %d bytes", maxMessageBytes)
		}
	}
	return s.setURL(&d.NotFoundURL, edit.NotFoundURL, "notFoundUrl", name)
}

// setURL sets one of a domain's URLs if it is given. It must not lead back to that domain.
func (s *Set) setURL(url, given *string, field, domain string) error {
	if given == nil {
		return nil
	}
	if *given == "" {
		*url = ""
		return nil
	}
	location, host, err := s.Clean(field, *given)
	if host == domain {
		return link.Invalidf("%s: %v", field, destination.ErrOwn)
	}
	*url = location
	return err
}
