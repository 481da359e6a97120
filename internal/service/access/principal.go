// Package access decides which keys and people may use the API, where, and how much.
// Keys reach the store only as hashes.
package access

import (
	"fmt"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// DefaultWorkspace holds the links made with the server's own admin key.
const DefaultWorkspace = "default"

// Principal is who makes a call, a key or a person, in one workspace. Every service method
// that acts for a caller takes one and checks it. Its JSON is stored as part of a [Key].
type Principal struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Workspace is empty for a person who has none, or has several and names none.
	Workspace string `json:"workspace"`
	Scopes    Scope  `json:"scopes"`
	// RatePerMinute limits requests, and MonthlyQuota the links made. Zero is no limit.
	RatePerMinute int64     `json:"ratePerMinute,omitzero"`
	MonthlyQuota  int64     `json:"monthlyQuota,omitzero"`
	ExpiresAt     time.Time `json:"expiresAt,omitzero"`

	// Named says that the request named the workspace.
	Named bool `json:"-"`
	// Guest marks an operator in a workspace of which they are not an admin in their own right.
	Guest bool `json:"-"`
	// Job is the job that acts for the principal, if one does.
	Job link.ID `json:"-"`
	// roles has a person's scopes in each of their workspaces. It is nil for a key.
	roles map[string]Scope
}

// IsPerson tells a person from a key.
func (p *Principal) IsPerson() bool { return p.roles != nil }

// Actor returns the principal as history and the audit log name it.
func (p *Principal) Actor() wire.Actor {
	if p.IsPerson() {
		return wire.Actor{Kind: wire.ActorPerson, Name: p.Name, ID: p.ID}
	}
	return wire.Actor{Kind: wire.ActorKey, Name: p.Name, ID: p.ID}
}

// Event returns an event of the principal's doing, in its workspace.
func (p *Principal) Event(action wire.Action, target string) wire.Event {
	return wire.Event{Actor: p.Actor(), Action: action, Target: target, Workspace: p.Workspace}
}

// ServerEvent is [Principal.Event] for what concerns the whole server, and so only operators.
func (p *Principal) ServerEvent(action wire.Action, target string) wire.Event {
	return wire.Event{Actor: p.Actor(), Action: action, Target: target, Workspace: DefaultWorkspace}
}

// Allowed returns the principal's scopes, with those that they imply.
func (p *Principal) Allowed() Scope {
	switch {
	case p.Scopes&Edge != 0:
		return Edge
	case p.Scopes&Admin == 0:
		return p.Scopes | SignedIn
	case p.Workspace == DefaultWorkspace:
		return AnyScope | SignedIn | Operator
	}
	return p.Scopes | AnyScope | SignedIn
}

// Has reports whether the principal has any of the scopes.
func (p *Principal) Has(scopes Scope) bool { return p.Allowed()&scopes != 0 }

// Require refuses a principal that has none of the scopes.
func (p *Principal) Require(scopes Scope) error {
	switch {
	case p.Has(scopes):
		return nil
	case p.IsPerson():
		return p.refusePerson(scopes)
	case p.Has(Edge):
		return link.Errorf(link.ErrForbidden, `this key is an edge's, and works only for "ringlet edge"; use another`)
	case scopes == Edge:
		return link.Errorf(link.ErrForbidden, `an edge needs a key with the scope edge; an operator makes one with "ringlet key create"`)
	case scopes != Operator:
		return link.Errorf(link.ErrForbidden, "this key lacks the scope %s; use one that has it", strings.Join(scopes.Names(), " or "))
	case p.Has(Admin):
		return link.Errorf(link.ErrForbidden, "this concerns all workspaces, so it needs an admin key of the workspace %q", DefaultWorkspace)
	}
	return p.Require(Admin)
}

func (p *Principal) refusePerson(scopes Scope) error {
	switch {
	case len(p.roles) == 0:
		return noAccess("you are not a member of any workspace; ask an admin to add you")
	case scopes == Operator:
		return link.Errorf(link.ErrForbidden, "this concerns all workspaces, so only an operator may do it")
	case p.Workspace == "":
		return link.Invalidf("you are a member of several workspaces; name one in the header %s", wire.HeaderWorkspace)
	}
	return link.Errorf(link.ErrForbidden, "your role in %q is %s, and this needs %s; ask an admin of that workspace",
		p.Workspace, p.Scopes.Role(), scopes.Role())
}

func noAccess(format string, args ...any) error {
	return &link.Error{Kind: link.ErrForbidden, Reason: wire.ReasonNoAccess, Detail: fmt.Sprintf(format, args...)}
}

// scopesIn returns what the principal may do in any workspace, if it is no operator.
func (p *Principal) scopesIn(workspace string) Scope {
	if workspace == p.Workspace {
		return p.Scopes
	}
	return p.roles[workspace]
}

// manages reports whether the principal may make, see and revoke a workspace's keys.
func (p *Principal) manages(workspace string) bool {
	return p.Has(Operator) || p.Has(Admin) && p.Workspace == workspace
}

// checkMayGrant refuses a principal that would get around its own limits by giving access that lasts until a time, zero for ever.
func (p *Principal) checkMayGrant(until time.Time) error {
	switch {
	case p.RatePerMinute > 0 || p.MonthlyQuota > 0:
		return link.Errorf(link.ErrForbidden, "this key has a rate or a quota, which this would get around; ask an admin whose key has none")
	case !p.ExpiresAt.IsZero() && (until.IsZero() || until.After(p.ExpiresAt)):
		return link.Errorf(link.ErrForbidden, "this key expires at %s, and cannot give access that lasts longer; ask an admin whose key does not",
			p.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}
