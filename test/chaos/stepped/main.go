// Stepped is Ringlet with a clock that can be set while it runs. The file
// "clock" in its working folder holds a duration to add to the real time, or an
// RFC 3339 time at which the clock stands still.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"ringlet/internal/cli"
)

// now reads the file on every call, so a step holds once the file is replaced.
func now() time.Time {
	setting, err := os.ReadFile("clock")
	if err != nil {
		panic(err)
	}
	if step, err := time.ParseDuration(string(setting)); err == nil {
		return time.Now().Add(step)
	}
	stopped, err := time.Parse(time.RFC3339, string(setting))
	if err != nil {
		panic(err)
	}
	return stopped
}

func main() {
	env := cli.OSEnv()
	env.Now = now
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := cli.Run(ctx, os.Args[1:], env)
	stop()
	os.Exit(code)
}
