package wire

import "time"

// NewKey asks for a key.
type NewKey struct {
	Name          string   `json:"name" doc:"Who or what it is for, up to 100 bytes."`
	Workspace     string   `json:"workspace,omitzero" doc:"The caller's own if absent. A workspace begins with its first key."`
	Scopes        []string `json:"scopes" enum:"read,write,admin,edge" nullable:"false" doc:"Only an operator gives edge, and alone."`
	RatePerMinute int64    `json:"ratePerMinute,omitzero" doc:"Requests in any minute. No limit if absent."`
	MonthlyQuota  int64    `json:"monthlyQuota,omitzero" doc:"Links made in a calendar month, in UTC. No limit if absent."`
	Operator      *bool    `json:"operator,omitzero" doc:"If given, the key is made only if this is true of it."`

	ExpiresAt Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"Never if absent."`
	TTL       *string        `json:"ttl,omitzero" doc:"Instead of expiresAt: 12h or 90d."`
}

// KeyEdit changes the limits that are present.
type KeyEdit struct {
	RatePerMinute *int64         `json:"ratePerMinute,omitzero" doc:"0 removes the limit."`
	MonthlyQuota  *int64         `json:"monthlyQuota,omitzero" doc:"0 removes the limit."`
	ExpiresAt     Optional[Time] `json:"expiresAt,omitzero" format:"date-time" doc:"Null means never."`
	TTL           *string        `json:"ttl,omitzero" doc:"Instead of expiresAt, counted from now: 12h or 90d."`
}

// The states of a key.
const (
	KeyIsActive  = "active"
	KeyIsExpired = "expired"
	KeyIsRevoked = "revoked"
)

// Key is a key as the API shows it.
type Key struct {
	ID            string     `json:"id"`
	Key           string     `json:"key,omitzero" doc:"The secret, shown only when the key is made."`
	Name          string     `json:"name"`
	Workspace     string     `json:"workspace"`
	Scopes        []string   `json:"scopes" nullable:"false"`
	Operator      bool       `json:"operator" doc:"An admin key of the workspace default, which controls the whole server."`
	RatePerMinute int64      `json:"ratePerMinute" doc:"0 is no limit."`
	MonthlyQuota  int64      `json:"monthlyQuota" doc:"0 is no limit."`
	CreatedAt     time.Time  `json:"createdAt"`
	RevokedAt     *time.Time `json:"revokedAt"`
	ExpiresAt     *time.Time `json:"expiresAt" doc:"Null if it never expires."`
	LastUsedAt    *time.Time `json:"lastUsedAt" doc:"To the minute. Null if no use is recorded."`
	CreatedBy     *Actor     `json:"createdBy,omitzero" doc:"Absent if it was not recorded."`
	State         string     `json:"state" enum:"active,expired,revoked"`
}

// Keys lists keys, oldest first.
type Keys struct {
	Keys []*Key `json:"keys" nullable:"false"`
}

// Usage is what a key did in a month.
type Usage struct {
	Key           string    `json:"key" doc:"The key's id."`
	Month         string    `json:"month" example:"2027-03"`
	Links         int64     `json:"links" doc:"The links it made, which the quota limits."`
	Requests      int64     `json:"requests"`
	RatePerMinute int64     `json:"ratePerMinute"`
	MonthlyQuota  int64     `json:"monthlyQuota"`
	ResetsAt      time.Time `json:"resetsAt" doc:"The end of the month."`
}

// SignIn trades a key for a cookie.
type SignIn struct {
	Key string `json:"key"`
}

// Session says who a browser is signed in as.
type Session struct {
	SignedIn  bool   `json:"signedIn"`
	SignInURL string `json:"signInUrl,omitzero" doc:"Where company sign-in starts, if it is set up. Add ?next= and a page's path."`

	Actor     *Actor     `json:"actor,omitzero"`
	KeyID     string     `json:"keyId,omitzero" doc:"Absent for a person."`
	Name      string     `json:"name,omitzero"`
	ExpiresAt *time.Time `json:"expiresAt,omitzero" doc:"When the session ends."`
	Workspace string     `json:"workspace,omitzero" doc:"The one that the request names if the caller may act in it, or else its first."`
	Scopes    []string   `json:"scopes,omitzero" doc:"In that workspace, with those that are implied."`
	Operator  *bool      `json:"operator,omitzero" doc:"Whether it may act in every workspace, and change domains and the blocklist."`
	Contacts  []string   `json:"contacts,omitzero" doc:"For a person with no workspace: the operators' addresses and groups."`

	DefaultTTL string `json:"defaultTtl,omitzero" doc:"The life of a link made without an expiry, such as 30d. Absent if that is for ever."`
	DeletedFor string `json:"deletedFor,omitzero" doc:"How long a deleted link can be restored."`
	CDNTTL     string `json:"cdnTtl,omitzero" doc:"How long a CDN may keep a link that has no cdnTtl. Absent if not at all."`
	CDNPurge   bool   `json:"cdnPurge,omitzero" doc:"Whether a change purges the CDN."`
	ReadOnly   bool   `json:"readOnly,omitzero" doc:"Whether the server refuses writes, for a move to another."`
}
