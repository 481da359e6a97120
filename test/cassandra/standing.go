package cassandra

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"ringlet/test/rig"
)

// Standing is the user's one cluster on Cassandra's standard ports, which
// outlives the program that started it.
type Standing struct{ cluster *Cluster }

// StandingNode is a node of the [Standing] cluster, as it is now.
type StandingNode struct {
	Number                int
	Region, Host, LogFile string
	// PID is 0 if the node is not running.
	PID int
}

// FindStanding reads what an earlier [Standing.Up] left, which may be nothing.
func FindStanding() (*Standing, error) {
	c := &Cluster{dir: filepath.Join(CacheDir(), "ringlet-local"), ports: standardPorts(), detached: true}
	s := &Standing{cluster: c}
	regions, err := os.ReadFile(s.regionsFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for region := range strings.FieldsSeq(string(regions)) {
		if _, err := c.describeNode(region); err != nil {
			return nil, fmt.Errorf("%s: %w", s.regionsFile(), err)
		}
	}
	return s, nil
}

func (s *Standing) regionsFile() string { return filepath.Join(s.cluster.dir, "regions") }

// Nodes lists the nodes, running or not.
func (s *Standing) Nodes() []StandingNode {
	var nodes []StandingNode
	for _, n := range s.cluster.Nodes {
		nodes = append(nodes, StandingNode{Number: n.Number, Region: n.Region, Host: n.Host, LogFile: n.file(logFile), PID: n.recordedPID()})
	}
	return nodes
}

// Up starts a new cluster and waits as [Start] does. There must be none yet.
func (s *Standing) Up(options Options) error {
	c := s.cluster
	c.options = options
	if err := os.MkdirAll(CacheDir(), 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		return fmt.Errorf("run `make cassandra-down` first: %w", err)
	}
	// The list comes first, so that Down finds the nodes if this is interrupted.
	err := os.WriteFile(s.regionsFile(), []byte(strings.Join(options.Regions, " ")), 0o600)
	if err == nil {
		err = c.start()
	}
	if err != nil {
		return errors.Join(err, c.Close())
	}
	return nil
}

// Revive starts the nodes that are not running, with the data and settings that they had.
func (s *Standing) Revive() (err error) {
	c := s.cluster
	if c.installation, err = install(); err != nil {
		return err
	}
	var revived []*Node
	for _, n := range c.Nodes {
		if n.recordedPID() == 0 {
			if err := n.launch(); err != nil {
				return err
			}
			revived = append(revived, n)
		}
	}
	for _, n := range revived {
		if err := n.awaitReady(); err != nil {
			return err
		}
		for _, peer := range c.Nodes {
			if peer != n {
				if err := n.awaitPeer(peer, true); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Down kills the nodes and drops their data.
func (s *Standing) Down() error {
	for _, n := range s.cluster.Nodes {
		pid := n.recordedPID()
		if pid == 0 {
			continue
		}
		if err := syscall.Kill(pid, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("stop %v: %w", n, err)
		}
		// The ports are the last thing that a dying process gives up.
		if err := rig.Poll(rig.Patience, func() error { return s.cluster.ports.check(n.Number) }); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.cluster.dir)
}

// Nodetool returns the command `nodetool args...` for the k-th node.
func (s *Standing) Nodetool(k int, args ...string) (cmd *exec.Cmd, err error) {
	c := s.cluster
	if k < 1 || k > len(c.Nodes) || c.Nodes[k-1].recordedPID() == 0 {
		return nil, fmt.Errorf("node %d is not running: see `make cassandra-up`", k)
	}
	if c.installation, err = install(); err != nil {
		return nil, err
	}
	return c.Nodes[k-1].nodetool(args), nil
}

// recordedPID returns the process that was started for the node, or 0 if that
// has ended. IDs are reused, so it also checks the process's command line.
func (n *Node) recordedPID() int {
	text, err := os.ReadFile(n.file(pidFile))
	if err != nil {
		return 0
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return 0
	}
	command, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	if err != nil {
		command, err = exec.Command("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(pid)).Output()
	}
	if err != nil || !strings.Contains(string(command), n.file(argumentsFile)) {
		return 0
	}
	return pid
}
