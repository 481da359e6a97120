package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/test/rig"
)

const (
	fewMended = 1000
	// watched is how many of a campaign's links are visited to see a mend hold.
	watched    = 40
	mendWithin = 2 * time.Second
)

func mendOnEmbedded(ctx context.Context, l *lab) ([]figure, error) {
	node, err := l.startUnpinned()
	if err != nil {
		return nil, err
	}
	return l.timeMends(ctx, "the embedded store", []*rig.Node{node})
}

func mendOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	k, err := l.emptyKeyspace(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := k.migrateAndStart(l); err != nil {
		return nil, err
	}
	l.stopServers()
	const cacheBytes = 64 << 20
	nodes, err := l.startFleet(k, fleet{cacheBytes: []int{cacheBytes, cacheBytes}, clustered: true})
	if err != nil {
		return nil, err
	}
	return l.timeMends(ctx, "Cassandra", nodes)
}

// A mendRun is how long visits took to follow one mend, and how fast its job rewrote the links.
type mendRun struct{ seconds, linksPerSecond float64 }

// timeMends retargets a small campaign and a large one through the first node, and visits their links on every node.
func (l *lab) timeMends(ctx context.Context, where string, nodes []*rig.Node) (figures []figure, err error) {
	for _, size := range []int{fewMended, l.campaignLinks} {
		log.Printf("  storing %s links", whole(float64(size)))
		tag := fmt.Sprint("mend-", len(figures))
		links, err := l.sendBatchesWith(ctx, nodes[0].Client, size, batchSize, 4, recipientOf(tag))
		if err != nil {
			return figures, firstOf(err)
		}
		var runs []mendRun
		for run := range l.runs {
			// Each run watches other links, from the oldest to the newest.
			sample := make([]link, watched)
			for i := range sample {
				sample[i] = links[(i*size/watched+run)%size]
			}
			measured, err := l.mend(ctx, nodes, tag, sample)
			if err != nil {
				return figures, err
			}
			runs = append(runs, measured)
		}
		slowest := slices.Max(each(runs, func(r mendRun) float64 { return r.seconds }))
		rate := median(each(runs, func(r mendRun) float64 { return r.linksPerSecond }))
		figures = append(figures, figure{
			name:  fmt.Sprintf("Until visits follow a mend of %s links, on %s", whole(float64(size)), where),
			value: fmt.Sprintf("%.2f s", slowest), target: "at most " + mendWithin.String(), missed: slowest > mendWithin.Seconds(),
			detail: fmt.Sprintf("the slowest of %d; the job rewrites %s links a second", len(runs), whole(rate)),
		})
	}
	return figures, nil
}

func (l *lab) mend(ctx context.Context, nodes []*rig.Node, tag string, sample []link) (run mendRun, err error) {
	// Every other link is in the caches, and the rest are read from the store.
	for i := 0; i < len(sample); i += 2 {
		for _, node := range nodes {
			if err := node.Answers(sample[i].code, http.StatusFound); err != nil {
				return run, err
			}
		}
	}
	destination := rig.NewURL()
	var job wire.Job
	async := nodes[0].With(wire.HeaderPrefer, wire.PreferAsync)
	edit := rig.Fields{"longUrl": destination}
	if err := async.Call(http.MethodPost, "/api/v1/tags/"+tag+"/edit", edit, &job, http.StatusAccepted); err != nil {
		return run, err
	}
	accepted := time.Now()
	for err = follow(nodes, sample, destination); err != nil; err = follow(nodes, sample, destination) {
		if time.Since(accepted) > rig.Patience {
			return run, err
		}
	}
	run.seconds = time.Since(accepted).Seconds()

	path := "/api/v1/jobs/" + job.ID
	if err := awaitJob(ctx, nodes[0], path, &job, accepted.Add(2*l.duration)); err != nil {
		return run, err
	}
	run.linksPerSecond = float64(job.Done) / time.Since(accepted).Seconds()
	if err := follow(nodes, sample, destination); err != nil {
		return run, fmt.Errorf("the mend did not go on holding: %w", err)
	}
	if job.State != wire.JobRunning {
		return run, nil
	}
	// The tag takes no other mend until this one has put its links back. It may have ended meanwhile.
	if err := nodes[0].Call(http.MethodDelete, path, nil, nil, http.StatusOK, http.StatusConflict); err != nil {
		return run, err
	}
	return run, awaitJob(ctx, nodes[0], path, &job, time.Now().Add(time.Hour))
}

// follow fails unless each link leads to the destination on every node.
func follow(nodes []*rig.Node, links []link, destination string) error {
	return firstOf(rig.Each(len(nodes)*len(links), 8, func(i int) error {
		return nodes[i%len(nodes)].Redirects(links[i/len(nodes)].code, destination)
	}))
}

// awaitJob reads a job until it has ended or the deadline has passed.
func awaitJob(ctx context.Context, node *rig.Node, path string, job *wire.Job, deadline time.Time) error {
	for job.State == wire.JobRunning && time.Now().Before(deadline) && wait.For(ctx, 50*time.Millisecond) {
		if err := node.Call(http.MethodGet, path, nil, job, http.StatusOK); err != nil {
			return err
		}
	}
	if job.State == wire.JobFailed {
		return fmt.Errorf("the job failed: %s", job.Error)
	}
	return ctx.Err()
}
