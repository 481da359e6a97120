package access

import (
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// Scope is a set of permissions. The bits are stored.
type Scope uint8

// The scopes. Admin implies the others, and Write does not imply Read.
const (
	Read Scope = 1 << iota
	Write
	Admin
	// Operator is never stored. It is implied by Admin in [DefaultWorkspace], and covers what concerns all workspaces.
	Operator
	// SignedIn is never stored either. Every principal has it, even a person with no workspace.
	SignedIn
	// LoadClicks is what the old server of a move has on the new one. No key has it.
	LoadClicks
	// Edge is what an edge has on its origin. A key that has it has no other, not even SignedIn, and none implies it.
	Edge

	// AnyScope asks only for access to a workspace.
	AnyScope = Read | Write | Admin
)

// scopeNames has the name of each scope that a key may have, at its bit.
func scopeNames() []string { return []string{"read", "write", "admin", 6: "edge"} }

// ParseScopes reads one or more names of scopes.
func ParseScopes(names []string) (scope Scope, err error) {
	for _, name := range names {
		bit := slices.Index(scopeNames(), name)
		if bit < 0 || name == "" {
			return 0, link.Invalidf("scopes: %.40q is not one of read, write, admin and edge", name)
		}
		scope |= 1 << bit
	}
	if scope == 0 {
		return 0, link.Invalidf("scopes: is empty; give one or more of read, write and admin")
	}
	if scope&Edge != 0 && scope != Edge {
		return 0, link.Invalidf("scopes: edge cannot be combined with another; make a key for each")
	}
	return scope, nil
}

// Names reverses [ParseScopes].
func (s Scope) Names() []string {
	var names []string
	for bit, name := range scopeNames() {
		if s&(1<<bit) != 0 && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// scopesOf returns what a role may do, or zero if there is no such role.
func scopesOf(role wire.Role) Scope {
	switch role {
	case wire.Viewer:
		return Read
	case wire.Editor:
		return Read | Write
	case wire.Admin:
		return Admin
	}
	return 0
}

// Role returns the least role that has all the scopes.
func (s Scope) Role() wire.Role {
	switch {
	case s&Admin != 0:
		return wire.Admin
	case s&Write != 0:
		return wire.Editor
	}
	return wire.Viewer
}
