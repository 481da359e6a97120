package geodns

import (
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestVisitorsLeaveAnEdgeThatHasLostItsOrigin(t *testing.T) {
	t.Parallel()
	requireTools(t)
	origin := binaries.Serve(t)
	originAddress := strings.TrimPrefix(origin.URL, "http://")
	_, key, err := origin.EdgeKey()
	rig.Check(t, err)
	pipe := rig.NewPipe(t, "127.0.0.1:0", originAddress)
	edge := origin.ServeEdge(t, "ap", key, "http://"+pipe.Address)
	n := startNameserver(t, map[string]*rig.Node{"us": origin, "ap": edge})
	n.await(asian, "ap")
	n.await(american, "us")
	sale := origin.MustCreate(t, rig.Fields{"longUrl": "https://example.com/sale"})

	pipe.Cut()
	n.await(asian, "us")
	pipe.Divert(originAddress)
	n.await(asian, "ap")

	// Both fail their checks now, but the edge still has its cache.
	rig.Check(t, edge.Redirects(sale.Code, sale.LongURL))
	pipe.Cut()
	n.await(asian, "us")
	origin.Kill()
	n.await(american, "ap")
	rig.Check(t, edge.Redirects(sale.Code, sale.LongURL))
}
