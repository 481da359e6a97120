package api

import (
	"cmp"
	"context"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

type keyInput struct {
	ID string `path:"id"`
}

type keyEditInput struct {
	ID string `path:"id"`
	Input[wire.KeyEdit]
}

type usageInput struct {
	Key   string `query:"key" doc:"A key's id. The caller's own if absent."`
	Month string `query:"month" doc:"As in 2027-03. The current one if absent."`
}

func (a *API) registerKeys() {
	admin := a.operations("Keys", access.Admin)
	anyKey := a.operations("Keys", access.AnyScope)
	handle(a, admin("createKey", "POST /api/v1/keys", "Make a key", 201, 400, 422), a.createKey)
	handle(a, admin("listKeys", "GET /api/v1/keys", "List keys"), a.listKeys)
	handle(a, admin("editKey", "PATCH /api/v1/keys/{id}", "Change a key's limits or expiry", 400, 404, 409, 422), a.editKey)
	handleEmpty(a, admin("revokeKey", "DELETE /api/v1/keys/{id}", "Revoke a key", 404, 422), a.revokeKey)
	handle(a, anyKey("getUsage", "GET /api/v1/usage", "Read a key's usage", 404, 422), a.usage)
}

func (a *API) createKey(ctx context.Context, caller *access.Principal, in *Input[wire.NewKey]) (*wire.Key, error) {
	want := &in.Body.value
	scopes, err := access.ParseScopes(want.Scopes)
	if err != nil {
		return nil, err
	}
	holder := access.Principal{
		Name: want.Name, Workspace: want.Workspace, Scopes: scopes, RatePerMinute: want.RatePerMinute, MonthlyQuota: want.MonthlyQuota,
	}
	expiresAt, err := a.keyExpiry(want.ExpiresAt, want.TTL)
	if err != nil {
		return nil, err
	}
	if expiresAt != nil {
		holder.ExpiresAt = *expiresAt
	}
	key, secret, err := a.cfg.Guard.Create(ctx, caller, holder, want.Operator)
	if err != nil {
		return nil, err
	}
	// The key exists, so its secret must be shown whatever happens here.
	if err := a.cfg.Sessions.Prepare(ctx, secret); err != nil {
		a.cfg.Logger.Warn("a new key's first sign-in will need the store", "key", key.ID, "err", err)
	}
	return a.showKey(key, secret), nil
}

// keyExpiry returns nil if neither field is given, and the zero time for never.
func (a *API) keyExpiry(expiresAt wire.Optional[wire.Time], ttl *string) (*time.Time, error) {
	expiry, err := links.ParseExpiry(expiresAt, ttl)
	if expiry == nil {
		return nil, err
	}
	at, err := expiry.Resolve(a.cfg.Now())
	return &at, err
}

func (a *API) editKey(ctx context.Context, caller *access.Principal, in *keyEditInput) (*wire.Key, error) {
	want := &in.Body.value
	expiresAt, err := a.keyExpiry(want.ExpiresAt, want.TTL)
	if err != nil {
		return nil, err
	}
	edit := access.KeyEdit{RatePerMinute: want.RatePerMinute, MonthlyQuota: want.MonthlyQuota, ExpiresAt: expiresAt}
	key, err := a.cfg.Guard.Edit(ctx, caller, in.ID, edit)
	if err != nil {
		return nil, err
	}
	return a.showKey(key, ""), nil
}

func (a *API) listKeys(ctx context.Context, caller *access.Principal, _ *none) (*wire.Keys, error) {
	keys, err := a.cfg.Guard.List(ctx, caller)
	list := &wire.Keys{}
	for _, key := range keys {
		list.Keys = append(list.Keys, a.showKey(key, ""))
	}
	return list, err
}

func (a *API) revokeKey(ctx context.Context, caller *access.Principal, in *keyInput) error {
	return a.cfg.Guard.Revoke(ctx, caller, in.ID)
}

func (a *API) usage(ctx context.Context, caller *access.Principal, in *usageInput) (*wire.Usage, error) {
	const layout = "2006-01"
	key, err := a.cfg.Guard.Find(caller, cmp.Or(in.Key, caller.ID))
	if err != nil {
		return nil, err
	}
	month, err := time.Parse(layout, cmp.Or(in.Month, a.cfg.Now().UTC().Format(layout)))
	if err != nil || month.Year() < 1970 {
		return nil, link.Invalidf("month: %.20q is not a month, as in 2027-03", in.Month)
	}
	used, err := a.cfg.Meter.Usage(ctx, key, month)
	return &wire.Usage{
		Key: key.ID, Month: month.Format(layout), Links: used.Links, Requests: used.Requests,
		RatePerMinute: key.RatePerMinute, MonthlyQuota: key.MonthlyQuota, ResetsAt: month.AddDate(0, 1, 0),
	}, err
}

func (a *API) showKey(k *access.Key, secret string) *wire.Key {
	return &wire.Key{
		ID: k.ID, Key: secret, Name: k.Name, Workspace: k.Workspace, Scopes: k.Scopes.Names(), Operator: k.Has(access.Operator),
		RatePerMinute: k.RatePerMinute, MonthlyQuota: k.MonthlyQuota, CreatedAt: k.CreatedAt, RevokedAt: orNull(k.RevokedAt),
		ExpiresAt: orNull(k.ExpiresAt), LastUsedAt: orNull(k.LastUsedAt), CreatedBy: showActor(k.CreatedBy), State: k.State(a.cfg.Now()),
	}
}
