package link

import (
	"iter"
	"slices"
)

// Destination is where a rule or a side of a split leads.
type Destination struct {
	URL string `json:"url"`
	// Host is as in [Record].
	Host string `json:"host,omitempty"`
}

func (d *Destination) clean(field string, destinations Destinations) (err error) {
	d.URL, d.Host, err = destinations.Clean(field, d.URL)
	return err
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
func (r *Record) URLs() []string {
	urls := []string{r.LongURL}
	for url := range r.RoutedURLs() {
		if !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	if r.FallbackURL != "" && !slices.Contains(urls, r.FallbackURL) {
		urls = append(urls, r.FallbackURL)
	}
	return urls
}
