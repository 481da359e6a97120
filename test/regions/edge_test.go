package regions

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

func TestAnEdgeKeepsItsCacheFromRegionToRegion(t *testing.T) {
	t.Parallel()
	d := deploy(t, "us", "eu", "ap")
	us, eu := d.serve("us"), d.serve("eu")
	addressOf := func(n *rig.Node) string { return strings.TrimPrefix(n.URL, "http://") }
	way := rig.NewPipe(t, "127.0.0.1:0", addressOf(us))
	keyID, key, err := us.EdgeKey()
	rig.Check(t, err)
	edge := rig.NewEdge(us.Binary, t.TempDir(), "sydney", key, "http://"+way.Address)
	t.Cleanup(edge.Close)
	rig.Check(t, edge.Start())

	edited, untouched := createEach(t, eu, allKinds), createEach(t, us, allKinds)
	rig.Check(t, redirect(slices.Concat(edited, untouched), edge))
	edited = repoint(t, eu, edited)
	within(t, spreadTime+time.Second, "edits", func() error { return redirect(edited, edge) })

	way.Cut()
	edited = repoint(t, us, edited)
	within(t, spreadTime, "edits reach eu", func() error { return redirect(edited, eu) })
	way.Divert(addressOf(eu))
	within(t, recoveryTime, "what it missed", func() error { return redirect(edited, edge) })
	if clears := edge.Count(t, "ringlet_edge_cache_clears_total"); clears != 0 {
		t.Errorf("the edge has dropped its cache %d times", clears)
	}

	rig.Check(t, us.Call(http.MethodDelete, "/api/v1/keys/"+keyID, nil, nil, http.StatusNoContent))
	within(t, spreadTime+time.Second, "the revocation", func() error { return edge.Answers(untouched[0].Code, http.StatusServiceUnavailable) })
}
