package shorten

import (
	"net/http"
	"strings"
	"time"

	"ringlet/idgen"
	"ringlet/internal/destination"
	"ringlet/internal/link"
)

// Expiry is when a link should end: at a time, after a span, or, with neither, never.
type Expiry struct {
	At    time.Time
	After time.Duration
}

// Request asks for one link. Zero fields take their defaults.
type Request struct {
	LongURL  string
	Alias    string
	Style    string
	Domain   string
	Title    string
	Tags     []string
	Ref      string
	Expiry   *Expiry
	Redirect *int
	CDNTTL   time.Duration
	// Fresh asks for a new link even if the request is a bare URL.
	Fresh bool
}

// draft is a checked request: a record that lacks only its code and ID.
type draft struct {
	record link.Record
	alias  string
	style  idgen.Style
}

// draft checks a request. Its result depends on nothing but its arguments, so
// a retry that passes the first attempt's basis makes the same record.
func (s *Service) draft(workspace string, req *Request, on basis) (draft, error) {
	d := draft{alias: req.Alias, style: s.cfg.Style}
	d.record = link.Record{Workspace: workspace, Ref: req.Ref, CDNTTL: req.CDNTTL, Shared: req.isBare(on)}
	redirect, expiry := req.Redirect, req.Expiry
	if redirect == nil {
		redirect = new(http.StatusFound)
	}
	if expiry == nil {
		expiry = &Expiry{After: on.defaultTTL}
	}
	fields := Edit{LongURL: &req.LongURL, Title: &req.Title, Tags: &req.Tags, Redirect: redirect, Expiry: expiry}
	err := s.apply(&d.record, &fields, on)
	if err != nil {
		return d, err
	}
	if err := s.checkDomain(req.Domain); err != nil {
		return d, err
	}
	if req.Style != "" {
		if d.style, err = idgen.ParseStyle(req.Style); err != nil {
			return d, link.Errorf(link.ErrInvalid, "style: %.40q is neither snowflake nor compact", req.Style)
		}
	}
	if req.Alias != "" {
		if err := link.CheckAlias(req.Alias); err != nil {
			return d, err
		}
	}
	return d, link.CheckRef(req.Ref)
}

// isBare reports whether a request gives a URL and nothing else. "Never
// expires" counts as something only where it overrides a default.
func (req *Request) isBare(on basis) bool {
	defaultExpiry := req.Expiry == nil || *req.Expiry == Expiry{} && on.defaultTTL == 0
	return defaultExpiry && !req.Fresh && len(req.Tags) == 0 && req.Redirect == nil && req.CDNTTL == 0 &&
		req.Alias == "" && req.Style == "" && req.Domain == "" && req.Title == "" && req.Ref == ""
}

func (s *Service) checkDomain(name string) error {
	if name != "" && !strings.EqualFold(name, s.cfg.Domain) {
		return link.Errorf(link.ErrInvalid, "domain: %.100q is not served here; leave it out or use %q", name, s.cfg.Domain)
	}
	return nil
}

// Edit changes the fields that are not nil.
type Edit struct {
	LongURL  *string
	Title    *string
	Tags     *[]string
	Expiry   *Expiry
	Redirect *int
	Disabled *bool
	CDNTTL   *time.Duration
}

// apply checks fields and sets them. Creates go through it too, so an edit
// cannot store what a create would refuse.
func (s *Service) apply(r *link.Record, e *Edit, on basis) (err error) {
	if e.LongURL != nil {
		if r.LongURL, err = s.cfg.Destinations.Clean(*e.LongURL); err != nil {
			return link.Errorf(link.ErrInvalid, "longUrl: %v", err)
		}
		r.Host = destination.Host(r.LongURL)
	}
	if e.Title != nil {
		if err := link.CheckTitle(*e.Title); err != nil {
			return err
		}
		r.Title = *e.Title
	}
	if e.Tags != nil {
		if r.Tags, err = link.CleanTags(*e.Tags); err != nil {
			return err
		}
	}
	if e.Redirect != nil {
		if err := link.CheckRedirect(*e.Redirect); err != nil {
			return err
		}
		r.Redirect = *e.Redirect
	}
	if e.Disabled != nil {
		r.Disabled = *e.Disabled
	}
	if e.CDNTTL != nil {
		r.CDNTTL = *e.CDNTTL
	}
	if e.Expiry != nil {
		return setExpiry(r, *e.Expiry, on)
	}
	return nil
}

func setExpiry(r *link.Record, e Expiry, on basis) error {
	if e == (Expiry{}) {
		r.ExpiresAt, r.PurgeAt = time.Time{}, time.Time{}
		return nil
	}
	if e.After != 0 {
		e.At = on.at.Add(e.After)
	}
	at := e.At.Truncate(time.Millisecond).UTC()
	switch {
	case !at.After(on.at):
		return link.Errorf(link.ErrInvalid, "expiresAt: %s is in the past; give a later time", at.Format(time.RFC3339))
	case at.Year() > 9999:
		return link.Errorf(link.ErrInvalid, "expiresAt: is after the year 9999; use null for a link that never expires")
	}
	r.ExpiresAt, r.PurgeAt = at, at.Add(on.goneFor)
	return nil
}
