package single

import (
	"fmt"
	"maps"
	"sync"
	"testing"

	"ringlet/test/rig"
)

// A crowd is writers that work at the same time.
type crowd []*writer

func newCrowd(size int) crowd {
	c := make(crowd, size)
	for id := range c {
		c[id] = newWriter(id)
	}
	return c
}

// writeUntil calls disrupt once each writer has made every kind of write, with
// all of them still at work. It returns the error that stopped each.
func (c crowd) writeUntil(t *testing.T, node *rig.Node, disrupt func()) []error {
	t.Helper()
	client := node.Client
	stopped := make(chan error, len(c))
	var writing sync.WaitGroup
	for _, w := range c {
		w.acks.Store(0)
		writing.Go(func() { stopped <- w.run(client) })
	}
	// Only a failed test leaves writers running, and they end with the node.
	t.Cleanup(func() { node.Close(); writing.Wait() })

	rig.Eventually(t, func() error {
		if len(stopped) > 0 {
			t.Fatalf("a write failed on a healthy node: %v", <-stopped)
		}
		for _, w := range c {
			if acks := w.acks.Load(); acks < int64(len(w.kinds())) {
				return fmt.Errorf("writer %d has made %d writes", w.id, acks)
			}
		}
		return nil
	})
	disrupt()

	errs := make([]error, len(c))
	for i := range errs {
		errs[i] = <-stopped
	}
	return errs
}

func (c crowd) each(t *testing.T, do func(*writer) error) {
	t.Helper()
	rig.Check(t, rig.Each(len(c), 8, func(i int) error { return do(c[i]) }))
}

// audit checks all that the node owes the crowd: redirects, answers to
// retries, and the list.
func (c crowd) audit(t *testing.T, node *rig.Node) {
	t.Helper()
	// Redirects come first, since a retry may write a lost link again.
	c.each(t, func(w *writer) error { return w.audit(node.Client) })
	c.each(t, func(w *writer) error { return w.retry(node.Client) })

	owed := map[string]string{}
	for _, w := range c {
		maps.Copy(owed, w.owed)
	}
	listed, err := node.List()
	rig.Check(t, err)
	codeOf := map[string]string{}
	for _, link := range listed {
		if other, twice := codeOf[link.LongURL]; twice {
			t.Fatalf("%s was asked for once, and is listed as %s and %s", link.LongURL, other, link.Code)
		}
		codeOf[link.LongURL] = link.Code
		switch want, acknowledged := owed[link.Code]; {
		case !acknowledged: // It need not exist, but it may not half exist.
			rig.Check(t, node.Redirects(link.Code, link.LongURL))
		case want != link.LongURL:
			t.Fatalf("%s is listed with %q, want %q", link.Code, link.LongURL, want)
		}
	}
	for code, longURL := range owed {
		if longURL != deleted && codeOf[longURL] != code {
			t.Fatalf("%s is missing from the list", code)
		}
	}
}
