package links

import (
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/link/destination"
)

// editedByTag returns a link after an edit of its tag, which reaches all its destinations.
func (s *Service) editedByTag(current *link.Record, e *TagEdit, now time.Time) (link.Record, error) {
	edited, err := s.edited(*current, &e.Edit, now)
	switch {
	case err != nil:
	case e.Prefix != nil:
		err = s.replacePrefix(&edited, e.Prefix)
	case e.LongURL != nil:
		// A rule or a side that led to the long URL goes along with it.
		err = edited.ReplaceRoutedURLs(s.cfg.Domains, func(url string) string {
			if url == current.LongURL {
				return edited.LongURL
			}
			return url
		})
	}
	return edited, err
}

func (s *Service) replacePrefix(r *link.Record, p *wire.Prefix) error {
	mark := xxhash.Sum64String(p.From+"\x00"+p.To) | 1
	if r.Retarget == mark {
		return nil
	}
	return r.ReplaceURLs(s.cfg.Domains, func(url string) string {
		rest, matches := cutPrefix(url, p.From)
		// Where the new prefix extends the old one, a destination that has it is right already.
		_, hasNew := cutPrefix(url, p.To)
		if !matches || strings.HasPrefix(p.To, p.From) && hasNew {
			return url
		}
		r.Retarget = mark
		return p.To + rest
	})
}

// firstRetargeted returns the first destination in which two versions of a link differ, or else their long URL.
func firstRetargeted(before, after *link.Record) (from, to string) {
	urls := func(r *link.Record) []string {
		return append(slices.AppendSeq([]string{r.LongURL}, r.RoutedURLs()), r.FallbackURL)
	}
	old, next := urls(before), urls(after)
	for i := range min(len(old), len(next)) {
		if old[i] != next[i] {
			return old[i], next[i]
		}
	}
	return before.LongURL, after.LongURL
}

// leadsElsewhere reports whether a rule or a side has another destination than the long URL.
func leadsElsewhere(r *link.Record) bool {
	for url := range r.RoutedURLs() {
		if url != r.LongURL {
			return true
		}
	}
	return false
}

// spelled returns a prefix as a stored destination would spell it.
func spelled(prefix string) string {
	if cleaned, err := new(destination.Policy).Clean(prefix); err == nil {
		return cleaned
	}
	return prefix // such as http://
}

// cutPrefix does not take a prefix that ends in a host for the start of a longer host.
func cutPrefix(url, prefix string) (rest string, found bool) {
	rest, found = strings.CutPrefix(url, prefix)
	_, afterScheme, _ := strings.Cut(prefix, "://")
	endsInHost := afterScheme != "" && !strings.ContainsAny(afterScheme, "/?#")
	return rest, found && (!endsInHost || rest == "" || strings.ContainsAny(rest[:1], "/?#:"))
}
