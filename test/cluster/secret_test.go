package cluster

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"ringlet/internal/link"
	"ringlet/test/rig"
)

func TestStrangersJoinNothingAndReadNothing(t *testing.T) {
	t.Parallel()
	r := newRegion(t)
	elsewhere := newRegionAlone(t)
	elsewhere.secret = r.secret
	nodes := r.ring("ab")
	links := makeLinks(t, nodes[0], 20)
	visit(t, links, nodes...)

	wrongSecret, otherKeyspace := r.describe("wrong-secret", "--cluster-secret", rand.Text()), elsewhere.describe("other-keyspace")
	strangers := []*node{wrongSecret, otherKeyspace}
	rig.Check(t, onAll(strangers, func(n *node) error { return n.join(nodes[0]) }))
	for _, n := range strangers {
		rig.Eventually(t, func() error {
			if !strings.Contains(n.Stderr(), "this node has joined no other") {
				return errors.New(n.name + " has not said that it is alone")
			}
			return nil
		})
		awaitRingWithin(t, 0, n)
	}
	awaitRing(t, nodes...)

	visit(t, links, wrongSecret)
	for _, l := range links {
		rig.Check(t, otherKeyspace.Answers(l.Code, http.StatusNotFound))
	}
	if got := total(t, hops, strangers...) + total(t, warmed, strangers...); got != 0 {
		t.Errorf("the strangers had %d answers from peers", got)
	}
}

func TestCallsNeedTheSecretAtBothEnds(t *testing.T) {
	nodes := newRegion(t).relayedRing("ab")
	asker, owner := nodes[0], nodes[1]
	links := makeOwned(t, ringOf(nodes...), owner, 2)
	visit(t, links[:1], owner)

	var heard atomic.Int32
	stranger := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		heard.Add(1)
		w.WriteHeader(http.StatusNotFound)
	}))
	stranger.Config.ErrorLog = log.New(io.Discard, "", 0)
	stranger.StartTLS()
	defer stranger.Close()

	lookup := protowire.AppendBytes(protowire.AppendBytes(nil, link.Key{Code: links[0].Code}.Append(nil)), nil)
	for name, client := range map[string]*tls.Config{
		"plain HTTP":                   nil,
		"TLS with no certificate":      {InsecureSkipVerify: true},
		"TLS with another certificate": {InsecureSkipVerify: true, Certificates: stranger.TLS.Certificates},
	} {
		url := owner.Internal.URL + "/v1/lookup"
		if client != nil {
			url = strings.Replace(url, "http:", "https:", 1)
		}
		caller := http.Client{Transport: &http.Transport{TLSClientConfig: client, DisableKeepAlives: true}, Timeout: rig.Patience}
		res, err := caller.Post(url, "", bytes.NewReader(lookup))
		if err != nil {
			if client == nil {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		body, _ := io.ReadAll(res.Body)
		_ = res.Body.Close()
		if client != nil || res.StatusCode != http.StatusNotFound {
			t.Errorf("%s was answered %d %q", name, res.StatusCode, body)
		}
	}

	owner.relay.calls.Divert(stranger.Listener.Addr().String())
	visit(t, links[1:], asker)
	if heard.Load() != 0 || total(t, failures, asker) == 0 {
		t.Errorf("a stranger at the owner's address got %d calls, want them to fail", heard.Load())
	}
}

func TestTheSecretRotatesWithNoDowntime(t *testing.T) {
	r := newRegion(t)
	nodes := r.ring("abc", smallCache)
	visitors := startTraffic(t, makeLinks(t, nodes[0], 300), nodes...)
	old := r.secret
	next := rand.Text()
	const use, also = "--cluster-secret=", "--cluster-secret-also="
	for i, flags := range [][]string{{use + old, also + next}, {use + next, also + old}, {use + next}} {
		for _, n := range nodes {
			n.unset("--cluster-secret-also")
		}
		took := visitors.roll(t, nodes, flags...)
		t.Logf("in round %d, the ring was whole within %v of each restart", i+1, took)
	}

	// A node tries its seeds before it is ready.
	late := r.describe("late")
	rig.Check(t, late.join(nodes[0]))
	awaitRingWithin(t, 0, late)
}
