package client

import (
	"context"
	"net/http"
	"net/url"

	"ringlet/client/wire"
)

const (
	keysPath      = "/api/v1/keys"
	domainsPath   = "/api/v1/domains"
	blocklistPath = "/api/v1/blocklist"
	ringPath      = "/api/v1/ring"
)

// CreateKey makes a key. Only this answer has its secret.
func (c *Client) CreateKey(ctx context.Context, key wire.NewKey) (*wire.Key, error) {
	return fetch[wire.Key](ctx, c, request{method: http.MethodPost, path: keysPath, body: key})
}

// ListKeys lists the keys that the caller may manage, revoked ones included.
func (c *Client) ListKeys(ctx context.Context) (*wire.Keys, error) {
	return fetch[wire.Keys](ctx, c, request{method: http.MethodGet, path: keysPath})
}

// EditKey changes a key's limits or its expiry, and returns the key without its secret.
func (c *Client) EditKey(ctx context.Context, id string, edit wire.KeyEdit) (*wire.Key, error) {
	return fetch[wire.Key](ctx, c, request{method: http.MethodPatch, path: keysPath + "/" + url.PathEscape(id), body: edit})
}

// RevokeKey ends a key for good.
func (c *Client) RevokeKey(ctx context.Context, id string) error {
	return c.send(ctx, request{method: http.MethodDelete, path: keysPath + "/" + url.PathEscape(id)})
}

// Usage reads a key's use in a month such as 2030-01. Empty means the caller's own key, and this month.
func (c *Client) Usage(ctx context.Context, keyID, month string) (*wire.Usage, error) {
	return fetch[wire.Usage](ctx, c, request{method: http.MethodGet, path: "/api/v1/usage", query: params{"key": keyID, "month": month}})
}

// ListDomains lists the default domain, and then the others. Any key may.
func (c *Client) ListDomains(ctx context.Context) (*wire.Domains, error) {
	return fetch[wire.Domains](ctx, c, request{method: http.MethodGet, path: domainsPath})
}

// AddDomain adds a domain, or brings a removed one back with its links.
func (c *Client) AddDomain(ctx context.Context, domain wire.NewDomain) (*wire.Domain, error) {
	return fetch[wire.Domain](ctx, c, request{method: http.MethodPost, path: domainsPath, body: domain})
}

// EditDomain changes a domain and returns it.
func (c *Client) EditDomain(ctx context.Context, name string, edit wire.DomainEdit, options ...ChangeOption) (*wire.Domain, error) {
	r := request{method: http.MethodPatch, path: domainsPath + "/" + url.PathEscape(name), body: edit}
	return fetch[wire.Domain](ctx, c, with(r, options))
}

// RetryCertificate has a domain's failed order of a certificate tried again now. It does not wait for the outcome.
func (c *Client) RetryCertificate(ctx context.Context, name string) (*wire.Domain, error) {
	return fetch[wire.Domain](ctx, c, request{method: http.MethodPost, path: domainsPath + "/" + url.PathEscape(name) + "/certificate/retry"})
}

// RemoveDomain stops a domain's links, but keeps them. With toDefault, its host serves the default domain's links.
func (c *Client) RemoveDomain(ctx context.Context, name string, toDefault bool, options ...ChangeOption) error {
	r := request{method: http.MethodDelete, path: domainsPath + "/" + url.PathEscape(name), query: params{"toDefault": ifTrue(toDefault)}}
	return c.send(ctx, with(r, options))
}

// DomainProbe returns what "ringlet domain check" needs to open a domain without a key.
func (c *Client) DomainProbe(ctx context.Context, name string) (*wire.Probe, error) {
	return fetch[wire.Probe](ctx, c, request{method: http.MethodGet, path: domainsPath + "/" + url.PathEscape(name) + "/probe"})
}

// ListBlocks lists every blocked host.
func (c *Client) ListBlocks(ctx context.Context) (*wire.Blocks, error) {
	return fetch[wire.Blocks](ctx, c, request{method: http.MethodGet, path: blocklistPath})
}

// Block blocks all the hosts or none, and returns them as the server spells them.
func (c *Client) Block(ctx context.Context, blocks wire.NewBlocks) (*wire.Blocks, error) {
	return fetch[wire.Blocks](ctx, c, request{method: http.MethodPost, path: blocklistPath, body: blocks})
}

// Unblock takes a host off the blocklist. It fails with 404 if the host is not on it.
func (c *Client) Unblock(ctx context.Context, host string) error {
	return c.send(ctx, request{method: http.MethodDelete, path: blocklistPath + "/" + url.PathEscape(host)})
}

// Ring describes the server's region, or every region.
func (c *Client) Ring(ctx context.Context, allRegions bool) (*wire.Overview, error) {
	return fetch[wire.Overview](ctx, c, request{method: http.MethodGet, path: ringPath, query: params{"allRegions": ifTrue(allRegions)}})
}

// Locate finds a code's place on the ring. No link need have the code.
func (c *Client) Locate(ctx context.Context, t Target) (*wire.Location, error) {
	path := ringPath + "/locate/" + url.PathEscape(t.Code)
	return fetch[wire.Location](ctx, c, request{method: http.MethodGet, path: path, query: params{"domain": t.Domain}})
}

// SetDrained makes a region fail its health check, or pass it again.
func (c *Client) SetDrained(ctx context.Context, region string, drained bool) error {
	r := request{method: http.MethodDelete, path: ringPath + "/drained/" + url.PathEscape(region)}
	if drained {
		r.method = http.MethodPut
	}
	return c.send(ctx, r)
}
