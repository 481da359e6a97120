package link

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"ringlet/internal/link/destination"
)

// Destination is where a rule or a side of a split leads.
type Destination struct {
	URL string `json:"url"`
}

func (d *Destination) clean(field string, destinations Destinations) (err error) {
	d.URL, _, err = destinations.Clean(field, d.URL)
	return err
}

func urlField(list string, i int) string { return fmt.Sprintf("%s[%d].longUrl", list, i) }

// replace checks only a URL that changes, so that one blocked destination does not keep the others from being mended.
func (d *Destination) replace(field string, destinations Destinations, with func(url string) string) error {
	url := with(d.URL)
	if url == d.URL {
		return nil
	}
	d.URL = url
	return d.clean(field, destinations)
}

// ReplaceRoutedURLs gives each rule and side the destination that a function returns for its own.
func (s *Settings) ReplaceRoutedURLs(destinations Destinations, with func(url string) string) (err error) {
	// Other records share the lists.
	s.Rules = slices.Clone(s.Rules)
	s.Split = slices.Clone(s.Split)
	for i := range s.Rules {
		err = cmp.Or(err, s.Rules[i].replace(urlField("rules", i), destinations, with))
	}
	for i := range s.Split {
		err = cmp.Or(err, s.Split[i].replace(urlField("split", i), destinations, with))
	}
	return cmp.Or(err, checkRulesSize(s.Rules))
}

// ReplaceURLs is [Settings.ReplaceRoutedURLs] for all of a link's destinations.
func (r *Record) ReplaceURLs(destinations Destinations, with func(url string) string) error {
	var err error
	if url := with(r.LongURL); url != r.LongURL {
		r.LongURL, r.Host, err = destinations.Clean("longUrl", url)
	}
	fallback := Destination{URL: r.FallbackURL}
	if fallback.URL != "" {
		err = cmp.Or(err, fallback.replace("fallbackUrl", destinations, with))
	}
	r.FallbackURL = fallback.URL
	return cmp.Or(err, r.ReplaceRoutedURLs(destinations, with))
}

// RoutedURLs yields the destinations of a link's rules and split. One may come more than once.
func (s *Settings) RoutedURLs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range s.Rules {
			if !yield(s.Rules[i].URL) {
				return
			}
		}
		for i := range s.Split {
			if !yield(s.Split[i].URL) {
				return
			}
		}
	}
}

// URLs returns every destination of the link once, the long URL first.
func (r *Record) URLs() []string { return append([]string{r.LongURL}, r.otherURLs()...) }

// otherURLs returns the link's destinations but the long URL, each once. For most links it allocates nothing.
func (r *Record) otherURLs() (urls []string) {
	add := func(url string) {
		if url != "" && url != r.LongURL && !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	for url := range r.RoutedURLs() {
		add(url)
	}
	add(r.FallbackURL)
	return urls
}

// OtherHosts returns the hosts of the link's destinations but that of the long URL, each once.
func (r *Record) OtherHosts() (hosts []string) {
	for _, url := range r.otherURLs() {
		if host := destination.Host(url); host != "" && host != r.Host && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
