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
}

// wrkResult is the line that lua/common.lua prints at the end of a run.
type wrkResult struct {
	Requests     int
	Microseconds int64
	// P99 is a latency in microseconds.
	P99 int64
	// Failed counts socket errors, timeouts and statuses of 400 and above.
	Failed int
	// Wrong counts answers that the script itself rejected.
	Wrong int
}

func (r wrkResult) elapsed() time.Duration { return time.Duration(r.Microseconds) * time.Microsecond }

func (r wrkResult) sample() sample {
	return sample{requests: r.Requests, elapsed: r.elapsed(), p99: time.Duration(r.P99) * time.Microsecond}
}

// wrk makes one run, and fails if any request did.
func (l *lab) wrk(ctx context.Context, url string, work load) (wrkResult, error) {
	script, err := l.writeScript(work.script)
	if err != nil {
		return wrkResult{}, err
	}
	argv := []string{
		"wrk", "-t1", fmt.Sprint("-c", connections), fmt.Sprintf("-d%.0fs", cmp.Or(work.duration, l.duration).Seconds()),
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
	if result.Requests == 0 || result.Failed > 0 || result.Wrong > 0 {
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
