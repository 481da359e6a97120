package admission

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestTasksShareAProcessorByWorkspace(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	cpu, err := NewCPU()
	if err != nil {
		t.Fatal(err)
	}
	defer cpu.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	// Each step uses a turn up.
	const lightSteps, heavyTasks = 100, 50
	step := func(task context.Context) {
		for began := time.Now(); time.Since(began) < longestTurn; {
			continue
		}
		Yield(task)
	}
	var heavySteps atomic.Int64
	var heavy sync.WaitGroup
	for range heavyTasks {
		heavy.Go(func() {
			for task := cpu.WithTask(ctx, "heavy", longestTurn); ctx.Err() == nil; heavySteps.Add(1) {
				step(task)
			}
		})
	}
	light := cpu.WithTask(ctx, "light", longestTurn)
	for range lightSteps {
		step(light)
	}
	steps := heavySteps.Load()
	stop()
	heavy.Wait()
	// Go's scheduler would give the heavy one heavyTasks times as many.
	if steps < lightSteps/5 || steps > 5*lightSteps {
		t.Errorf("%d tasks of one workspace made %d steps while one of another made %d", heavyTasks, steps, lightSteps)
	}
}
