package main

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"ringlet/test/rig"
)

//go:embed lua
var scripts embed.FS

// connections is how many requests a load has in flight.
const connections = 64

// A load is a wrk script in the lua folder, with its arguments for one run.
type load struct {
	script string
	args   func() []string
	// duration, unless zero, replaces the method's.
	duration time.Duration
	// cores, unless empty, replaces wrk's own core with this list.
	cores string
	// connections, unless zero, replaces the usual number.
	connections int
	// mayFail makes failed requests a part of the result instead of an error.
	mayFail bool
	// crowd, unless nil, makes the load in wrk's place.
	crowd *crowd
}

// wrkResult is the line that lua/common.lua prints at the end of a run.
type wrkResult struct {
	Requests     int
	Microseconds int64
	// P99 is a latency in microseconds.
	P99 int64
	// Failed counts socket errors, timeouts and statuses of 400 and above.
	Failed int
	// Wrong counts answers that the script itself rejected. Limited counts the 429s among them, and Unavailable the 503s.
	Wrong, Limited, Unavailable int
}

func (r wrkResult) elapsed() time.Duration { return time.Duration(r.Microseconds) * time.Microsecond }

// rightPerSecond is the rate of right answers, for a script that checks them.
func (r wrkResult) rightPerSecond() float64 {
	return float64(r.Requests-r.Wrong) / r.elapsed().Seconds()
}

func (r wrkResult) sample() sample {
	return sample{requests: r.Requests, elapsed: r.elapsed(), p99: time.Duration(r.P99) * time.Microsecond}
}

// apply makes one run of a load, with its crowd or else with wrk.
func (l *lab) apply(ctx context.Context, url string, work load) (wrkResult, error) {
	if work.crowd == nil {
		return l.wrk(ctx, url, work)
	}
	length := cmp.Or(work.duration, l.duration)
	got, err := l.closedLoop(ctx, work.crowd.at(url), connections, length)
	if err == nil && (got.Right == 0 || got.Failed > 0) {
		err = fmt.Errorf("%d right answers, %d failed", got.Right, got.Failed)
	}
	return wrkResult{Requests: got.Right, Microseconds: length.Microseconds()}, err
}

// wrk makes one run. Unless the load may fail, a failed request is an error.
func (l *lab) wrk(ctx context.Context, url string, work load) (wrkResult, error) {
	script, err := l.writeScript(work.script)
	if err != nil {
		return wrkResult{}, err
	}
	argv := []string{
		"wrk", "-t1", fmt.Sprint("-c", cmp.Or(work.connections, connections)),
		fmt.Sprintf("-d%.0fs", cmp.Or(work.duration, l.duration).Seconds()),
		"--timeout", "60s", "-s", script, url, "--",
	}
	argv = append(argv, work.args()...)
	process, err := rig.Launch(onCores(cmp.Or(work.cores, strconv.Itoa(l.loadCPU)), argv...))
	if err != nil {
		return wrkResult{}, err
	}
	defer process.Kill()
	select {
	case <-process.Done():
	case <-ctx.Done():
		return wrkResult{}, ctx.Err()
	}

	var result wrkResult
	output := process.Stdout() + process.Stderr()
	_, line, _ := strings.Cut(process.Stdout(), "result: ")
	if err := json.Unmarshal([]byte(line), &result); err != nil {
		return result, fmt.Errorf("wrk gave no result: %w\n%s", err, output)
	}
	if !work.mayFail && (result.Requests == 0 || result.Failed > 0 || result.Wrong > 0) {
		return result, fmt.Errorf("%d answers, %d failed, %d wrong\n%s", result.Requests, result.Failed, result.Wrong, output)
	}
	return result, nil
}

// writeScript joins a script to the common part, since wrk takes one file.
func (l *lab) writeScript(name string) (string, error) {
	var text []byte
	for _, part := range []string{"common.lua", name} {
		source, err := scripts.ReadFile("lua/" + part)
		if err != nil {
			return "", err
		}
		text = append(text, source...)
	}
	return l.writeFile(string(text))
}
