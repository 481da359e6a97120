package main

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"ringlet/test/rig"
)

// crowdCommand, as the first argument, makes this program run one crowd. Crowds have processes of their own because
// the limit on open files is for each process, and so that they do not delay the timers of a throttle.
const crowdCommand = "run-crowd"

// closedLoop keeps so many of a crowd's requests in flight, from the load's core.
func (l *lab) closedLoop(ctx context.Context, c crowd, inFlight int, length time.Duration) (outcome, error) {
	c.InFlight = inFlight
	c.Length = length
	outcomes, err := l.runCrowds(ctx, []crowd{c})
	return outcomes[0], err
}

// openLoop sends a crowd's requests when they are due, from the load's core. It deals them to enough processes
// that every request can wait on a connection of its own.
func (l *lab) openLoop(ctx context.Context, c crowd, perSecond int) (outcome, error) {
	waiting := float64(perSecond) * clientPatience.Seconds()
	parts := make([]crowd, 1+int(waiting/(0.8*float64(l.openFiles))))
	for p := range parts {
		parts[p] = crowd{Server: c.Server, TLS: c.TLS, KeepAlive: c.KeepAlive, Status: c.Status}
		for i := p; i < len(c.Due); i += len(parts) {
			parts[p].Requests = append(parts[p].Requests, c.Requests[i])
			parts[p].Due = append(parts[p].Due, c.Due[i])
		}
	}
	outcomes, err := l.runCrowds(ctx, parts)
	all := outcome{Latencies: make([]time.Duration, len(c.Due))}
	for p, part := range outcomes {
		all.Late += part.Late
		for i, latency := range part.Latencies {
			all.Latencies[p+i*len(parts)] = latency
		}
	}
	return all, err
}

// runCrowds runs each crowd in a process of its own, all from the same moment.
func (l *lab) runCrowds(ctx context.Context, crowds []crowd) ([]outcome, error) {
	const timeToLoad = 500 * time.Millisecond
	outcomes := make([]outcome, len(crowds))
	self, err := os.Executable()
	if err != nil {
		return outcomes, err
	}
	files := make([]string, len(crowds))
	for i, c := range crowds {
		var encoded strings.Builder
		if err := gob.NewEncoder(&encoded).Encode(c); err != nil {
			return outcomes, err
		}
		if files[i], err = l.writeFile(encoded.String()); err != nil {
			return outcomes, err
		}
		defer os.Remove(files[i])
	}
	start := time.Now().Add(timeToLoad).Format(time.RFC3339Nano)
	return outcomes, rig.Each(len(crowds), len(crowds), func(i int) error {
		process, err := rig.Launch(pinned(l.loadCPU, self, crowdCommand, files[i], start))
		if err != nil {
			return err
		}
		defer process.Kill()
		select {
		case <-process.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := gob.NewDecoder(strings.NewReader(process.Stdout())).Decode(&outcomes[i]); err != nil {
			return fmt.Errorf("the generator gave no result: %w\n%.4000s", err, process.Stderr())
		}
		return nil
	})
}

// runCrowdProcess is the other side of runCrowds.
func runCrowdProcess(ctx context.Context, file, startText string) error {
	// Scanning the stacks of all waiting clients would stall the load, so the collector runs only near this limit.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(1 << 30)
	start, err := time.Parse(time.RFC3339Nano, startText)
	if err != nil {
		return err
	}
	encoded, err := os.Open(file)
	if err != nil {
		return err
	}
	defer encoded.Close()
	var c crowd
	if err := gob.NewDecoder(encoded).Decode(&c); err != nil {
		return err
	}
	got, err := c.run(ctx, start)
	if err != nil {
		return err
	}
	return gob.NewEncoder(os.Stdout).Encode(got)
}
