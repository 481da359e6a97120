package node_test

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/internal/service/edges/protocol"
)

func TestOnlyAnOperatorMakesAnEdgesKey(t *testing.T) {
	t.Parallel()
	s := start(t)
	lead := s.newKey(object{"workspace": "team", "scopes": scopes("admin")})
	s.call(http.MethodPost, keysPath, object{"name": "e", "scopes": scopes("edge")}, lead.as()...).is(403)
	for field, value := range (object{"scopes": scopes("edge", "read"), "workspace": "team", "ratePerMinute": 5, "monthlyQuota": 5}) {
		request := object{"name": "e", "scopes": scopes("edge")}
		request[field] = value
		mentions(t, s.call(http.MethodPost, keysPath, request).is(422).body, field)
	}
	made := s.newKey(object{"scopes": scopes("edge")})
	s.call(http.MethodPatch, keysPath+"/"+made.ID, object{"ratePerMinute": 5}).is(422)
	s.call(http.MethodDelete, keysPath+"/"+made.ID, nil, lead.as()...).is(404)
}

func TestAnEdgesKeyCannotUseTheAPI(t *testing.T) {
	t.Parallel()
	s := start(t)
	edge := s.newKey(object{"scopes": scopes("edge")})
	s.setMember("team", "ann@corp.test", "viewer").is(200)
	fill := s.prepare("/keys", 1)
	for operation, r := range routes {
		if r.needs == nothing {
			continue
		}
		method, path, _ := strings.Cut(operation, " ")
		for _, headers := range [][]string{edge.as(), edge.as(in("team")...)} {
			if got := s.send(method, s.node.URL()+fill.Replace(cmp.Or(r.path, path)), fill.Replace(r.body), headers...); got.status != 403 {
				t.Errorf("%s answers %d: %.300s", operation, got.status, got.body)
			}
		}
	}
	refused := s.send(http.MethodPost, s.node.URL()+"/api/session", object{"key": edge.Key}, "X-Ringlet-CSRF", "1").is(403)
	mentions(t, refused.body, "ringlet edge")
}

func TestNoOtherKeyMakesAnEdgesCalls(t *testing.T) {
	t.Parallel()
	s := start(t)
	send := func(path string, headers []string) reply {
		return s.send(http.MethodPost, s.node.URL()+path, "{}", append(headers, protocol.HeaderName, edgeName)...)
	}
	others := []key{{Key: adminKey}, s.newKey(object{"scopes": scopes("admin")}), s.newKey(object{"scopes": scopes("read", "write")})}
	edge := s.newKey(object{"scopes": scopes("edge")})
	calls := []string{protocol.PathStatus, protocol.PathSync, protocol.PathLinks, protocol.PathLeave}
	for _, path := range slices.Concat(calls, []string{protocol.PathWarm, protocol.PathClicks, protocol.PathEvents}) {
		send(path, nil).is(401)
		for _, other := range others {
			mentions(t, send(path, other.as()).is(403).body, "the scope edge")
		}
	}
	for _, path := range calls {
		send(path, edge.as()).is(200)
	}
}
