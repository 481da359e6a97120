package links

import (
	"cmp"
	"net/http"
	"reflect"
	"time"

	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Expiry is when a link should end: at a time, after a span, or, with neither, never.
type Expiry struct {
	At    time.Time
	After time.Duration
	// MayBePast allows a time that has come. It is no part of the hash of an imported row.
	MayBePast bool `json:"-"`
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
	Settings link.SettingsEdit
	// Fresh asks for a new link even if the request is a bare URL.
	Fresh bool
	// Imported is set for a row of an import, whose code is in Alias.
	Imported *Imported
	// Replace lets Alias take the place of the workspace's own expired or used-up link.
	Replace bool
}

// draft is a checked request: a record that lacks only its code and ID.
type draft struct {
	record  link.Record
	alias   string
	style   idgen.Style
	replace bool
	// imported is nil unless the request is a row of an import.
	imported *Imported
}

// draft checks a request. Its result depends on nothing but its arguments, so
// a retry that passes the first attempt's basis makes the same record.
func (s *Service) draft(caller *access.Principal, req *Request, on basis) (draft, error) {
	d := draft{alias: req.Alias, style: s.cfg.Style, replace: req.Replace, imported: req.Imported}
	d.record = link.Record{
		Workspace: caller.Workspace, Origin: req.origin(), CreatedBy: caller.Actor(), CreatedIn: caller.Job, Ref: req.Ref, Indexed: true,
	}
	if req.isBare(on) {
		d.record.Shared = true
		d.record.SharedWith = caller.ID
	}
	fields := Edit{
		LongURL: &req.LongURL, Title: &req.Title, Tags: &req.Tags, Settings: req.Settings,
		Redirect:  cmp.Or(req.Redirect, new(http.StatusFound)),
		Expiry:    cmp.Or(req.Expiry, &Expiry{After: on.defaultTTL}),
		mayBePast: req.Imported != nil,
	}
	if req.origin() == link.Imported && req.Expiry == nil {
		fields.Expiry = &Expiry{} // it never expired where it came from
	}
	if err := s.apply(&d.record, &fields, on); err != nil {
		return d, err
	}
	domain, err := s.cfg.Domains.Named(req.Domain)
	if err != nil {
		return d, err
	}
	d.record.Key.Domain = domain.ID
	if domain.Removed {
		return d, link.Invalidf("domain: %s was removed; add it again, or choose another", domain.Name)
	}
	if !domain.Allows(caller.Workspace) {
		return d, link.Errorf(link.ErrForbidden, "domain: %s is kept to other workspaces; choose another, or ask an operator", domain.Name)
	}
	if req.Style != "" {
		if d.style, err = idgen.ParseStyle(req.Style); err != nil {
			return d, link.Invalidf("style: %.40q is neither snowflake nor compact", req.Style)
		}
	}
	switch {
	case req.Imported != nil:
		err = req.Imported.apply(&d, on)
	case req.Alias != "":
		err = link.CheckAlias(req.Alias)
	case req.Replace:
		err = link.Invalidf("replace: needs an alias, which names the expired link to replace")
	}
	return d, cmp.Or(err, link.CheckRef(req.Ref))
}

func (req *Request) origin() link.Origin {
	switch {
	case req.Alias == "":
		return link.Generated
	case req.Imported != nil:
		return link.Imported
	}
	return link.Chosen
}

// isBare reports whether a request gives a URL and nothing else. A field that is not cleared here counts as something.
func (req *Request) isBare(on basis) bool {
	rest := *req
	rest.LongURL = ""
	if len(rest.Tags) == 0 {
		rest.Tags = nil
	}
	if rest.Settings.Values.IsDefault() {
		rest.Settings = link.SettingsEdit{}
	}
	// "Never expires" counts only where it overrides a default.
	if rest.Expiry != nil && *rest.Expiry == (Expiry{}) && on.defaultTTL == 0 {
		rest.Expiry = nil
	}
	return reflect.ValueOf(rest).IsZero()
}
