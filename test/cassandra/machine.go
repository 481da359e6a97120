package cassandra

import (
	"errors"
	"fmt"
	"strings"

	"ringlet/test/jvm"
)

// ErrUnavailable is in every error that means that this machine lacks
// something. The error's text says how to get it.
var ErrUnavailable = errors.New("cannot run Cassandra here")

// Check returns an [ErrUnavailable] unless this machine can run that many nodes.
func Check(nodes int) error {
	if _, err := findJava(); err != nil {
		return err
	}
	return checkAddresses(nodes)
}

// findJava also makes sure that the jars are there or can be downloaded.
func findJava() (jvm.Java, error) {
	java, err := jvm.Find(17, 11)
	if err == nil {
		err = release().Check()
	}
	if err != nil {
		return java, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return java, nil
}

// address returns the address of the k-th node, counted from 1.
func address(k int) string { return fmt.Sprintf("127.0.%d.1", k) }

func checkAddresses(nodes int) error {
	var missing []string
	for k := 1; k <= nodes; k++ {
		if jvm.Free(address(k), 0) != nil {
			missing = append(missing, address(k))
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("%w: loopback addresses are missing. On macOS, run `for a in %s; do sudo ifconfig lo0 alias $a up; done`",
		ErrUnavailable, strings.Join(missing, " "))
}
