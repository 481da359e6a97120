package rig

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// AdminKey is the key that nodes start with, unless told otherwise.
const AdminKey = "rig-admin-key-0123456789"

// SkewVar holds the duration by which the [Skewed] program shifts its clock.
const SkewVar = "SKEWED_CLOCK_BY"

// Node is one `ringlet serve` through all its runs. Its settings may be
// changed between runs. Start must not race with other calls.
type Node struct {
	Binary string
	// Home is the user's home folder. Nothing else of the caller's environment
	// reaches the node, apart from PATH.
	Home string
	// DataDir and AdminKey become flags unless they are empty.
	DataDir, AdminKey string
	// Flags come last, so they override the rig's own, such as the free ports.
	Flags []string
	// Env holds more variables, as NAME=value.
	Env []string
	// Wrap is a command that replaces itself with the node, such as taskset.
	Wrap []string
	// Dial reaches a node that Wrap puts into another network namespace.
	Dial Dialer
	// TLS is how Client reaches a node whose Flags give it a certificate.
	TLS *tls.Config
	// Subcommand takes the place of serve.
	Subcommand string
	// Skew shifts the clock if Binary is the [Skewed] program.
	Skew time.Duration

	// Process, Client and Internal belong to the latest run: ports change with each.
	*Process
	*Client
	Internal *Client

	runs []*Process
}

// NewNode describes a node that keeps its files under home. It starts nothing.
func NewNode(binary, home string, flags ...string) *Node {
	return &Node{Binary: binary, Home: home, DataDir: filepath.Join(home, "data"), AdminKey: AdminKey, Flags: flags}
}

// Command returns `ringlet args...` as the node's user would run it.
func (n *Node) Command(args ...string) *exec.Cmd {
	argv := slices.Concat(n.Wrap, []string{n.Binary}, args)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = n.Home
	cmd.Env = append([]string{"HOME=" + n.Home, "PATH=" + os.Getenv("PATH"), SkewVar + "=" + n.Skew.String()}, n.Env...)
	return cmd
}

// ClientCommand is [Node.Command] for a command that calls this node's API with its admin key.
func (n *Node) ClientCommand(args ...string) *exec.Cmd {
	return n.Command(slices.Concat(args, []string{"--server", n.URL, "--key", n.AdminKey})...)
}

// Output runs a [Node.ClientCommand] to its end, and returns its standard output. Its error holds the standard error.
func (n *Node) Output(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := n.ClientCommand(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("ringlet %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

// Run runs a [Node.Command] to its end. Its error holds all that was printed.
func (n *Node) Run(args ...string) error {
	if out, err := n.Command(args...).CombinedOutput(); err != nil {
		return fmt.Errorf("ringlet %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

// Spawn begins a run without waiting for it to serve, as when it should fail.
func (n *Node) Spawn() error {
	if n.Process != nil && !n.Exited() {
		return errors.New("the node is still running")
	}
	args := []string{cmp.Or(n.Subcommand, "serve"), "--listen", "127.0.0.1:0", "--internal-listen", "127.0.0.1:0", "--log-format", "json"}
	if n.DataDir != "" {
		args = append(args, "--data-dir", n.DataDir)
	}
	if n.AdminKey != "" {
		args = append(args, "--admin-key", n.AdminKey)
	}
	p, err := Launch(n.Command(append(args, n.Flags...)...))
	if err != nil {
		return err
	}
	n.Process = p
	n.runs = append(n.runs, p)
	return nil
}

// Start begins a run and waits until it is ready. After Kill or Stop it is a restart.
func (n *Node) Start() error {
	if err := n.Spawn(); err != nil {
		return err
	}
	return n.AwaitReady()
}

// AwaitReady waits until a spawned node passes /-/readyz, and points the
// clients at it. A node that never does is killed.
func (n *Node) AwaitReady() error {
	err := Poll(Patience, func() error {
		if n.Exited() {
			return nil
		}
		return n.connect()
	})
	if err == nil && n.Exited() {
		err = fmt.Errorf("it ended with %v", n.cmd.ProcessState)
	}
	if err != nil {
		n.Kill()
		return fmt.Errorf("the node did not get ready: %w\n%s", err, n.Stderr())
	}
	return nil
}

func (n *Node) connect() error {
	at, err := n.Serving()
	if err != nil {
		return err
	}
	n.Client = NewClient(at.URL, n.AdminKey).WithTLS(n.TLS).Via(n.Dial, Patience)
	n.Internal = NewClient(at.Internal, "").Via(n.Dial, Patience)
	return n.Call(http.MethodGet, "/-/readyz", nil, nil, http.StatusOK)
}

// Close kills the node if it is running.
func (n *Node) Close() {
	if n.Process != nil {
		n.Kill()
	}
}

// Logs returns the output of every run, without the middle of long ones.
func (n *Node) Logs() string {
	const keep = 4 << 10
	var all strings.Builder
	for i, run := range n.runs {
		text := run.Stdout() + run.Stderr()
		if len(text) > 2*keep {
			text = text[:keep] + "\n[…]\n" + text[len(text)-keep:]
		}
		fmt.Fprintf(&all, "--- run %d: %s\n%s", i+1, run.cmd, text)
	}
	return all.String()
}
