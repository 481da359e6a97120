package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"ringlet/test/rig"
)

// A move takes links from the embedded store into another, and into Cassandra and out again.
type move struct {
	embeddedBackup, embeddedRestore, cassandraRestore, cassandraBackup job
}

// backupAndRestore compares a restore into Cassandra with an import of the same rows, by turns, each into a new keyspace.
// It then moves a larger store once, for the memory. The rows are those of an import with codes. Nothing is pinned.
func backupAndRestore(ctx context.Context, l *lab) ([]figure, error) {
	var imports []job
	var moves []move
	for range l.runs {
		imported, err := l.importIntoEmptyKeyspace(ctx, l.links)
		if err != nil {
			return nil, err
		}
		moved, err := l.moveLinks(ctx, l.links)
		if err != nil {
			return nil, err
		}
		imports = append(imports, imported)
		moves = append(moves, moved)
	}
	figures := restoreFigures(l.links, imports, moves)
	large, err := l.moveLinks(ctx, l.memoryLinks)
	if err != nil {
		return figures, err
	}
	for _, step := range []struct {
		name string
		of   func(move) job
	}{
		{"Backup of the embedded store", func(m move) job { return m.embeddedBackup }},
		{"Restore into the embedded store", func(m move) job { return m.embeddedRestore }},
		{"Backup of Cassandra", func(m move) job { return m.cassandraBackup }},
		{"Restore into Cassandra", func(m move) job { return m.cassandraRestore }},
	} {
		small := make([]job, len(moves))
		for i, m := range moves {
			small[i] = step.of(m)
		}
		figures = append(figures, l.stepFigure(step.name, small, step.of(large)))
	}
	return figures, nil
}

func restoreFigures(links int, imports []job, moves []move) []figure {
	const leastRate, leastRatio = 4500, 5
	var importRates, restoreRates, ratios []float64
	for i, m := range moves {
		importRates = append(importRates, float64(links)/imports[i].seconds)
		restoreRates = append(restoreRates, float64(links)/m.cassandraRestore.seconds)
		ratios = append(ratios, restoreRates[i]/importRates[i])
	}
	return []figure{{
		name:   fmt.Sprintf("Restore of %s links into Cassandra", whole(float64(links))),
		value:  whole(median(restoreRates)) + "/s",
		target: "at least " + whole(leastRate),
		missed: median(restoreRates) < leastRate,
		detail: fmt.Sprintf("the whole command; runs %s–%s/s", whole(slices.Min(restoreRates)), whole(slices.Max(restoreRates))),
		note:   "For backups and restores nothing is pinned: one Cassandra node, the server and the command share all cores.",
	}, {
		name:   "The same against an import with codes",
		value:  fmt.Sprintf("%.1f×", median(ratios)),
		target: fmt.Sprintf("at least %d×", leastRatio),
		missed: median(ratios) < leastRatio,
		detail: fmt.Sprintf("the import takes %s/s; runs %.1f–%.1f×", whole(median(importRates)), slices.Min(ratios), slices.Max(ratios)),
	}}
}

func (l *lab) stepFigure(name string, small []job, large job) figure {
	links := float64(l.links)
	detail := fmt.Sprintf("%s/s for %s; the command's peak memory %.0f MiB and %.0f MiB",
		whole(float64(l.memoryLinks)/large.seconds), whole(float64(l.memoryLinks)),
		median(each(small, func(j job) float64 { return j.clientMiB })), large.clientMiB)
	if large.serverMiB > 0 {
		smallMiB := median(each(small, func(j job) float64 { return j.serverMiB }))
		detail += fmt.Sprintf(", the server's %.0f MiB and %.0f MiB", smallMiB, large.serverMiB)
	}
	return figure{
		name:   fmt.Sprintf("%s, %s links", name, whole(links)),
		value:  whole(median(each(small, func(j job) float64 { return links / j.seconds }))) + "/s",
		detail: detail,
	}
}

func (l *lab) importIntoEmptyKeyspace(ctx context.Context, rows int) (job, error) {
	k, err := l.emptyKeyspace(ctx)
	if err != nil {
		return job{}, err
	}
	node, err := k.migrateAndStart(l)
	if err != nil {
		return job{}, err
	}
	run, err := l.importRows(ctx, node, rows, true, "moved")
	l.stopServers()
	if err != nil {
		return job{}, err
	}
	return run, k.drop(ctx)
}

func (l *lab) moveLinks(ctx context.Context, links int) (m move, err error) {
	source, err := l.startUnpinned()
	if err != nil {
		return m, err
	}
	defer os.RemoveAll(source.Home)
	if _, err := l.importRows(ctx, source, links, true, "moved"); err != nil {
		return m, err
	}
	if _, err := cpuOnceIdle(source.Process); err != nil {
		return m, err
	}
	if err := source.Stop(); err != nil {
		return m, err
	}
	file := filepath.Join(source.Home, "embedded.backup")
	if m.embeddedBackup, err = l.startAndBackUp(ctx, source, file, links); err != nil {
		return m, err
	}
	if m.embeddedRestore, err = restore(ctx, source, file, links, "--data-dir", filepath.Join(source.Home, "restored")); err != nil {
		return m, err
	}

	k, err := l.emptyKeyspace(ctx)
	if err != nil {
		return m, err
	}
	node, err := k.newNode(l)
	if err != nil {
		return m, err
	}
	if err := k.migrate(node); err != nil {
		return m, err
	}
	if m.cassandraRestore, err = restore(ctx, node, file, links, append(k.accessFlags(), "--region", regionName)...); err != nil {
		return m, err
	}
	if m.cassandraBackup, err = l.startAndBackUp(ctx, node, filepath.Join(source.Home, "cassandra.backup"), links); err != nil {
		return m, err
	}
	return m, k.drop(ctx)
}

// startAndBackUp gives the backup a run of the server to itself, so that the peak of memory is its own.
func (l *lab) startAndBackUp(ctx context.Context, node *rig.Node, file string, links int) (job, error) {
	if err := l.start(node); err != nil {
		return job{}, err
	}
	defer l.stopServers()
	run, err := l.command(ctx, node, "links", links, "backup", "--out", file)
	if err != nil {
		return run, err
	}
	run.serverMiB, err = peakResidentMiB(node.PID())
	log.Printf("  %s: %.1f s, the server %.0f MiB", filepath.Base(file), run.seconds, run.serverMiB)
	return run, err
}

func restore(ctx context.Context, user *rig.Node, file string, links int, into ...string) (job, error) {
	run, err := runJob(ctx, user.Command(append([]string{"restore", file, "--json"}, into...)...), "links", links)
	log.Printf("  restore %s: %.1f s, %.1f s of the command's CPU, %.0f MiB", into[0], run.seconds, run.clientCPU, run.clientMiB)
	return run, err
}
