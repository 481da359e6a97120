package rig

import (
	"os"
	"sync"
	"testing"
)

// Node describes a node that runs the program pkg in a home folder of its
// own. It is killed when the test ends, and its logs are shown on failure.
func (b *Binaries) Node(t testing.TB, pkg string, flags ...string) *Node {
	t.Helper()
	binary, err := b.Path(pkg)
	Check(t, err)
	n := NewNode(binary, t.TempDir(), flags...)
	t.Cleanup(func() {
		n.Close()
		if t.Failed() {
			t.Log("node logs:\n" + n.Logs())
		}
	})
	return n
}

// Serve is [Binaries.Node] for the real program, started and ready.
func (b *Binaries) Serve(t testing.TB, flags ...string) *Node {
	t.Helper()
	n := b.Node(t, Ringlet, flags...)
	Check(t, n.Start())
	return n
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually ends the test unless check returns nil within [Patience].
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	Check(t, Poll(Patience, check))
}

// Undo returns a function that mends a fault, which also runs when the test
// ends, but only once in all.
func Undo(t testing.TB, mend func() error) func() {
	// Not sync.OnceFunc, which turns t.Fatal into a panic that skips TestMain's clean-up.
	var once sync.Once
	undo := func() { once.Do(func() { Check(t, mend()) }) }
	t.Cleanup(undo)
	return undo
}

// Unavailable skips a test that this machine cannot run. With CI=true it
// fails instead, so that the test cannot drop out unnoticed.
func Unavailable(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
