package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"ringlet/test/rig"
)

// lab holds what scenarios share: settings, tools, a scratch folder and the
// servers that are running.
type lab struct {
	options
	dir       string
	nginxPath string
	binaries  rig.Binaries
	servers   []*rig.Process
	// openFiles is how many files and sockets a process may have.
	openFiles int
	// series counts the sets of destinations handed out, which keeps them distinct.
	series int
	// keyspace is nil until a scenario needs Cassandra, and then outlives it.
	keyspace *keyspace
}

func newLab(opts options) (*lab, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("the benchmark needs Linux, to pin processes to cores and to read /proc")
	}
	l := &lab{options: opts}
	var err error
	if l.nginxPath, err = exec.LookPath("nginx"); err != nil {
		l.nginxPath = "/usr/sbin/nginx" // Debian keeps it out of an ordinary user's PATH.
	}
	for _, tool := range []string{l.nginxPath, "wrk", "taskset"} {
		if _, err := exec.LookPath(tool); err != nil {
			return nil, fmt.Errorf("%s is missing; on Debian or Ubuntu: sudo apt-get install nginx wrk util-linux", tool)
		}
	}
	for _, cpu := range []int{opts.serverCPU, opts.loadCPU} {
		if pinned(cpu, "true").Run() != nil {
			return nil, fmt.Errorf("cannot use core %d; choose two with -server-cpu and -load-cpu", cpu)
		}
	}
	if l.openFiles, err = shareFileLimit(); err != nil {
		return nil, err
	}
	if l.dir, err = os.MkdirTemp("", "ringlet-bench-"); err != nil {
		return nil, err
	}
	if inMemory(l.dir) {
		log.Printf("warning: %s is in memory, which flatters durable writes; set TMPDIR to a folder on a disk", l.dir)
	}
	return l, nil
}

// shareFileLimit returns the limit on open files, which Go raises for this process, and has children such as wrk inherit it.
func shareFileLimit() (int, error) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return 0, err
	}
	return int(limit.Cur), syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
}

func (l *lab) close() {
	l.stopServers()
	if l.keyspace != nil {
		l.keyspace.close()
	}
	if err := errors.Join(l.binaries.Close(), os.RemoveAll(l.dir)); err != nil {
		log.Print("clean up: ", err)
	}
}

func (l *lab) stopServers() {
	for _, server := range l.servers {
		server.Kill()
	}
	l.servers = nil
}

// startRinglet starts a node with an empty store on the server's core.
func (l *lab) startRinglet(flags ...string) (*rig.Node, error) {
	node, err := l.newNode(flags...)
	if err != nil {
		return nil, err
	}
	node.Wrap = pinned(l.serverCPU).Args
	return node, l.start(node)
}

// startUnpinned starts a node with an empty store that may use any core.
func (l *lab) startUnpinned() (*rig.Node, error) {
	node, err := l.newNode()
	if err != nil {
		return nil, err
	}
	return node, l.start(node)
}

// newNode describes a node with a home of its own.
func (l *lab) newNode(flags ...string) (*rig.Node, error) {
	binary, err := l.ringletPath()
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp(l.dir, "node-")
	if err != nil {
		return nil, err
	}
	return rig.NewNode(binary, home, flags...), nil
}

// ringletPath builds the program, unless -binary names one.
func (l *lab) ringletPath() (string, error) {
	if l.binary != "" {
		return filepath.Abs(l.binary) // A node runs in its own home.
	}
	return l.binaries.Path(rig.Ringlet)
}

// start runs a node until the next stopServers.
func (l *lab) start(node *rig.Node) error {
	if err := node.Start(); err != nil {
		return err
	}
	l.servers = append(l.servers, node.Process)
	return nil
}

// writeFile stores text in the scratch folder and returns its path.
func (l *lab) writeFile(text string) (string, error) {
	file, err := os.CreateTemp(l.dir, "input-")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Close())
}

func pinned(cpu int, argv ...string) *exec.Cmd { return onCores(strconv.Itoa(cpu), argv...) }

func onCores(list string, argv ...string) *exec.Cmd {
	return exec.Command("taskset", append([]string{"-c", list}, argv...)...)
}

func allCores() string { return fmt.Sprint("0-", runtime.NumCPU()-1) }
