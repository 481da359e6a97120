package main

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"ringlet/test/rig"
)

// holdToQuota gives a process a share of a core until done is closed, as a container's CPU limit does: it is stopped when
// it has used its quota of a period, and what it uses beyond that is taken from the next. [rig.Process.Throttle]
// goes by the clock instead, so a process gets more when the machine is busy, which would flatter an overloaded one.
func holdToQuota(p *rig.Process, share float64, done <-chan struct{}) error {
	const period = 100 * time.Millisecond
	quota := time.Duration(share * float64(period))
	periods := time.Tick(period)
	checks := time.Tick(time.Millisecond)
	// Signals fail only if the process has ended, which the next reading shows.
	defer func() { _ = p.Resume() }()
	allowed, err := exactCPUTime(p.PID())
	for err == nil {
		var used time.Duration
		used, err = exactCPUTime(p.PID())
		nextCheck := checks
		if used >= allowed {
			_ = p.Signal(unix.SIGSTOP)
			nextCheck = nil
		}
		select {
		case <-nextCheck:
		case <-periods:
			allowed = min(allowed, used) + quota
			if used < allowed {
				_ = p.Resume()
			}
		case <-done:
			return err
		}
	}
	return err
}

// exactCPUTime is cpuTime to the nanosecond. The clock's number is what clock_getcpuclockid returns on Linux.
func exactCPUTime(pid int) (time.Duration, error) {
	var used unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|2), &used); err != nil {
		return 0, fmt.Errorf("CPU time of process %d: %w", pid, err)
	}
	return time.Duration(used.Nano()), nil
}
