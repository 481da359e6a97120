// Skewed is Ringlet with its clock shifted by the duration in SKEWED_CLOCK_BY,
// so that tests can move time without a hook in the product.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"ringlet/internal/cli"
)

func main() {
	const name = "SKEWED_CLOCK_BY"
	skew, err := time.ParseDuration(os.Getenv(name))
	if err != nil {
		fmt.Fprintf(os.Stderr, "skewed: set %s to a duration such as -1h: %v\n", name, err)
		os.Exit(cli.ExitUsage)
	}
	env := cli.OSEnv()
	env.Now = func() time.Time { return time.Now().Add(skew) }

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := cli.Run(ctx, os.Args[1:], env)
	stop()
	os.Exit(code)
}
