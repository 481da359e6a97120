package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/transfer/option"
)

// Verifier says where a file's old short URLs are checked, and what reports on them. All fields are required.
type Verifier struct {
	// Domains are the server's, the default one first.
	Domains []*wire.Domain
	Visit   func(ctx context.Context, shortURLs []string) ([]wire.Arrival, error)
	Now     func() time.Time
	// Mismatch, Warning and Progress are called in the file's order. A row that cannot be read is a mismatch without a short URL.
	Mismatch func(line int, shortURL string, cause error)
	Warning  func(line int, detail error)
	Progress func(Verified)
}

// Verified counts the rows that are done, and their short URLs.
type Verified struct {
	Rows       int `json:"rows"`
	Matched    int `json:"matched"`
	Mismatched int `json:"mismatched"`
}

var errNoCode = errors.New("the row has no code, so there is no old short URL to check")

// verification is one run of [File.Verify].
type verification struct {
	Verifier
	Verified
	file    *File
	domains *domains
	// warned has the old hosts that have had their warning.
	warned map[string]bool
}

// Verify checks that each old short URL leads, on the server, to where the file says. It changes nothing.
func (f *File) Verify(ctx context.Context, with Verifier) (Verified, error) {
	d, err := newDomains(with.Domains, f.opts.Domain, "")
	if err == nil {
		err = f.scan(ctx)
	}
	if err := cmp.Or(err, f.checkWorkspaces()); err != nil {
		return Verified{}, err
	}
	d.chosen = true // a missing domain is a finding, and no reason to stop
	v := &verification{Verifier: with, file: f, domains: d, warned: map[string]bool{}}
	f.warnOfGaps(v.Warning)
	p := newPlanner(f, d, false)
	b := new(batch)
	for row, err := range f.rows(ctx) {
		var e entry
		if err == nil {
			e, err = p.plan(ctx, row)
		}
		if err != nil {
			return v.Verified, err
		}
		b.add(e)
		if b.links < batchLinks && b.bytes < batchBytes {
			continue
		}
		if err := v.check(ctx, b.entries); err != nil {
			return v.Verified, err
		}
		b = new(batch)
	}
	err = v.check(ctx, b.entries)
	return v.Verified, err
}

// check visits the short URLs of some rows, and reports on them.
func (v *verification) check(ctx context.Context, entries []entry) error {
	shortURLs := []string{}
	for _, e := range entries {
		for _, l := range e.links {
			shortURLs = append(shortURLs, v.shortURL(l))
		}
	}
	arrivals, err := v.Visit(ctx, shortURLs)
	if err != nil {
		return err
	}
	n := 0
	for _, e := range entries {
		v.Rows++
		if e.problem != nil {
			v.Mismatched++
			v.Mismatch(e.Line, "", e.problem)
		}
		for _, l := range e.links {
			v.report(e, l, shortURLs[n], &arrivals[n])
			n++
		}
	}
	v.Progress(v.Verified)
	return nil
}

func (v *verification) report(e entry, l *planned, shortURL string, got *wire.Arrival) {
	if l.Code == "" {
		v.Warning(e.Line, errNoCode)
		return
	}
	// The warnings of a closed link say only that it is closed.
	if l == e.links[0] && !l.wasClosed {
		for _, warning := range e.warnings {
			v.Warning(e.Line, warning)
		}
	}
	v.warnOfHost(e.Line, l)
	cause := v.compare(l, got)
	if cause == nil {
		v.Matched++
		return
	}
	v.Mismatched++
	v.Mismatch(e.Line, shortURL, cause)
}

// hasOwnHost is false for a link whose old host is unknown, or can never point here.
func (v *verification) hasOwnHost(l *planned) bool {
	return l.oldHost != "" && (v.domains.find(l.oldHost) != nil || !isPublic(l.oldHost))
}

// shortURL returns the address at which a link is checked: its old one, or else where an import puts it.
func (v *verification) shortURL(l *planned) string {
	base := v.domains.fallback.URL
	if v.hasOwnHost(l) {
		base = "https://" + l.oldHost
	}
	return base + "/" + link.Key{Code: l.Code}.Path()
}

// warnOfHost says once for each host that is not one of the server's what is checked.
func (v *verification) warnOfHost(line int, l *planned) {
	if v.domains.find(l.oldHost) != nil || v.warned[l.oldHost] || len(v.warned) == maxWarnedDomains {
		return
	}
	v.warned[strings.Clone(l.oldHost)] = true
	fallback := v.domains.fallback.Name
	switch {
	case v.hasOwnHost(l):
		v.Warning(line, fmt.Errorf(`this server does not have the domain %.100s, so the default domain answers for it, and it gets no `+
			`certificate; add it with "ringlet domain add", and import the links again`, l.oldHost))
	case l.oldHost != "":
		v.Warning(line, fmt.Errorf("%.100s is not yours to point at this server, so its old short URLs will never lead here; "+
			"their codes are checked on %s", l.oldHost, fallback))
	case v.file.opts.Domain == "":
		v.Warning(line, option.Errorf("the file names no domain, so its codes are checked on %s; %s picks another", fallback, option.Domain))
	}
}

// whyAbsent says why a short URL has no link.
func (v *verification) whyAbsent(l *planned, got *wire.Arrival) error {
	switch {
	case got.Domain == "":
		return errors.New("is no address that a visitor can open")
	case v.hasOwnHost(l) && v.domains.find(l.oldHost) == nil:
		return fmt.Errorf("this server does not have the domain %.100s, and the default one has no such link", l.oldHost)
	case v.hasOwnHost(l) && v.domains.find(l.oldHost).Name != got.Domain:
		return fmt.Errorf("the domain %s answers for this host, and has no such link", got.Domain)
	}
	return errors.New("this workspace has no such link")
}
