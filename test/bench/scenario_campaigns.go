package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"ringlet/test/rig"
)

const (
	pageSize    = 50
	timedRounds = 50
	// These are the targets: the time at the full size, and that as a multiple of the time at a tenth of it.
	mostPageMillis = 200
	mostPageGrowth = 2
)

func campaignsOnEmbedded(ctx context.Context, l *lab) ([]figure, error) {
	return l.compareCampaigns(ctx, "the embedded store", l.duration, l.startUnpinned)
}

func campaignsOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	// Clicks are rolled up once they are 15 s old, and the JVM needs as long to compile the reads.
	return l.compareCampaigns(ctx, "Cassandra", 4*l.duration, func() (*rig.Node, error) {
		k, err := l.emptyKeyspace(ctx)
		if err != nil {
			return nil, err
		}
		return k.migrateAndStart(l)
	})
}

// A page is what a person waits for: one or more calls, made one after another.
type page struct {
	name  string
	calls []call
}

// A call must answer with at least so many items in one of its lists.
type call struct {
	path, list string
	items      int
}

func (s *campaignStore) pages() []page {
	month := time.Now().AddDate(0, 0, -29).Format(time.DateOnly)
	recipients := "/links?tag=" + campaignTag(campaigns/2)
	return []page{
		{"A search for two words, with one match", []call{{"/links?q=newsletter+june", "links", 1}}},
		{"A search for a common word", []call{{"/links?q=newsletter", "links", pageSize}}},
		{"A search for the start of a word", []call{{"/links?q=webin", "links", min(pageSize, s.size/1000)}}},
		{"The campaign list", []call{{"/tags", "tags", pageSize}}},
		{"A search for the oldest campaign", []call{{"/tags?q=summer-f", "tags", 1}}},
		{"The home page", []call{{"/stats?from=" + month, "topTags", 1}, {"/links", "links", pageSize}}},
		{"A page of who clicked", []call{{recipients + "&clicked=true", "links", min(pageSize, s.clicked())}}},
		{"A page of who did not", []call{{recipients + "&clicked=false", "links", min(pageSize, s.recipients-s.clicked())}}},
	}
}

// load returns the milliseconds that a page takes.
func (p page) load(node *rig.Node) (float64, error) {
	began := time.Now()
	for _, c := range p.calls {
		var answer map[string]any
		if err := node.Call(http.MethodGet, "/api/v1"+c.path, nil, &answer, http.StatusOK); err != nil {
			return 0, err
		}
		if items, _ := answer[c.list].([]any); len(items) < c.items {
			return 0, fmt.Errorf("%s has %d %s, not %d", c.path, len(items), c.list, c.items)
		}
	}
	return time.Since(began).Seconds() * 1000, nil
}

// compareCampaigns times the pages of a large store, by turns with those of one a tenth of its size.
func (l *lab) compareCampaigns(ctx context.Context, where string, warmUp time.Duration, start func() (*rig.Node, error)) ([]figure, error) {
	var stores [2]*campaignStore
	for i, size := range []int{l.campaignLinks / 10, l.campaignLinks} {
		node, err := start()
		if err != nil {
			return nil, err
		}
		if stores[i], err = l.fillCampaigns(ctx, node, size); err != nil {
			return nil, err
		}
	}
	took := make([][2][]float64, len(stores[0].pages()))
	for began := time.Now(); len(took[0][0]) < timedRounds && ctx.Err() == nil; {
		timed := time.Since(began) > warmUp
		for i := range took {
			for size, s := range stores {
				millis, err := s.pages()[i].load(s.node)
				if err != nil {
					return nil, err
				}
				if timed {
					took[i][size] = append(took[i][size], millis)
				}
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var figures []figure
	for i, p := range stores[1].pages() {
		small, large := median(took[i][0]), median(took[i][1])
		figures = append(figures, figure{
			name:   fmt.Sprintf("%s, among %s links on %s", p.name, whole(float64(l.campaignLinks)), where),
			value:  fmt.Sprintf("%.1f ms, %.2f× a tenth", large, large/small),
			target: fmt.Sprintf("under %d ms, at most %d×", mostPageMillis, mostPageGrowth),
			missed: large >= mostPageMillis || large/small > mostPageGrowth,
			detail: fmt.Sprintf("%.1f ms for a tenth; medians of %d", small, timedRounds),
		})
	}
	return figures, nil
}
