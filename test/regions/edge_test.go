package regions

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

// startEdge has a node make the edge's key.
func startEdge(t *testing.T, operator *rig.Node, origin string) (edge *rig.Node, keyID string) {
	t.Helper()
	keyID, key, err := operator.EdgeKey()
	rig.Check(t, err)
	return operator.ServeEdge(t, "sydney", key, origin), keyID
}

// knowsThatItLags fails while an edge takes its origin's silence for no change.
func knowsThatItLags(edge *rig.Node) error {
	if lag, err := edge.Metric("ringlet_edge_lag_seconds"); err != nil || lag < 1.5 {
		return errors.Join(err, fmt.Errorf("the edge's lag is %.1f s", lag))
	}
	return nil
}

func TestAnEdgeKeepsItsCacheFromRegionToRegion(t *testing.T) {
	t.Parallel()
	d := deploy(t, "us", "eu", "ap")
	us, eu := d.serve("us"), d.serve("eu")
	addressOf := func(n *rig.Node) string { return strings.TrimPrefix(n.URL, "http://") }
	way := rig.NewPipe(t, "127.0.0.1:0", addressOf(us))
	edge, keyID := startEdge(t, us, "http://"+way.Address)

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
