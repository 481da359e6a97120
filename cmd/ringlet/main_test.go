//go:build unix

package main

import (
	"bufio"
	"context"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"
)

// asMain makes the test binary act as ringlet, which saves building one.
const asMain = "TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
	}
	os.Exit(m.Run())
}

func command(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = []string{asMain + "=1", "HOME=" + t.TempDir(), "RINGLET_LISTEN=127.0.0.1:0", "RINGLET_INTERNAL_LISTEN=127.0.0.1:0"}
	return cmd
}

// serve starts a server and returns it, with its URL, once it is serving.
func serve(t *testing.T, flags ...string) (*exec.Cmd, string) {
	t.Helper()
	cmd := command(t, append([]string{"serve"}, flags...)...)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	serving := regexp.MustCompile(`msg=serving.* url=(\S+)`)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if m := serving.FindStringSubmatch(lines.Text()); m != nil {
			return cmd, m[1]
		}
	}
	t.Fatal("the server did not start")
	return nil, ""
}

func send(t *testing.T, cmd *exec.Cmd, sig os.Signal) {
	t.Helper()
	if err := cmd.Process.Signal(sig); err != nil {
		t.Fatal(err)
	}
}

func expectExit(t *testing.T, cmd *exec.Cmd, err error, want int) {
	t.Helper()
	if got := cmd.ProcessState.ExitCode(); got != want {
		t.Errorf("exit %d (%v), want %d", got, err, want)
	}
}

func TestBadUsageExitsWith2(t *testing.T) {
	cmd := command(t, "bogus")
	expectExit(t, cmd, cmd.Run(), 2)
}

func TestOneSignalStopsGracefully(t *testing.T) {
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		cmd, _ := serve(t)
		send(t, cmd, sig)
		expectExit(t, cmd, cmd.Wait(), 0)
	}
}

func TestSecondSignalStopsAtOnce(t *testing.T) {
	cmd, url := serve(t, "--drain-delay", "1h")
	send(t, cmd, os.Interrupt)
	// Signals sent close together can merge, so wait until the first has had its effect.
	for range time.Tick(5 * time.Millisecond) {
		resp, err := http.Get(url + "/-/readyz")
		if err != nil {
			t.Fatalf("not serving while it drains: %v", err)
		}
		resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			break
		}
	}
	send(t, cmd, os.Interrupt)
	expectExit(t, cmd, cmd.Wait(), 1)
}
