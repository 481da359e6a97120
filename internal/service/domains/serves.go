package domains

import "ringlet/internal/link/shorturl"

// Serves reports whether a host has links here in its own right, and not merely as one of those that the default domain answers for.
func (s *Set) Serves(host string) bool {
	name := shorturl.ParseHost(host).Name
	if d := s.hosts().byName[name]; d != nil {
		return !d.Removed
	}
	return name == s.baseHost()
}
