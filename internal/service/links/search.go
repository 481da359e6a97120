package links

import (
	"slices"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/link/destination"
	"ringlet/internal/link/words"
)

// search is a query's text, read in each way that it can be. A field is empty where it cannot.
type search struct {
	text, url, host string
	// keys are where the text would be as a code or a short URL. The first shortURLs of them are the latter.
	keys      []link.Key
	shortURLs int
	// titleWords must be whole words of a title. They also find a link that has no [link.Record.SearchedText].
	titleWords []string

	starts words.Query
	// If the text is a URL or a host, a link must also have its address as it is written, and its parameters.
	address    string
	hasScheme  bool
	parameters []string
}

func (s *Service) newSearch(text string) *search {
	// A stored destination is found by its exact text, even one that a create would refuse.
	q := &search{text: text, url: text, titleWords: link.Words(text), starts: words.ParseQuery(text)}
	// With no policy, so that links to a host that was blocked since are found.
	if url, err := new(destination.Policy).Clean(text); err == nil {
		q.readURL(url)
	}
	if key, ok := s.cfg.Domains.KeyOf(text); ok {
		q.keys = append(q.keys, key)
		// Whoever has checked a link may pass on the URL of its preview.
		if code, isPreview := strings.CutSuffix(key.Code, "+"); isPreview && link.PossibleCode(code) {
			q.keys = append(q.keys, link.Key{Domain: key.Domain, Code: code})
		}
		q.shortURLs = len(q.keys)
	}
	if link.PossibleCode(text) {
		for _, domain := range s.cfg.Domains.All() {
			q.keys = append(q.keys, link.Key{Domain: domain.ID, Code: text})
		}
	}
	return q
}

// readURL reads the text as a URL, given its cleaned form.
func (q *search) readURL(url string) {
	q.url = url
	if !strings.ContainsAny(q.text, "/?#:") {
		q.host = destination.Host(url)
	}
	q.hasScheme = strings.Contains(q.text, "://")
	// Plain words pass for a host, and with a colon for an app's URL.
	if !q.hasScheme && (!strings.Contains(q.text, ".") || !strings.Contains(url, "://")) {
		return
	}
	address := words.Address(url)
	q.starts = words.ParseQuery(address)
	q.address = words.Fold(strings.TrimSuffix(address, "/"))
	q.parameters = parameters(url)
}

// parameters returns the fields of a URL's query, and its fragment.
func parameters(url string) []string {
	start := strings.IndexAny(url, "?#")
	if start < 0 {
		return nil
	}
	return strings.FieldsFunc(url[start:], func(r rune) bool { return strings.ContainsRune("?&#", r) })
}

// isShortURL reports whether the text is the short URL of a key.
func (q *search) isShortURL(key link.Key) bool { return slices.Contains(q.keys[:q.shortURLs], key) }

// sets returns sets that together hold every match, but for those by code. listed gives the set of a term.
func (q *search) sets(c *candidates, workspace string, listed func(link.Term) set) union {
	of := func(kind link.TermKind, value string) set { return listed(link.NewTerm(workspace, kind, value)) }
	sets := union{of(link.ByRef, q.text), of(link.ByTag, q.text), of(link.ByURL, q.url), of(link.BySharedURL, q.url)}
	if q.host != "" {
		sets = append(sets, of(link.ByHost, q.host))
	}
	var titles, starts []set
	for _, word := range q.titleWords {
		titles = append(titles, of(link.ByWord, word))
	}
	for _, keys := range q.starts.Keys() {
		var anyKey union
		for _, key := range keys {
			anyKey = append(anyKey, listed(link.StartTerm(workspace, key)))
		}
		starts = append(starts, anyKey)
	}
	for _, all := range [][]set{titles, starts} {
		if len(all) > 0 {
			sets = append(sets, c.newIntersection(all...))
		}
	}
	return sets
}

func (q *search) matches(r *link.Record) bool {
	return slices.Contains(q.keys, r.Key) || r.Ref == q.text || slices.Contains(r.Tags, q.text) ||
		slices.Contains(r.URLs(), q.url) || q.host != "" && (r.Host == q.host || slices.Contains(r.OtherHosts(), q.host)) ||
		len(q.titleWords) > 0 && containsAll(link.Words(r.Title), q.titleWords) || q.matchesStarts(r)
}

func (q *search) matchesStarts(r *link.Record) bool {
	text := r.SearchedText()
	if !q.starts.Matches(text) || !slices.ContainsFunc(r.URLs(), q.allowsURL) {
		return false
	}
	return q.hasScheme || strings.Contains(words.Fold(text), q.address)
}

// allowsURL reports whether a destination has the text's parameters and, if the text is a whole URL, starts as it does.
func (q *search) allowsURL(url string) bool {
	return containsAll(parameters(url), q.parameters) && (!q.hasScheme || strings.HasPrefix(words.Fold(words.Address(url)), q.address))
}

func containsAll(have, want []string) bool {
	return !slices.ContainsFunc(want, func(w string) bool { return !slices.Contains(have, w) })
}
