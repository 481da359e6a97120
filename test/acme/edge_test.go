package acme

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"testing"

	"ringlet/test/certs"
	"ringlet/test/pebble"
	"ringlet/test/rig"
)

// spawnEdge starts an edge with --acme, and returns once an origin has let it in, which is before there may be a certificate.
func (n *node) spawnEdge(key string, flags ...string) *node {
	n.t.Helper()
	edge := &node{Node: rig.NewEdge(n.Binary, n.t.TempDir(), "sydney", key, n.https), t: n.t, authority: n.authority}
	n.t.Cleanup(edge.Close)
	edge.Flags = append(edge.Flags, "--acme", "--http-listen", "127.0.0.1:0")
	edge.Flags = append(edge.Flags, flags...)
	edge.bind()
	rig.Eventually(n.t, func() error { return edge.Internal.Call(http.MethodGet, "/-/readyz", nil, nil, http.StatusOK) })
	return edge
}

// The authority never reaches the origin here, which has a file for its own address and nothing else at first.
func TestAnEdgeAnswersChallengesAndServesTheOriginsCertificates(t *testing.T) {
	t.Parallel()
	authority := pebble.Start(t, 90*day)
	own, err := certs.Make(t.TempDir(), "localhost", []net.IP{net.IPv4(127, 0, 0, 1)})
	rig.Check(t, err)
	origin := describe(t, rig.Ringlet, authority, "--http-listen", "127.0.0.1:0", "--tls-cert", own.ServerFile, "--tls-key", own.ServerFile)
	origin.spawn()
	origin.TLS = &tls.Config{InsecureSkipVerify: true}
	rig.Check(t, origin.AwaitReady())
	keyID, key, err := origin.EdgeKey()
	rig.Check(t, err)
	edge := origin.spawnEdge(key, "--origin-ca", own.CAFile)
	health := rig.NewClient(edge.plain, "")
	rig.Check(t, health.Call(http.MethodGet, "/-/region-health", nil, nil, http.StatusServiceUnavailable))

	authority.Route([]string{edge.https}, nil)
	first := edge.leaf(short)
	equal(t, "the origin has the same", origin.leaf(short).Equal(first), true)
	rig.Check(t, health.Call(http.MethodGet, "/-/region-health", nil, nil, http.StatusOK))
	unnamed, err := edge.handshake(&tls.Config{InsecureSkipVerify: true})
	rig.Check(t, err)
	equal(t, "a client with no name gets the default domain's", unnamed.Equal(first), true)
	if _, err := edge.handshake(&tls.Config{ServerName: "go.test", NextProtos: []string{"acme-tls/1"}, InsecureSkipVerify: true}); err == nil {
		t.Error("a challenge that is not open is answered")
	}

	authority.Route(nil, []string{edge.plain})
	origin.add("go.test")
	edge.leaf("go.test")
	origin.MustCreate(t, rig.Fields{"longUrl": "https://example.test/", "alias": "sale", "domain": "go.test"})
	equal(t, "a visit", edge.visit("go.test", "/sale"), http.StatusFound)

	rig.Check(t, origin.Call(http.MethodDelete, "/api/v1/keys/"+keyID, nil, nil, http.StatusNoContent))
	rig.Eventually(t, func() error {
		if _, err := edge.handshake(&tls.Config{InsecureSkipVerify: true}); err == nil {
			return errors.New("the revoked edge still has a certificate")
		}
		return nil
	})
}
