// Command demo is behind `make demo`. It runs two regions of three Ringlet
// nodes on real Cassandra and an edge in front of them, says what to try, and cleans up on Ctrl-C.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"ringlet/test/cassandra"
)

func main() {
	binary := flag.String("ringlet", "bin/ringlet", "the `program` to run")
	port := flag.Int("port", 8080, "the first node's `port`; the second region starts 1000 above it, and the edge 2000")
	flag.Parse()

	// The handler stays to the end, so that a second Ctrl-C cannot cut the clean-up short.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE) // Ctrl-C also ends whatever reads the output.
	err := run(ctx, *binary, *port)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary string, port int) error {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	if _, err := os.Stat(binary); err != nil {
		return fmt.Errorf("run `make build` first: %w", err)
	}
	d := newDeployment(binary, port)
	if err := errors.Join(d.checkPorts(), cassandra.Check(len(d.regions))); err != nil {
		return err
	}
	err = show(ctx, d)
	if ctx.Err() == nil {
		return errors.Join(err, d.close())
	}
	// Ctrl-C reaches the children too, so whatever was under way has failed.
	if err := d.close(); err != nil {
		return err
	}
	fmt.Println("\nThe demo has stopped, and its data is gone.")
	return nil
}

func show(ctx context.Context, d *deployment) error {
	if err := d.start(ctx); err != nil {
		return err
	}
	code, err := seed(d)
	if err != nil {
		return fmt.Errorf("make the sample links: %w", err)
	}
	printTour(os.Stdout, d, code)
	d.supervise(ctx)
	return nil
}
