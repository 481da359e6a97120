package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/rig"
)

// These are what a link with a tag, a ref and a title of two words cost before campaigns were listed and their clicked links counted.
const (
	// A write, a read and seven postings.
	statementsPerCreate = 9
	// A write, a read and two postings of its own; five shared terms take 16 statements each for 1,000 links.
	statementsPerBatched = 4.08
	statementsPerClick   = 1
	// statementNoise allows for counting the tag's links in the background. A statement more would give 1.
	statementNoise = 0.2
)

// statementMeter counts the statements that a lone node sends for some work.
type statementMeter struct {
	session *gocql.Session
	// after is how long the count goes on after the work, for what that leaves to the background.
	after time.Duration
	// idle is the statements a second of the node's polling.
	idle float64
}

func (m *statementMeter) count(ctx context.Context, work func() error) (float64, error) {
	before, err := readTally(m.session)
	began := time.Now()
	if err := errors.Join(err, work()); err != nil {
		return 0, firstOf(err)
	}
	wait.For(ctx, m.after)
	after, err := readTally(m.session)
	return after.statements - before.statements - m.idle*time.Since(began).Seconds(), err
}

func campaignStatements(ctx context.Context, l *lab) ([]figure, error) {
	k, err := l.emptyKeyspace(ctx)
	if err != nil {
		return nil, err
	}
	node, err := k.migrateAndStart(l)
	if err != nil {
		return nil, err
	}
	meter := &statementMeter{after: 3 * l.duration}
	if meter.session, err = k.cluster.Nodes[0].Session(); err != nil {
		return nil, err
	}
	defer meter.session.Close()
	wait.For(ctx, l.duration) // past what a node does once, at its start
	polls, err := meter.count(ctx, func() error { return nil })
	if err != nil {
		return nil, err
	}
	meter.idle = polls / meter.after.Seconds()

	n := max(l.links/10/batchSize, 1) * batchSize
	var links []link
	var cacheMisses float64
	var figures []figure
	for _, step := range []struct {
		name string
		most float64
		work func() error
	}{
		{"a campaign link's create", statementsPerCreate, func() error { return l.createOneByOne(node, n, recipientOf("singly")) }},
		{"a campaign link in a batch of 1,000", statementsPerBatched, func() (err error) {
			links, err = l.sendBatchesWith(ctx, node.Client, n, batchSize, 1, recipientOf("batched"))
			return err
		}},
		{"the flush of a campaign link's first click", statementsPerClick + 1, func() (err error) {
			cacheMisses, err = growth(storeReadsMetric, []*rig.Node{node}, func() error { return click(ctx, node, links) })
			return errors.Join(err, awaitClicks(node))
		}},
	} {
		statements, err := meter.count(ctx, step.work)
		if err != nil {
			return figures, fmt.Errorf("%s: %w", step.name, err)
		}
		each := (statements - cacheMisses) / float64(n)
		figures = append(figures, figure{
			name: "Statements for " + step.name, value: fmt.Sprintf("%.2f", each),
			target: fmt.Sprintf("at most %g (within %g)", step.most, statementNoise), missed: !(each <= step.most+statementNoise),
			detail: fmt.Sprintf("over %s links, without %.0f polls a second", whole(float64(n)), meter.idle),
		})
	}
	return figures, nil
}

func (l *lab) createOneByOne(node *rig.Node, n int, add func(rig.Fields, *rand.Rand)) error {
	format := l.destinationFormat()
	return rig.Each(n, connections, func(i int) error {
		fields := rig.Fields{"longUrl": fmt.Sprintf(format, i, i, i)}
		add(fields, nil)
		_, err := node.Create(fields)
		return err
	})
}
