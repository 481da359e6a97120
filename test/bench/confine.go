package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
)

// confine applies the method's pinning to a race with the bare driver: this
// process, which runs the driver, gets the server's core, and Cassandra the
// other. The result undoes it.
func (l *lab) confine(k *keyspace) (undo func() error, err error) {
	move := func(self, cassandra string) error {
		return errors.Join(moveTo(self, os.Getpid()), moveTo(cassandra, k.cluster.Nodes[0].PID()))
	}
	threads := runtime.GOMAXPROCS(1)
	return func() error {
		runtime.GOMAXPROCS(threads)
		return move(allCores(), allCores())
	}, move(strconv.Itoa(l.serverCPU), strconv.Itoa(l.loadCPU))
}

// racingCores is where wrk runs in a race. Cassandra is the limit of both sides,
// so wrk must not take from it: like the bare driver's loop, it runs beside its client.
func (l *lab) racingCores() string {
	if l.shareCores {
		return allCores()
	}
	return strconv.Itoa(l.serverCPU)
}

func moveTo(cores string, pid int) (err error) {
	for range 3 { // taskset fails if a thread ends under it
		if err = exec.Command("taskset", "--all-tasks", "--cpu-list", "--pid", cores, strconv.Itoa(pid)).Run(); err == nil {
			return nil
		}
	}
	return fmt.Errorf("pin process %d to %s: %w", pid, cores, err)
}

// takeLoadCore moves this process to wrk's core, to make a load itself. The result undoes it.
func (l *lab) takeLoadCore() (undo func() error, err error) {
	runtime.GC() // now, so that the garbage of setting up is not collected in a run
	// Left to follow the affinity down to one, the runtime would keep waking to take over from a thread that sleeps in the kernel.
	threads := runtime.GOMAXPROCS(2)
	return func() error {
		runtime.GOMAXPROCS(threads)
		return moveTo(allCores(), os.Getpid())
	}, moveTo(strconv.Itoa(l.loadCPU), os.Getpid())
}
