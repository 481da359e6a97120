package stats

import (
	"context"
	"errors"
	"maps"
	"slices"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
)

const (
	// maxExamples bounds the links that are read for one destination, after many have gone.
	maxExamples = 6
	// parallelism bounds the links that are read at once.
	parallelism = 32
)

// nameURLs lists the destinations in a link's report.
func (s *Service) nameURLs(ctx context.Context, caller *access.Principal, report *clicks.Report, of *link.Record) (err error) {
	var wanted unnamed
	for i := range report.Sent {
		wanted = append(wanted, &report.Sent[i])
	}
	if wanted.name(of.URLs()) {
		err = s.Links.WalkVersions(ctx, caller, of.Key, func(r *link.Record) bool { return wanted.name(r.URLs()) })
	}
	report.ListDestinations()
	return unlessUnavailable(err)
}

// namePages lists the destinations in the report of a tag or a workspace. In each round, those without a name try their next example.
func (s *Service) namePages(ctx context.Context, caller *access.Principal, report *clicks.Report) (err error) {
	for round := 0; round < maxExamples && err == nil; round++ {
		byExample := map[link.Key]unnamed{}
		for i, d := range report.Sent {
			if d.URL == "" && round < len(d.Examples) {
				byExample[d.Examples[round]] = append(byExample[d.Examples[round]], &report.Sent[i])
			}
		}
		keys := slices.Collect(maps.Keys(byExample))
		errs := make([]error, len(keys))
		// One link's error must not keep the others from being read.
		_ = fanout.Each(len(keys), parallelism, func(i int) error {
			wanted := byExample[keys[i]]
			errs[i] = s.Links.WalkVersions(ctx, caller, keys[i], func(r *link.Record) bool { return wanted.name(pagesOf(r)) })
			return nil
		})
		err = errors.Join(errs...)
	}
	report.ListDestinations()
	return unlessUnavailable(err)
}

// unlessUnavailable lets statistics be read without the majority that a history needs. Former destinations are unknown meanwhile.
func unlessUnavailable(err error) error {
	if errors.Is(err, link.ErrUnavailable) {
		return nil
	}
	return err
}

// pagesOf returns what a link's destinations can be counted under.
func pagesOf(r *link.Record) (pages []string) {
	for _, url := range r.URLs() {
		// While a mend is under way, a click may be counted without the split that it followed.
		pages = append(pages, clicks.Page(url, r.Split), clicks.Page(url, nil))
	}
	return pages
}

// unnamed are destinations whose URLs are being looked for.
type unnamed []*clicks.Destination

// name gives the URLs to the destinations that have their hashes, and reports whether any is left without.
func (u *unnamed) name(urls []string) (left bool) {
	for _, url := range urls {
		hash := clicks.HashOf(url)
		if i := slices.IndexFunc(*u, func(d *clicks.Destination) bool { return d.Hash == hash }); i >= 0 {
			(*u)[i].URL = url
			*u = slices.Delete(*u, i, i+1)
		}
	}
	return len(*u) > 0
}
