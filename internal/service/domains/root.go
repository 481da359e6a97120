package domains

import (
	"errors"
	"net/url"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/link/destination"
)

// AppPath is where the web app is, on every domain.
const AppPath = "/-/"

// setRootURL sets where a domain's / leads, if that is given. Of this server's own addresses, only the web app's cannot loop.
func (s *Set) setRootURL(d *Domain, given *string, name string) error {
	if given == nil {
		return nil
	}
	if app, ok := s.appAddress(strings.TrimSpace(*given), name); ok {
		d.RootURL = app
		return nil
	}
	if _, err := s.cfg.Policy.Clean(*given); errors.Is(err, destination.ErrOwn) {
		return link.Invalidf("rootUrl: %v, or %s for the web app", err, AppPath)
	}
	return s.setURL(&d.RootURL, given, "rootUrl", name)
}

// appAddress returns the usual spelling of the web app's address, on the named domain or the default one, if typed is that.
func (s *Set) appAddress(typed, name string) (address string, ok bool) {
	origin, found := strings.CutSuffix(strings.TrimSuffix(typed, "/")+"/", AppPath)
	if !found {
		return "", false
	}
	if origin == "" {
		return AppPath, true
	}
	if !strings.Contains(origin, "://") {
		origin = s.cfg.Base.Scheme + "://" + origin
	}
	parsed, err := url.Parse(origin)
	switch {
	case err != nil || !strings.EqualFold(origin, "https://"+parsed.Host) && !strings.EqualFold(origin, "http://"+parsed.Host):
		return "", false
	case strings.EqualFold(parsed.Host, s.cfg.Base.Host), strings.EqualFold(parsed.Hostname(), name):
		return strings.ToLower(origin) + AppPath, true
	}
	return "", false
}
