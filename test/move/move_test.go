package move

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func newCampaign(t *testing.T, n *rig.Node, size int) []rig.Link {
	fields := make([]rig.Fields, size)
	for i := range fields {
		fields[i] = rig.Fields{"longUrl": rig.NewURL(), "tags": []string{tag}}
	}
	links, err := n.Batch(fields)
	rig.Check(t, err)
	return links
}

func isReadOnly(t *testing.T, nodes ...*rig.Node) {
	t.Helper()
	for _, n := range nodes {
		if _, err := n.Create(rig.Fields{"longUrl": rig.NewURL()}); rig.Status(err) != http.StatusServiceUnavailable {
			t.Fatalf("a write during the move: %v", err)
		}
	}
}

// Each step opens further links, so that some are first clicked while a server is read-only, and ten never are.
func TestIntoCassandraAndBackUnderLoad(t *testing.T) {
	t.Parallel()
	big := newKeyspace(t)
	small := binaries.Serve(t, "--base-url", baseURL)
	f := newFront(t, newCampaign(t, small, 50))
	f.sendTo(10, small)

	run(t, small, "move", "start")
	isReadOnly(t, small)
	f.sendTo(20, small)
	rig.Check(t, small.Run(slices.Concat([]string{"restore", backUp(t, small)}, big.flags)...))
	a := big.serve("a")
	b := big.serve("b", a)
	a.MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
	f.sendTo(15, small, a, b)
	// Both ways at once, to different nodes, while the old server still has visitors.
	rig.Check(t, rig.Each(3, 3, func(i int) (err error) {
		if i == 0 {
			_, err = small.Output("move", "clicks", "--to", a.URL)
		} else {
			_, err = b.Output("move", "load", small.DataDir)
		}
		return err
	}))
	f.sendTo(15, a, b)
	rig.Check(t, small.Stop())

	run(t, b, "move", "start")
	isReadOnly(t, a, b)
	f.sendTo(40, a, b)
	again := binaries.Node(t, rig.Ringlet, "--base-url", baseURL)
	rig.Check(t, again.Run("restore", backUp(t, a), "--data-dir", again.DataDir))
	rig.Check(t, again.Start())
	f.sendTo(15, a, again)
	rig.Check(t, b.Stop())
	refuses(t, a, "b has stopped", "move", "clicks", "--to", again.URL)
	f.sendTo(15, again)
	refuses(t, a, "b has stopped", "move", "clicks", "--to", again.URL)
	a.Kill()
	run(t, again, "move", "load", b.DataDir)

	f.sendTo(0)
	rig.Eventually(t, func() error { return f.matches(again) })
	for _, old := range []*rig.Node{small, a, b} {
		if out := run(t, again, "move", "load", old.DataDir, "--json"); !strings.Contains(out, `"loaded":0,`) {
			t.Errorf("loading again: %s", out)
		}
	}
	rig.Check(t, f.matches(again))
}

func TestAClusterCancelsItsMove(t *testing.T) {
	t.Parallel()
	k := newKeyspace(t)
	a := k.serve("a")
	f := newFront(t, newCampaign(t, a, 20))
	f.sendTo(5, a)

	b := k.describe("b", a)
	folder := b.DataDir
	b.DataDir = ""
	b.Flags = append(b.Flags, "--data-dir=")
	rig.Check(t, b.Start())
	refuses(t, a, "b has nowhere to keep clicks", "move", "start")
	rig.Check(t, b.Stop())

	run(t, a, "move", "start")
	rig.Check(t, b.Spawn())
	if code, _ := b.Wait(); code == 0 || !strings.Contains(b.Stderr(), "--data-dir") {
		t.Fatalf("a node without a folder, during the move: %s", b.Stderr())
	}
	b.Flags = append(b.Flags, "--data-dir", folder)
	rig.Check(t, b.Start())
	isReadOnly(t, a, b)
	f.sendTo(15, a, b)
	f.sendTo(0)
	run(t, a, "move", "cancel")
	b.MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
	rig.Eventually(t, func() error { return f.matches(a) })
}
