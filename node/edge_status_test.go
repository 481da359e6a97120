package node_test

import (
	"net/http"
	"strings"
	"testing"

	api "ringlet/client/wire"
)

func (s *server) listedEdges() []api.EdgeStatus {
	s.t.Helper()
	return decode[api.Overview](s.call(http.MethodGet, "/api/v1/ring", nil).is(200)).Edges
}

func (s *server) awaitMetrics(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		eventually(s.t, "the metrics have "+line, func() bool {
			return strings.Contains(s.send(http.MethodGet, s.node.InternalURL()+"/metrics", nil).body, "\n"+line+"\n")
		})
	}
}

func TestAnEdgeIsListedUntilItStops(t *testing.T) {
	t.Parallel()
	s := start(t)
	mentions(t, s.call(http.MethodGet, "/api/v1/ring", nil).body, `"edges":[]`)
	e := s.startEdge()
	s.create(object{"longUrl": page, "alias": "sale"})
	for range 4 {
		e.visit("sale").is(302)
	}
	eventually(t, "the edge is listed with its hits", func() bool {
		list := s.listedEdges()
		return len(list) == 1 && list[0].State == api.EdgeCurrent && list[0].HitRate >= 0.5 && list[0].CacheLinks == 1
	})
	listed := s.listedEdges()[0]
	equal(t, "its name and region", listed.Name+" "+listed.Region, edgeName+" local")
	s.awaitMetrics("ringlet_edges_heard 1")
	e.stop()
	equal(t, "the edges that are listed", len(s.listedEdges()), 0)
	s.awaitMetrics("ringlet_edges_heard 0")
}

func TestAnEdgesMetricsTellALostOriginFromARefusedKey(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	originUp := `ringlet_edge_origin_up{origin="http://` + e.pipe.Address + `"}`
	e.awaitMetrics(originUp+" 1", "ringlet_edge_serving 1")
	e.cutOff()
	e.awaitMetrics(originUp+" 0", "ringlet_edge_serving 1", "ringlet_edge_key_refused 0")
	e.reconnect()
	s.call(http.MethodDelete, keysPath+"/"+e.keyID, nil).is(204)
	e.awaitMetrics("ringlet_edge_key_refused 1", "ringlet_edge_serving 0")
}
