package access

import (
	"strings"
	"time"
	"unicode"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

const maxNameBytes = 100

// Key is an API key without its secret. Its JSON is stored.
type Key struct {
	Principal
	CreatedAt time.Time  `json:"createdAt"`
	CreatedBy wire.Actor `json:"createdBy,omitzero"`
	RevokedAt time.Time  `json:"revokedAt,omitzero"`
	Hash      []byte     `json:"hash"`
	// LastUsedAt is set only in the keys that [Guard.List] and [Guard.Edit] return.
	LastUsedAt time.Time `json:"-"`
}

// State says whether the key works, as [wire.Key] does.
func (k *Key) State(now time.Time) string {
	switch {
	case !k.RevokedAt.IsZero():
		return wire.KeyIsRevoked
	case !k.ExpiresAt.IsZero() && !now.Before(k.ExpiresAt):
		return wire.KeyIsExpired
	}
	return wire.KeyIsActive
}

// limits is the part of a key that can be edited. Its JSON is stored.
type limits struct {
	RatePerMinute int64     `json:"ratePerMinute,omitzero"`
	MonthlyQuota  int64     `json:"monthlyQuota,omitzero"`
	ExpiresAt     time.Time `json:"expiresAt,omitzero"`
}

func (k *Key) limits() limits { return limits{k.RatePerMinute, k.MonthlyQuota, k.ExpiresAt} }

// with returns a copy of the key that has other limits.
func (k Key) with(l limits) *Key {
	k.RatePerMinute, k.MonthlyQuota, k.ExpiresAt = l.RatePerMinute, l.MonthlyQuota, l.ExpiresAt
	return &k
}

func (k *Key) checkLimits() error {
	switch {
	case k.RatePerMinute < 0 || k.MonthlyQuota < 0:
		return link.Invalidf("ratePerMinute and monthlyQuota must not be negative; leave one out for no limit")
	case k.Has(Edge) && (k.RatePerMinute > 0 || k.MonthlyQuota > 0):
		return link.Invalidf("ratePerMinute and monthlyQuota do not apply to an edge's key; leave them out")
	}
	return nil
}

func (k *Key) check() error {
	switch {
	case k.Name == "":
		return link.Invalidf("name: is empty; say who or what the key is for")
	case len(k.Name) > maxNameBytes || strings.ContainsFunc(k.Name, unicode.IsControl):
		return link.Invalidf("name: must be one line of at most %d bytes", maxNameBytes)
	case k.Has(Edge) && k.Workspace != DefaultWorkspace:
		return link.Invalidf("workspace: an edge serves all workspaces; leave it out")
	}
	if err := checkWorkspaceName(k.Workspace); err != nil {
		return err
	}
	return k.checkLimits()
}

// checkOperator refuses a key that gives more, or less, than its maker means to.
func (k *Key) checkOperator(meant *bool) error {
	switch {
	case meant == nil || *meant == k.Has(Operator):
		return nil
	case k.Has(Operator):
		return link.Invalidf(
			"operator: an admin key of the workspace %q controls the whole server; name another workspace, or ask for an operator", k.Workspace)
	}
	return link.Invalidf("operator: needs the scope admin and the workspace %q", DefaultWorkspace)
}

// event returns what the audit log says of a change to the key.
func (k *Key) event(caller *Principal, action wire.Action) wire.Event {
	return wire.Event{Actor: caller.Actor(), Action: action, Target: k.Name, Key: k.ID, Workspace: k.Workspace}
}
