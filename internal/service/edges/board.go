package edges

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"ringlet/internal/concurrency/wait"
)

const (
	postEvery = 2 * time.Second
	// postLife outlasts a few failed posts, and a node's restart.
	postLife = 30 * time.Second
	// pruneEvery is counted in posts.
	pruneEvery = 5
)

// Board is where the nodes of all regions post the edges that they have heard.
type Board interface {
	// PostEdges replaces a node's post.
	PostEdges(ctx context.Context, node string, post []byte, life time.Duration) error
	// EdgePosts calls visit with each post of the regions that answer, one at a time.
	EdgePosts(ctx context.Context, visit func(post []byte, age time.Duration))
}

// Run posts what this node has heard until ctx ends, and once more then. A node that has heard no edge writes nothing.
func (d *Directory) Run(ctx context.Context) {
	if d.Board == nil {
		return
	}
	for round := 1; wait.For(ctx, postEvery); round++ {
		d.post(ctx)
		if round%pruneEvery == 0 {
			d.prune(ctx)
		}
	}
	d.post(context.WithoutCancel(ctx))
}

func (d *Directory) post(ctx context.Context) {
	own := d.own()
	if len(own) == 0 {
		return
	}
	if post, err := json.Marshal(own); err == nil {
		_ = d.Board.PostEdges(ctx, d.Node, post, postLife) // the next round tries again
	}
}

// prune forgets the edges that another node has heard since. They would come back as silent once that node has stopped.
func (d *Directory) prune(ctx context.Context) {
	if !slices.ContainsFunc(d.own(), (*Sighting).Silent) {
		return
	}
	posted := latest(d.posted(ctx))
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, h := range d.heard {
		own, other := h.seenFrom(d.Now()), posted[id]
		if own.Silent() && other != nil && other.after(own) {
			d.forget(id)
		}
	}
}

// posted returns what the nodes have posted, this one too.
func (d *Directory) posted(ctx context.Context) (sightings []*Sighting) {
	if d.Board == nil {
		return nil
	}
	d.Board.EdgePosts(ctx, func(post []byte, age time.Duration) {
		var list []Sighting
		if json.Unmarshal(post, &list) != nil {
			return
		}
		for _, s := range list {
			s.AgeSeconds += age.Seconds()
			sightings = append(sightings, &s)
		}
	})
	return sightings
}
