package links

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/visitor"
)

// Try says where a visitor of a link would go after an edit, which it does not save. A name without a code stands for a new link.
func (s *Service) Try(ctx context.Context, caller *access.Principal, name Name, edit Edit, as wire.TrialVisitor) (wire.TrialResult, error) {
	if err := caller.Require(access.Read); err != nil {
		return wire.TrialResult{}, err
	}
	facts, at, err := s.readVisitor(as)
	if err != nil {
		return wire.TrialResult{}, err
	}
	r, err := s.tried(ctx, caller, name, &edit)
	if err != nil {
		return wire.TrialResult{}, err
	}
	if s.cfg.Domains.ByID(r.Key.Domain).Removed {
		return wire.TrialResult{State: wire.StateDomainRemoved}, nil
	}
	if err := s.CountClicksUsed(ctx, &r); err != nil {
		return wire.TrialResult{}, err
	}
	env := *s.cfg.Env
	env.Now = func() time.Time { return at }
	return env.Try(&r, facts), nil
}

// tried returns the link that a trial is about.
func (s *Service) tried(ctx context.Context, caller *access.Principal, name Name, edit *Edit) (r link.Record, err error) {
	switch {
	case name.Code != "":
		r, err = s.Get(ctx, caller, name)
	case edit.LongURL == nil:
		err = link.Invalidf("give the code of a link, or describe a new one in edit, with its longUrl")
	default:
		r.Redirect = http.StatusFound
	}
	if err != nil {
		return r, err
	}
	if _, given := edit.Settings.NewPassword(); given {
		edit.Settings.SetPasswordHash("not needed")
	}
	return s.edited(s.Mended(r), edit, s.cfg.Now())
}

// readVisitor returns who visits in a trial, and when.
func (s *Service) readVisitor(as wire.TrialVisitor) (facts visitor.Facts, at time.Time, _ error) {
	var errs [6]error
	facts.Country, errs[0] = parseIfGiven("as.country", as.Country, link.ParseCountry)
	facts.Class.System, errs[1] = parseIfGiven("as.os", as.OS, link.ParseSystem)
	facts.Class.Device, errs[2] = parseIfGiven("as.device", as.Device, link.ParseDevice)
	facts.Language, errs[3] = parseIfGiven("as.language", as.Language, link.ParseLanguage)
	facts.Address, errs[4] = parseIfGiven("as.address", as.Address, parseAddress)
	facts.Country = cmp.Or(facts.Country, s.cfg.Places.Country(facts.Address))
	facts.Query = strings.TrimPrefix(strings.TrimSpace(as.Query), "?")
	at = s.cfg.Now()
	if as.At != "" {
		at, errs[5] = link.ParseTime("as.at", as.At)
	}
	return facts, at, cmp.Or(errs[:]...)
}

func parseIfGiven[T any](name, text string, parse func(name, text string) (T, error)) (value T, _ error) {
	if text = strings.TrimSpace(text); text == "" {
		return value, nil
	}
	return parse(name, text)
}

func parseAddress(name, text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return address, link.Invalidf("%s: %.60q is not an IP address, such as 203.0.113.7", name, text)
	}
	return address, nil
}
