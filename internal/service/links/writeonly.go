package links

import (
	"errors"
	"slices"

	"ringlet/internal/link"
)

// A caller without the scope read learns no more of a link than it has said itself.

// redactCreate hides what a reused link may hold beyond the request: it was found by its code or import key, or has been edited.
// longURL is the request's, cleaned.
func (r *Result) redactCreate(req *Request, longURL string) {
	// A short link would lead from a ref to that recipient's destination.
	r.SameRefCount = len(r.SameRef)
	r.SameRef = nil
	asRequested := r.Err == nil && (!r.Reused || req.Alias == "" && req.Imported == nil && !r.Link.Edited)
	if asRequested {
		return
	}
	whole := r.redact()
	reveal(r, true, "disabled", &r.Link.Disabled, whole.Disabled)
	reveal(r, req.Settings.Values.Password != "", "hasPassword", &r.Link.Password, whole.Password)
	reveal(r, whole.ImportKey == "" && whole.LongURL == longURL, "longUrl", &r.Link.LongURL, whole.LongURL)
}

func (r *Result) redactEdit(e *Edit) {
	whole := r.redact()
	reveal(r, e.LongURL != nil, "longUrl", &r.Link.LongURL, whole.LongURL)
	reveal(r, e.Title != nil, "title", &r.Link.Title, whole.Title)
	reveal(r, e.Tags != nil, "tags", &r.Link.Tags, whole.Tags)
	reveal(r, e.Ref != nil, "ref", &r.Link.Ref, whole.Ref)
	reveal(r, e.Expiry != nil, "expiresAt", &r.Link.ExpiresAt, whole.ExpiresAt)
	reveal(r, e.Redirect != nil, "redirect", &r.Link.Redirect, whole.Redirect)
	reveal(r, e.Disabled != nil, "disabled", &r.Link.Disabled, whole.Disabled)
	settings, names := e.Settings.Pick(whole.Settings)
	r.Link.Settings = settings
	r.Only = append(r.Only, names...)
	if slices.Contains(names, "password") {
		r.Only = append(r.Only, "hasPassword")
	}
}

// redact leaves the result only its link's name, or its error in words that give nothing away. It returns the whole link.
func (r *Result) redact() link.Record {
	if known, ok := errors.AsType[*link.Error](r.Err); ok && known.Redacted != "" {
		r.Err = link.Errorf(known.Kind, "%s", known.Redacted)
	}
	whole := r.Link
	r.Link = link.Record{Key: whole.Key, ID: whole.ID}
	r.Before = nil
	r.Only = []string{"code", "shortUrl", "domain"}
	return whole
}

// reveal puts one field back into a redacted link.
func reveal[T any](r *Result, allowed bool, name string, field *T, value T) {
	if allowed && r.Err == nil {
		*field = value
		r.Only = append(r.Only, name)
	}
}
