package access

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// maxKeys bounds what a workspace's own admins can make every node hold.
const maxKeys = 1000

// Find returns the caller's own key, or one that it manages. A person's own has no limits and no secret.
func (g *Guard) Find(caller *Principal, id string) (*Key, error) {
	if caller.IsPerson() && id == caller.ID {
		return &Key{Principal: *caller}, nil
	}
	if key := g.byID(id); key != nil && (key.ID == caller.ID || caller.manages(key.Workspace)) {
		return key, nil
	}
	return nil, link.Errorf(link.ErrNotFound, "there is no key with the id %.40q", id)
}

// Create makes a key for a holder, by default in the caller's workspace, and returns its secret.
// operator, unless nil, is whether the caller means to make an operator.
func (g *Guard) Create(ctx context.Context, caller *Principal, holder Principal, operator *bool) (*Key, string, error) {
	if err := caller.Require(Admin); err != nil {
		return nil, "", err
	}
	key := &Key{Principal: holder, CreatedAt: g.now(), CreatedBy: caller.Actor()}
	key.Name = strings.TrimSpace(key.Name)
	if key.Has(Edge) {
		key.Workspace = cmp.Or(key.Workspace, DefaultWorkspace)
	}
	key.Workspace = cmp.Or(key.Workspace, caller.Workspace)
	if err := g.checkNew(ctx, caller, key, operator); err != nil {
		return nil, "", err
	}
	var secret string
	for secret == "" || g.byID(key.ID) != nil {
		secret = NewKey()
		key.ID, key.Hash = fingerprint(secret)
	}
	if err := g.keys.Add(ctx, key.ID, key); err != nil {
		return nil, "", err
	}
	event := key.event(caller, wire.KeyCreated)
	event.Detail = "scopes: " + strings.Join(key.Scopes.Names(), ", ")
	return key, secret, g.cfg.Audit.Record(ctx, event)
}

func (g *Guard) checkNew(ctx context.Context, caller *Principal, key *Key, operator *bool) error {
	if err := key.check(); err != nil {
		return err
	}
	if key.Has(Edge) && !caller.Has(Operator) {
		return link.Errorf(link.ErrForbidden, "scopes: an edge serves all workspaces, so only an operator may make its key")
	}
	if !caller.manages(key.Workspace) {
		return link.Errorf(link.ErrForbidden,
			"workspace: you can make keys for %q only; an admin of the workspace %q can for any", caller.Workspace, DefaultWorkspace)
	}
	if err := cmp.Or(key.checkOperator(operator), caller.checkMayGrant(key.ExpiresAt)); err != nil {
		return err
	}
	if !caller.Has(Operator) && len(g.managedBy(caller)) >= maxKeys {
		return link.Errorf(link.ErrForbidden,
			"this workspace has had %d keys; an admin of the workspace %q can make more", maxKeys, DefaultWorkspace)
	}
	return g.checkMayBegin(ctx, key.Workspace)
}

func (g *Guard) managedBy(caller *Principal) (keys []*Key) {
	for id, key := range g.keys.All() {
		if caller.manages(key.Workspace) {
			keys = append(keys, g.byID(id))
		}
	}
	return keys
}

// List returns the keys that the caller manages, revoked ones too, oldest first.
func (g *Guard) List(ctx context.Context, caller *Principal) ([]*Key, error) {
	if err := caller.Require(Admin); err != nil {
		return nil, err
	}
	g.NoteSurvey(ctx, caller, "all keys")
	keys := g.withLastUse(ctx, g.managedBy(caller)...)
	slices.SortFunc(keys, func(a, b *Key) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return keys, nil
}

// withLastUse returns copies of keys that say when they were last used.
func (g *Guard) withLastUse(ctx context.Context, keys ...*Key) []*Key {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = g.uses.load(ctx) // keys can be listed while the store is down, with the uses that this node knows of
	copies := make([]*Key, len(keys))
	for i, key := range keys {
		copies[i] = new(*key)
		copies[i].LastUsedAt = g.uses.of(key.ID)
	}
	return copies
}

// KeyEdit changes the limits that are not nil. Zero removes one.
type KeyEdit struct {
	RatePerMinute, MonthlyQuota *int64
	ExpiresAt                   *time.Time
}

// apply returns the limits after the edit, and the names of those that it changes.
func (e KeyEdit) apply(l limits) (_ limits, fields []string) {
	if e.RatePerMinute != nil && *e.RatePerMinute != l.RatePerMinute {
		l.RatePerMinute = *e.RatePerMinute
		fields = append(fields, "ratePerMinute")
	}
	if e.MonthlyQuota != nil && *e.MonthlyQuota != l.MonthlyQuota {
		l.MonthlyQuota = *e.MonthlyQuota
		fields = append(fields, "monthlyQuota")
	}
	if e.ExpiresAt != nil && !e.ExpiresAt.Equal(l.ExpiresAt) {
		l.ExpiresAt = *e.ExpiresAt
		fields = append(fields, "expiresAt")
	}
	return l, fields
}

// Edit changes a key's limits. An expired key works again with a later expiry.
func (g *Guard) Edit(ctx context.Context, caller *Principal, id string, edit KeyEdit) (*Key, error) {
	if err := caller.Require(Admin); err != nil {
		return nil, err
	}
	g.editing.Lock()
	defer g.editing.Unlock()
	// Another node may just have changed a limit that this edit leaves alone.
	if err := g.limits.Refresh(ctx); err != nil {
		return nil, err
	}
	key, err := g.findStored(caller, id, "has no limits")
	if err != nil {
		return nil, err
	}
	if !key.RevokedAt.IsZero() {
		return nil, link.Errorf(link.ErrConflict, "the key %q was revoked, which is for good; make another", key.Name)
	}
	edited, fields := edit.apply(key.limits())
	granted := caller.ExpiresAt
	if slices.Contains(fields, "expiresAt") {
		granted = edited.ExpiresAt
	}
	if err := cmp.Or(key.with(edited).checkLimits(), caller.checkMayGrant(granted)); err != nil {
		return nil, err
	}
	key = g.withLastUse(ctx, key.with(edited))[0]
	if fields == nil {
		return key, nil
	}
	if err := g.limits.Put(ctx, map[string]*limits{id: &edited}); err != nil {
		return nil, err
	}
	event := key.event(caller, wire.KeyUpdated)
	event.Fields = fields
	return key, g.cfg.Audit.Record(ctx, event)
}

// Revoke ends a key for good. Revoking it again succeeds.
func (g *Guard) Revoke(ctx context.Context, caller *Principal, id string) error {
	if err := caller.Require(Admin); err != nil {
		return err
	}
	key, err := g.findStored(caller, id, "cannot be revoked")
	if err != nil {
		return err
	}
	revoked := *key
	revoked.RevokedAt = cmp.Or(key.RevokedAt, g.now())
	if err := g.keys.Put(ctx, map[string]*Key{id: &revoked}); err != nil || !key.RevokedAt.IsZero() {
		return err
	}
	return g.cfg.Audit.Record(ctx, key.event(caller, wire.KeyRevoked))
}

// findStored is [Guard.Find] for a key that is to be changed. refusal says why the server's own cannot be.
func (g *Guard) findStored(caller *Principal, id, refusal string) (*Key, error) {
	key, err := g.Find(caller, id)
	switch {
	case err != nil:
		return nil, err
	case key == g.admin:
		return nil, link.Invalidf("the server's own admin key %s; replace it with --admin-key", refusal)
	case key.IsPerson():
		return nil, link.Errorf(link.ErrNotFound, "%q is the id of a person, and not of a key", id)
	}
	return key, nil
}
