package link

import (
	"errors"
	"fmt"
	"time"
)

// The kinds of error. Each has one HTTP status; any other error is a failure
// of the store, after which a write may or may not have happened.
var (
	ErrInvalid     = errors.New("invalid")
	ErrTooLarge    = errors.New("too large")
	ErrNotFound    = errors.New("not found")
	ErrGone        = errors.New("gone")
	ErrConflict    = errors.New("conflict")
	ErrStale       = errors.New("stale")
	ErrForbidden   = errors.New("forbidden")
	ErrLimited     = errors.New("limited")
	ErrNoSpace     = errors.New("no space")
	ErrUnavailable = errors.New("unavailable")
)

// Error is an error of one kind, with a sentence meant for the API's caller.
type Error struct {
	Kind   error
	Detail string
	// Redacted, if set, stands in for Detail where the caller may not read links.
	Redacted string
	// Reason, if set, lets a program tell this error from others of its kind.
	Reason string
	// Workspace is where a link is that an operator looked for elsewhere.
	Workspace string
	// RetryAfter is how long an [ErrLimited] lasts, or an [ErrUnavailable] that is meant.
	RetryAfter time.Duration
}

// Errorf returns an [Error]. The text should say what to change.
func Errorf(kind error, format string, args ...any) error {
	return &Error{Kind: kind, Detail: fmt.Sprintf(format, args...)}
}

// Invalidf returns an [Error] of the kind [ErrInvalid], for bad input.
func Invalidf(format string, args ...any) error { return Errorf(ErrInvalid, format, args...) }

func (e *Error) Error() string { return e.Detail }
func (e *Error) Unwrap() error { return e.Kind }

// Limited returns an [Error] of the kind [ErrLimited].
func Limited(retryAfter time.Duration, format string, args ...any) error {
	return &Error{Kind: ErrLimited, Detail: fmt.Sprintf(format, args...), RetryAfter: retryAfter}
}
