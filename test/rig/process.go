package rig

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// Process is a running or finished child, with its output. On Linux it dies
// with this program, even if this program is killed.
type Process struct {
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	done           chan struct{}
}

// Launch starts cmd and takes over its standard output and error.
func Launch(cmd *exec.Cmd) (*Process, error) {
	dieWithParent(cmd)
	return launch(cmd)
}

// LaunchDetached is [Launch] for a child that outlives this program and its
// terminal. The child must send its output elsewhere before this program ends.
func LaunchDetached(cmd *exec.Cmd) (*Process, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return launch(cmd)
}

func launch(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	cmd.WaitDelay = time.Second // A grandchild may hold the pipes open.

	started := make(chan error)
	go func() {
		defer close(p.done)
		// Linux kills the child when the thread that forked it ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // The outcome is in ProcessState.
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	return p, nil
}

// PID returns the process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stdout returns the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns the standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Done is closed once the process has ended and its output is complete.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait returns the exit code, or -1 if a signal ended the process. One that
// is still running after [Patience] is killed, and that is an error.
func (p *Process) Wait() (int, error) {
	select {
	case <-p.done:
		return p.cmd.ProcessState.ExitCode(), nil
	case <-time.After(Patience):
		p.Kill()
		return -1, fmt.Errorf("%s was still running after %v", p.cmd.Path, Patience)
	}
}

// CPUTime returns the user and system time of a process that has ended.
func (p *Process) CPUTime() time.Duration {
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

// Signal sends sig and does not wait for its effect.
func (p *Process) Signal(sig os.Signal) error { return p.cmd.Process.Signal(sig) }

// Kill is `kill -9`, and returns when the process is gone. It is harmless on
// one that has ended.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.done
}

// Stop sends SIGTERM and waits. Any exit code but 0 is an error.
func (p *Process) Stop() error {
	if err := p.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	code, err := p.Wait()
	if err == nil && code != 0 {
		return fmt.Errorf("%s after SIGTERM: %v", p.cmd.Path, p.cmd.ProcessState)
	}
	return err
}

// Pause freezes the process with SIGSTOP: its ports stay open and never answer.
// On Linux it returns only when every thread has stopped.
func (p *Process) Pause() error {
	if err := p.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return awaitStop(p.PID())
}

// Resume undoes [Process.Pause].
func (p *Process) Resume() error { return p.Signal(syscall.SIGCONT) }

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
