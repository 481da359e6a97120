package links

import (
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// These turn the wire types into what the service takes.

// NewRequest reads the body of a create.
func NewRequest(n *wire.NewLink) (req Request, err error) {
	req = Request{
		LongURL: n.LongURL, Alias: n.Alias, Style: n.Style, Domain: n.Domain, Title: n.Title, Tags: n.Tags, Ref: n.Ref,
		Redirect: n.Redirect, Fresh: n.Reuse != nil && !*n.Reuse, Replace: n.Replace,
	}
	if req.Settings, err = link.ParseSettings(n.Settings); err != nil {
		return req, err
	}
	expiresAt := n.ExpiresAt
	if expiresAt.Null && n.TTL != nil {
		expiresAt.Given = false
	}
	req.Expiry, err = ParseExpiry(expiresAt, n.TTL)
	return req, err
}

// ImportRequest reads a row of an import.
func ImportRequest(r *wire.ImportRow) (Request, error) {
	req, err := NewRequest(&wire.NewLink{
		LongURL: r.LongURL, Alias: r.Code, Style: r.Style, Domain: r.Domain, Title: r.Title, Tags: r.Tags, Ref: r.Ref,
		ExpiresAt: r.ExpiresAt, TTL: r.TTL, Redirect: r.Redirect, Settings: r.Settings,
	})
	var created time.Time
	if err == nil && r.CreatedAt.Given && !r.CreatedAt.Null {
		created, err = link.ParseTime("createdAt", r.CreatedAt.Value)
	}
	req.Imported = &Imported{
		Key: r.Key, CreatedAt: created.Truncate(time.Millisecond), Disabled: r.Disabled, Clicks: r.ImportedClicks,
		ClicksUsed: r.ClicksUsed, Campaign: r.Campaign, Existing: r.Existing, FormerKeys: r.FormerKeys, FormerRef: r.FormerRef,
		Update: r.Update, ETag: r.ETag,
	}
	return req, err
}

// ParseExpiry returns nil if neither field is given.
func ParseExpiry(expiresAt wire.Optional[wire.Time], ttl *string) (*Expiry, error) {
	switch {
	case expiresAt.Given && ttl != nil:
		return nil, link.Invalidf("expiresAt and ttl are both given; keep one")
	case ttl != nil:
		after, err := link.ParseDuration(*ttl)
		if err != nil {
			return nil, link.Invalidf("ttl: %v", err)
		}
		return &Expiry{After: after}, nil
	case !expiresAt.Given:
		return nil, nil
	case expiresAt.Null:
		return &Expiry{}, nil
	}
	at, err := link.ParseTime("expiresAt", expiresAt.Value)
	if err != nil {
		return nil, err
	}
	if at.IsZero() {
		return nil, link.Invalidf("expiresAt: %s is in the past; give a later time, or null for never", expiresAt.Value)
	}
	return &Expiry{At: at}, nil
}
