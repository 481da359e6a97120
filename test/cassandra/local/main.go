// Command local is behind the Makefile's cassandra-* targets, and gives `make test` its shared node.
//
//	local up [-full-jit] [REGION...]
//	local down
//	local nodetool NODE ARG...
//	local share COMMAND ARG...
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"ringlet/test/cassandra"
)

var errUsage = errors.New("usage: local up [-full-jit] [REGION...] | nodetool NODE ARG... | share COMMAND ARG... | down")

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	standing, err := cassandra.FindStanding()
	if err != nil {
		return err
	}
	switch args[0] {
	case "up":
		return up(standing, args[1:])
	case "down":
		return down(standing)
	case "nodetool":
		return nodetool(standing, args[1:])
	case "share":
		return share(args[1:])
	}
	return errUsage
}

func up(standing *cassandra.Standing, args []string) error {
	var options cassandra.Options
	flags := flag.NewFlagSet("up", flag.ExitOnError)
	flags.BoolVar(&options.FullJIT, "full-jit", false, "tune for peak speed instead of a quick start")
	_ = flags.Parse(args) // It exits on an error.
	options.Regions = flags.Args()
	if len(options.Regions) == 0 {
		options.Regions = []string{"us"}
	}
	options.LargeHeap = len(options.Regions) == 1

	var regions []string
	allRunning := true
	for _, n := range standing.Nodes() {
		regions = append(regions, n.Region)
		allRunning = allRunning && n.PID != 0
	}
	began := time.Now()
	var err error
	switch {
	case regions == nil:
		fmt.Fprintf(os.Stderr, "Starting Apache Cassandra %s in: %s\n", cassandra.Version, strings.Join(options.Regions, " "))
		err = standing.Up(options)
	case !slices.Equal(regions, options.Regions):
		return errors.Join(show(standing), fmt.Errorf("the cluster above has the regions %q: run `make cassandra-down` before asking for others",
			strings.Join(regions, " ")))
	case allRunning:
		fmt.Fprintln(os.Stderr, "Cassandra is already running.")
		return show(standing)
	default:
		fmt.Fprintln(os.Stderr, "Starting the nodes that have stopped, with the data they had.")
		err = standing.Revive()
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Ready after %.0f s.\n", time.Since(began).Seconds())
	return show(standing)
}

func show(standing *cassandra.Standing) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tREGION\tHOST\tPID\tLOG")
	for _, n := range standing.Nodes() {
		pid := "stopped"
		if n.PID != 0 {
			pid = strconv.Itoa(n.PID)
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", n.Number, n.Region, n.Host, pid, n.LogFile)
	}
	return table.Flush()
}

func down(standing *cassandra.Standing) error {
	if err := standing.Down(); err != nil {
		return err
	}
	if len(standing.Nodes()) == 0 {
		fmt.Fprintln(os.Stderr, "No Cassandra from `make cassandra-up` was running.")
	} else {
		fmt.Fprintln(os.Stderr, "Cassandra is stopped and its data dropped.")
	}
	return nil
}

func nodetool(standing *cassandra.Standing, args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	k, err := strconv.Atoi(args[0])
	if err != nil {
		return fmt.Errorf("NODE is %q, want a node's number, counted from 1", args[0])
	}
	cmd, err := standing.Nodetool(k, args[1:]...)
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// share runs a command with one node for all the suites that any Cassandra will
// do for, unless the user has named one.
func share(args []string) (err error) {
	if len(args) == 0 {
		return errUsage
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr

	const largestTestCluster = 4
	if missing := cassandra.Check(largestTestCluster); missing != nil {
		// `go test` shows nothing of a skipped test.
		defer fmt.Fprintf(os.Stderr, "\n*** TESTS THAT START CASSANDRA WERE SKIPPED: %v\n\n", missing)
		return cmd.Run()
	}
	if os.Getenv(cassandra.HostsVar) != "" {
		return cmd.Run()
	}
	cluster, err := cassandra.Start(cassandra.Options{Disposable: true, LargeHeap: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	// Ctrl-C reaches the command too. Waiting for it to end lets the node's data be removed.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	node := cluster.Nodes[0]
	cmd.Env = append(os.Environ(), cassandra.HostsVar+"="+node.Host, cassandra.RegionVar+"="+node.Region)
	return cmd.Run()
}
