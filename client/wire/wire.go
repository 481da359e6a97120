// Package wire holds the JSON bodies of Ringlet's HTTP API. The server and
// package client both use these types, and the OpenAPI document is made from them.
package wire

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Optional is a field that is absent, null or a value. The zero Optional is absent.
type Optional[T any] struct {
	// Value is zero unless a value is given.
	Value T
	// Given is set for a value and for null.
	Given bool
	Null  bool
}

// Some returns a field with a value.
func Some[T any](value T) Optional[T] { return Optional[T]{Value: value, Given: true} }

// Null returns a field that is null, which clears it.
func Null[T any]() Optional[T] { return Optional[T]{Given: true, Null: true} }

// MarshalJSON writes the value, or null. A switch is cleared with false.
func (o Optional[T]) MarshalJSON() ([]byte, error) {
	if o.Null && !o.isSwitch() {
		return []byte("null"), nil
	}
	return json.Marshal(o.Value, json.Deterministic(true))
}

// UnmarshalJSON reads a value or null.
func (o *Optional[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, o) }

// UnmarshalJSONFrom is UnmarshalJSON under the decoder's options.
func (o *Optional[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	null := d.PeekKind() == 'n'
	// A switch is cleared with false, so for it null counts as absent.
	if !null || !o.isSwitch() {
		o.Given, o.Null = true, null
	}
	return json.UnmarshalDecode(d, &o.Value)
}

func (o Optional[T]) isSwitch() bool {
	_, is := any(o.Value).(bool)
	return is
}

// Time is an RFC 3339 time as it is written, such as 2030-01-31T18:00:00Z.
type Time string

// At returns a field that holds a time.
func At(t time.Time) Optional[Time] { return Some(Time(t.UTC().Format(time.RFC3339Nano))) }

// Parse reads the time. The letters T and Z may be in either case.
func (t Time) Parse() (time.Time, error) { return time.Parse(time.RFC3339, strings.ToUpper(string(t))) }

// The reasons of a [Problem].
const (
	// ReasonAliasExpired marks the conflict with a workspace's own expired link, which can be revived or replaced.
	ReasonAliasExpired = "alias-expired"
	// ReasonOtherWorkspace tells an operator that the link is in the problem's Workspace.
	ReasonOtherWorkspace = "other-workspace"
	// ReasonNoAccess says that the caller may not act in the workspace that the request names, or in any.
	ReasonNoAccess = "no-access"
	// ReasonUpgradePending marks the conflict of a setting with nodes of an older version. The same request works once they have gone.
	ReasonUpgradePending = "upgrade-pending"
	// ReasonReadOnly marks a write that was refused because the server is moving to another. Nothing was changed.
	ReasonReadOnly = "read-only"
	// ReasonLeft marks a row of an import whose link is not updated, because it was made, edited or deleted here.
	ReasonLeft = "left"
)

// Problem is an error as RFC 9457 writes it.
type Problem struct {
	Type   string `json:"type" example:"about:blank"`
	Title  string `json:"title" doc:"The name of the status."`
	Status int    `json:"status"`
	Detail string `json:"detail" doc:"What is wrong and what to change."`
	Reason string `json:"reason,omitzero" enum:"alias-expired,other-workspace,no-access,upgrade-pending,read-only,left" doc:"For programs."`

	Workspace string `json:"workspace,omitzero" doc:"With the reason other-workspace: where the link is."`
}

func (p *Problem) Error() string { return p.Detail }
