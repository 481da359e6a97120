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
// process, which runs the driver, gets the server's core, and Cassandra shares
// the other with wrk. The result undoes it.
func (l *lab) confine(k *keyspace) (undo func() error, err error) {
	move := func(self, cassandra string) error {
		return errors.Join(moveTo(self, os.Getpid()), moveTo(cassandra, k.cluster.Nodes[0].PID()))
	}
	all := fmt.Sprint("0-", runtime.NumCPU()-1)
	threads := runtime.GOMAXPROCS(1)
	return func() error {
		runtime.GOMAXPROCS(threads)
		return move(all, all)
	}, move(strconv.Itoa(l.serverCPU), strconv.Itoa(l.loadCPU))
}

func moveTo(cores string, pid int) (err error) {
	for range 3 { // taskset fails if a thread ends under it
		if err = exec.Command("taskset", "--all-tasks", "--cpu-list", "--pid", cores, strconv.Itoa(pid)).Run(); err == nil {
			return nil
		}
	}
	return fmt.Errorf("pin process %d to %s: %w", pid, cores, err)
}
