package node_test

import (
	"net/http"
	"strings"

	"ringlet/node"
	"ringlet/test/rig"
)

const edgeName = "sydney"

// edge is a running edge. It shares its origin's clock, and reaches it through a pipe.
type edge struct {
	*server
	origin     *server
	pipe       *rig.Pipe
	keyID, key string
}

func addressOf(s *server) string {
	_, address, _ := strings.Cut(s.node.URL(), "://")
	return address
}

// startEdge runs an edge in front of the server until the test ends, and waits until it serves.
func (s *server) startEdge(changes ...func(*node.EdgeConfig)) *edge {
	s.t.Helper()
	key := s.newKey(object{"name": "edge", "scopes": scopes("edge")})
	pipe := rig.NewPipe(s.t, "127.0.0.1:0", addressOf(s))
	cfg := node.DefaultEdgeConfig()
	cfg.Listen, cfg.InternalListen = "127.0.0.1:0", "127.0.0.1:0"
	cfg.Name, cfg.Key, cfg.Origins = edgeName, key.Key, []string{"http://" + pipe.Address}
	cfg.DataDir, cfg.CacheSize, cfg.Now = s.t.TempDir(), 4<<20, s.clock.now
	for _, change := range changes {
		change(&cfg)
	}
	n, err := node.NewEdge(cfg)
	if err != nil {
		s.t.Fatalf("start an edge: %v", err)
	}
	e := &edge{server: run(s.t, n, s.clock), origin: s, pipe: pipe, keyID: key.ID, key: key.Key}
	eventually(s.t, "the edge is ready", func() bool { return e.send(http.MethodGet, n.InternalURL()+"/-/readyz", nil).status == 200 })
	return e
}

// cutOff returns once the edge knows that it has lost its origin.
func (e *edge) cutOff() {
	e.t.Helper()
	e.pipe.Cut()
	eventually(e.t, "the edge has lost its origin", func() bool { return e.visit("-/region-health").status == 503 })
}

func (e *edge) reconnect() {
	e.t.Helper()
	e.pipe.Divert(addressOf(e.origin))
	eventually(e.t, "the edge has found its origin", func() bool { return e.visit("-/region-health").status == 200 })
}
