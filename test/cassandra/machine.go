package cassandra

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// ErrUnavailable is in every error that means that this machine lacks
// something. The error's text says how to get it.
var ErrUnavailable = errors.New("cannot run Cassandra here")

// Check returns an [ErrUnavailable] unless this machine can run that many nodes.
func Check(nodes int) error {
	if _, err := findJava(); err != nil {
		return err
	}
	if !downloaded() {
		if _, err := findMaven(); err != nil {
			return err
		}
	}
	return checkAddresses(nodes)
}

type java struct{ path, version string }

var usableJava = regexp.MustCompile(`version "((?:17|11)(?:\.[0-9.]+)?)"`)

// findJava looks beyond the default Java, which is often too new for Cassandra 5.0.
func findJava() (java, error) {
	candidates := []string{"java"}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		candidates = []string{filepath.Join(home, "bin", "java"), "java"}
	}
	for _, pattern := range []string{
		"/usr/lib/jvm/*/bin/java",
		"/Library/Java/JavaVirtualMachines/*/Contents/Home/bin/java",
		"/opt/homebrew/opt/openjdk@*/bin/java",
		"/usr/local/opt/openjdk@*/bin/java",
	} {
		found, _ := filepath.Glob(pattern) // The patterns are well formed.
		candidates = append(candidates, found...)
	}
	for _, path := range candidates {
		out, err := exec.Command(path, "-version").CombinedOutput()
		if match := usableJava.FindSubmatch(out); err == nil && match != nil {
			return java{path: path, version: string(match[1])}, nil
		}
	}
	return java{}, fmt.Errorf("%w: it needs Java 17 or 11. Run `apt install openjdk-17-jdk-headless` or "+
		"`brew install openjdk@17`, or point JAVA_HOME at one", ErrUnavailable)
}

func findMaven() (string, error) {
	path, err := exec.LookPath("mvn")
	if err != nil {
		return "", fmt.Errorf("%w: the first download needs Maven. Run `apt install maven` or `brew install maven`", ErrUnavailable)
	}
	return path, nil
}

// address returns the address of the k-th node, counted from 1.
func address(k int) string { return fmt.Sprintf("127.0.%d.1", k) }

func checkAddresses(nodes int) error {
	var missing []string
	for k := 1; k <= nodes; k++ {
		if free(address(k), 0) != nil {
			missing = append(missing, address(k))
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("%w: loopback addresses are missing. On macOS, run `for a in %s; do sudo ifconfig lo0 alias $a up; done`",
		ErrUnavailable, strings.Join(missing, " "))
}

func free(host string, port int) error {
	l, err := net.Listen("tcp", net.JoinHostPort(host, fmt.Sprint(port)))
	if err != nil {
		return err
	}
	return l.Close()
}
