package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

// These are the targets for rates, as shares of bare gocql's.
const (
	leastOfBareReads  = 0.8
	leastOfBareWrites = 0.7
)

func coldOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	return l.cassandraRates(ctx, func(t track, reads load) []race { return []race{t.coldRedirects(ctx, reads)} })
}

func writesOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	return l.cassandraRates(ctx, func(t track, _ load) []race { return []race{t.creates(ctx), t.aliases(ctx), t.batches(ctx)} })
}

// cassandraRates measures a node's rates on Cassandra beside the bare driver's.
func (l *lab) cassandraRates(ctx context.Context, races func(t track, reads load) []race) ([]figure, error) {
	k, err := l.sharedKeyspace(ctx)
	if err != nil {
		return nil, err
	}
	nodes, err := l.startFleet(k, fleet{cacheBytes: []int{smallestCache}, pinned: !l.shareCores})
	if err != nil {
		return nil, err
	}
	b, err := l.openBare(k, nodes[0])
	if err != nil {
		return nil, err
	}
	defer b.session.Close()
	reads, err := l.orderedReads(k.links)
	if err != nil {
		return nil, err
	}
	t := track{lab: l, node: nodes[0], bare: b, links: k.links}
	entered := races(t, reads)
	// Before the pinning: on one busy core, the JVM's compiler would need minutes.
	for _, r := range entered {
		if err := r.warmUp(3 * l.duration); err != nil {
			return nil, err
		}
	}

	placement := "Beside bare gocql nothing is pinned: one Cassandra %s node, the server and wrk share all cores. "
	var failures []error
	if !l.shareCores {
		placement = "The server and wrk, or the bare driver, have one core, and one Cassandra %s node has the other. "
		undo, err := l.confine(k)
		defer func() {
			if err := undo(); err != nil {
				log.Print(err)
			}
		}()
		if err != nil {
			return nil, err
		}
	}
	var figures []figure
	for _, r := range entered {
		measured, err := l.runRace(b.session, r)
		if err == nil && r.profile != "" {
			err = l.profile(ctx, r.profile, t.node, r.work)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		}
		figures = append(figures, measured...)
	}
	if len(figures) > 0 {
		figures[0].note = fmt.Sprintf(placement+
			"Both sides have %d requests in flight, and a run of batches is one request on each connection. "+
			"Statements, and partitions read and written, are Cassandra's own counts.", cassandra.Version, connections)
	}
	return figures, errors.Join(failures...)
}

// A track has what the races are run with.
type track struct {
	*lab
	node  *rig.Node
	bare  *bare
	links []link
}

func (t track) creates(ctx context.Context) race {
	work := t.lab.creates("create.lua")
	return race{
		name: "Single creates on Cassandra", unit: "create from a bare URL", least: leastOfBareWrites, cold: true,
		profile: "create-cassandra", work: work,
		ringlet: t.underWrk(ctx, work, createdMetric),
		bare:    driven(func(int) error { return t.bare.create(ctx, 1) }),
	}
}

func (t track) aliases(ctx context.Context) race {
	claims := load{script: "alias.lua", args: func() []string { return []string{rig.AdminKey, t.destinationFormat(), t.aliasFormat()} }}
	return race{
		name: "Aliases on Cassandra", unit: "alias", least: leastOfBareWrites, cold: true,
		ringlet: t.underWrk(ctx, claims, createdMetric),
		bare:    driven(func(int) error { return t.bare.claim(ctx) }),
	}
}

// aliasFormat returns a format, for Go and Lua alike, that turns a count into a new alias.
func (l *lab) aliasFormat() string {
	l.series++
	return fmt.Sprintf("offer-%03d", l.series) + "-%07d"
}

// coldRedirects counts only the redirects that reached the store. Even the
// smallest cache answers a few on each pass through the links.
func (t track) coldRedirects(ctx context.Context, reads load) race {
	reads.cores = t.racingCores()
	return race{
		name: "Cold redirects on Cassandra", unit: "cold redirect, with its click", least: leastOfBareReads, cold: true,
		profile: "cold-cassandra", work: reads,
		ringlet: func(duration time.Duration) (run sample, begun float64, err error) {
			var visits int
			begun, err = growth(storeReadsMetric, []*rig.Node{t.node}, func() error {
				for _, reads.duration = range []time.Duration{leadIn, duration} {
					result, err := t.wrk(ctx, t.node.URL, reads)
					if err != nil {
						return err
					}
					run = result.sample()
					visits += result.Requests
				}
				return awaitClicks(t.node)
			})
			passes := visits/len(t.links) + 2
			held := smallestCache / t.links[0].weight()
			if err == nil && visits-int(begun) > passes*held {
				err = fmt.Errorf("only %.0f of %d redirects reached the store", begun, visits)
			}
			run.requests -= max(visits-int(begun), 0)
			return run, begun, err
		},
		bare: func(duration time.Duration) (sample, float64, error) { return t.bare.visit(ctx, t.links, duration) },
	}
}

// batches times one batch on each connection from start to end. That is about
// as long as a run, so wrk would stop with most of its work unanswered.
func (t track) batches(ctx context.Context) race {
	size := min(batchSize, max(len(t.links)/connections, 1))
	timed := func(work func() error) runner {
		return func(time.Duration) (sample, float64, error) {
			began := time.Now()
			err := work()
			return sample{requests: connections * size, elapsed: time.Since(began)}, float64(connections * size), firstOf(err)
		}
	}
	return race{
		name: fmt.Sprintf("Links in batches of %s on Cassandra", whole(float64(size))), unit: "batched link", least: leastOfBareWrites,
		ringlet: timed(func() error {
			_, err := t.sendBatches(ctx, t.node.Client, connections*size, size, connections)
			return err
		}),
		bare: timed(func() error {
			return rig.Each(connections, connections, func(int) error { return t.bare.create(ctx, size) })
		}),
	}
}

// underWrk runs a load whose operations the node counts in the given metric.
func (t track) underWrk(ctx context.Context, work load, metric string) runner {
	return func(duration time.Duration) (run sample, begun float64, err error) {
		work.duration = duration
		work.cores = t.racingCores()
		begun, err = growth(metric, []*rig.Node{t.node}, func() (err error) {
			run, err = t.measure(ctx, ringletUnder(t.node, work))
			return err
		})
		return run, begun, err
	}
}

func driven(call func(i int) error) runner {
	return func(duration time.Duration) (sample, float64, error) {
		run, err := drive(duration, call)
		return run, float64(run.requests), err
	}
}
