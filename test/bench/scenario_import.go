package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"time"

	"ringlet/test/rig"
)

// A job is one run of a client command.
type job struct {
	seconds, clientMiB, serverMiB float64
	// These are seconds of CPU. The server's is counted until it is idle, and laterCPU is the part after the command had ended.
	clientCPU, serverCPU, laterCPU float64
}

func (j job) allCPU() float64 { return j.clientCPU + j.serverCPU }

// importScaling imports a small file and a large one, each into an empty
// embedded store, by turns. Nothing is pinned: an import is timed as its user
// would run it, and the store compacts on whichever core is free.
func importScaling(ctx context.Context, l *lab) (figures []figure, _ error) {
	sizes := [2]int{l.links, l.memoryLinks}
	for _, coded := range []bool{true, false} {
		var runs [2][]job
		for range l.runs {
			for i, rows := range sizes {
				run, err := l.importIntoEmptyStore(ctx, rows, coded)
				if err != nil {
					return figures, err
				}
				runs[i] = append(runs[i], run)
			}
		}
		figures = append(figures, scalingFigures(kindOfRows(coded), sizes, runs)...)
	}
	return figures, nil
}

func (l *lab) importIntoEmptyStore(ctx context.Context, rows int, coded bool) (job, error) {
	node, err := l.newNode()
	if err != nil {
		return job{}, err
	}
	defer os.RemoveAll(node.Home)
	defer l.stopServers()
	if err := l.start(node); err != nil {
		return job{}, err
	}
	run, err := l.importRows(ctx, node, rows, coded, "import")
	if err != nil {
		return job{}, err
	}
	err = run.followServer(node)
	return run, err
}

// followServer measures the server until it has done the compactions that the import caused.
func (j *job) followServer(node *rig.Node) error {
	atEnd, err := cpuTime(node.PID())
	if err != nil {
		return err
	}
	used, err := cpuOnceIdle(node.Process)
	if err != nil {
		return err
	}
	j.serverCPU = used.Seconds()
	j.laterCPU = (used - atEnd).Seconds()
	j.serverMiB, err = peakResidentMiB(node.PID())
	return err
}

func kindOfRows(coded bool) string {
	if coded {
		return "with codes"
	}
	return "without codes"
}

func scalingFigures(kind string, sizes [2]int, runs [2][]job) []figure {
	both := func(value func(job) float64) (small, large float64) {
		return median(each(runs[0], value)), median(each(runs[1], value))
	}
	smallTime, largeTime := both(func(j job) float64 { return j.seconds })
	smallMiB, largeMiB := both(func(j job) float64 { return j.clientMiB })
	smallServer, largeServer := both(func(j job) float64 { return j.serverMiB })
	_, allCPU := both(job.allCPU)
	_, clientCPU := both(func(j job) float64 { return j.clientCPU })
	_, laterCPU := both(func(j job) float64 { return j.laterCPU })

	const leastRate = 15_000
	rows := float64(sizes[1])
	large := fmt.Sprintf("%s rows %s", whole(rows), kind)
	against := large + " against " + whole(float64(sizes[0]))
	return []figure{{
		name:   "Import of " + large + ", with all CPU counted",
		value:  whole(rows/allCPU) + " a CPU second",
		target: "at least " + whole(leastRate),
		missed: rows/allCPU < leastRate,
		detail: fmt.Sprintf("%.1f s for the command and the server until it is idle: %.1f s the command's, %.1f s after it had ended",
			allCPU, clientCPU, laterCPU),
	}, {
		name:   "Import of " + large + ", by the clock",
		value:  whole(rows/largeTime) + "/s",
		detail: fmt.Sprintf("%.1f s into an empty embedded store; %.1f s for %s rows", largeTime, smallTime, whole(float64(sizes[0]))),
	}, {
		name:   "The command's peak memory for " + against,
		value:  fmt.Sprintf("%.2f×", largeMiB/smallMiB),
		detail: fmt.Sprintf("%.0f MiB and %.0f MiB; the server's %.0f MiB and %.0f MiB", largeMiB, smallMiB, largeServer, smallServer),
	}}
}

// importOnCassandra measures imports with codes and without, and a retarget of the latter.
func importOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	k, err := l.sharedKeyspace(ctx)
	if err != nil {
		return nil, err
	}
	node, err := k.newNode(l)
	if err != nil {
		return nil, err
	}
	if err := l.start(node); err != nil {
		return nil, err
	}
	rows := max(l.links/20, 1)
	var rates [3][]float64
	for round := range l.runs + 1 {
		tag := fmt.Sprint("recipients-", round)
		coded, err := l.importRows(ctx, node, rows, true, "moved")
		if err != nil {
			return nil, err
		}
		plain, err := l.importRows(ctx, node, rows, false, tag)
		if err != nil {
			return nil, err
		}
		retarget, err := l.command(ctx, node, "changed", rows, "link", "edit", "--tag", tag, "--url", "https://example.com/mended", "--yes")
		if err != nil {
			return nil, err
		}
		for i, run := range []job{coded, plain, retarget} {
			rates[i] = append(rates[i], float64(rows)/run.seconds)
		}
	}
	var figures []figure
	for i, name := range []string{"Import with codes", "Import without codes", "Retarget of a tag"} {
		warm := rates[i][1:] // the first round is for the JVM's compiler
		figures = append(figures, figure{
			name: name + " on Cassandra", value: whole(median(warm)) + "/s",
			detail: fmt.Sprintf("%s rows; runs %s–%s/s", whole(float64(rows)), whole(slices.Min(warm)), whole(slices.Max(warm))),
		})
	}
	figures[0].note = "For imports into Cassandra nothing is pinned: one Cassandra node, the server and the command share all cores."
	return figures, nil
}

// importRows imports a Shlink export, or a recipient file that it has written back.
func (l *lab) importRows(ctx context.Context, node *rig.Node, rows int, coded bool, tag string) (job, error) {
	file, err := os.CreateTemp(l.dir, "rows-")
	if err != nil {
		return job{}, err
	}
	defer os.Remove(file.Name())
	args := []string{"import", file.Name(), "--tag", tag}
	w := bufio.NewWriter(file)
	destination := l.destinationFormat()
	if coded {
		fmt.Fprintln(w, "createdAt,shortCode,longUrl,title,visits")
		for i := range rows {
			created := time.Unix(1_600_000_000+60*int64(i), 0).UTC().Format(time.RFC3339)
			url := fmt.Sprintf(destination, i, rand.N(1<<28), rand.N(1<<28))
			// Multiplying by an odd number scatters the codes, as a shortener's are, and repeats none.
			fmt.Fprintf(w, "%s,%08x-%d,%s,Offer %d,%d\n", created, uint32(i)*2654435761, l.series, url, i, i%100)
		}
	} else {
		args = append(args, "--out", file.Name()+".csv")
		defer os.Remove(file.Name() + ".csv")
		l.writeRecipients(w, rows)
	}
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		return job{}, err
	}
	run, err := l.command(ctx, node, "created", rows, args...)
	log.Printf("  %s rows %s: %.1f s, %.0f MiB", whole(float64(rows)), kindOfRows(coded), run.seconds, run.clientMiB)
	return run, err
}

// command runs a client command, whose JSON must have the wanted count in a field.
func (l *lab) command(ctx context.Context, node *rig.Node, field string, want int, args ...string) (job, error) {
	return runJob(ctx, node.ClientCommand(append(args, "--json")...), field, want)
}

func runJob(ctx context.Context, command *exec.Cmd, field string, want int) (run job, err error) {
	began := time.Now()
	p, err := rig.Launch(command)
	if err != nil {
		return run, err
	}
	defer p.Kill()
	// The peak that wait4 reports is at least this process's own, so it is read while the command runs.
	for !p.Exited() {
		if peak, err := peakResidentMiB(p.PID()); err == nil {
			run.clientMiB = peak
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-p.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
	run.seconds = time.Since(began).Seconds()
	run.clientCPU = p.CPUTime().Seconds()
	var summary map[string]any
	if code, _ := p.Wait(); code != 0 || json.Unmarshal([]byte(p.Stdout()), &summary) != nil || summary[field] != float64(want) {
		return run, fmt.Errorf("%s: exit code %d, want %d %s\n%.500s%.2000s", command, code, want, field, p.Stdout(), p.Stderr())
	}
	return run, nil
}
