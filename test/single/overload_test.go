package single

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/test/rig"
)

// inWorkspace returns a client with a new key of a workspace.
func inWorkspace(t *testing.T, node *rig.Node, workspace string) *rig.Client {
	t.Helper()
	var made struct{ Key string }
	fields := rig.Fields{"name": workspace, "workspace": workspace, "scopes": []string{"read", "write"}}
	rig.Check(t, node.Call(http.MethodPost, "/api/v1/keys", fields, &made, http.StatusCreated))
	return rig.NewClient(node.URL, made.Key)
}

func TestAHeavyWorkspaceIsTheOneThatWaits(t *testing.T) {
	node := binaries.Serve(t)
	rig.Check(t, node.Stop())
	node.Env = []string{"GOMAXPROCS=1"}
	rig.Check(t, node.Start())
	const callers, rounds = 256, 100
	heavy, light := inWorkspace(t, node, "heavy"), inWorkspace(t, node, "light")
	fresh := rig.Fields{"longUrl": "https://example.com/", "reuse": false}
	stored, err := heavy.Batch(slices.Repeat([]rig.Fields{fresh}, 1000))
	rig.Check(t, err)

	ctx, stop := context.WithCancel(t.Context())
	var calling sync.WaitGroup
	defer calling.Wait()
	defer stop()
	var served, refused atomic.Int64
	for range callers {
		client := heavy.Via(nil, rig.Patience)
		calling.Go(func() {
			for ctx.Err() == nil {
				res, err := client.Do(http.MethodGet, "/api/v1/links?limit=1000", nil)
				switch {
				case err == nil && res.Status == http.StatusOK:
					served.Add(1)
				case err == nil && (res.Status == 429 || res.Status == 503) && res.Header.Get("Retry-After") != "":
					refused.Add(1)
				default:
					t.Errorf("a list got %d %.200s, %v", res.Status, res.Body, err)
					return
				}
			}
		})
	}
	rig.Eventually(t, func() error {
		if refused.Load() == 0 {
			return fmt.Errorf("%d lists were served and none refused", served.Load())
		}
		return nil
	})

	before := served.Load()
	for _, uncached := range stored[:rounds] {
		rig.Check(t, node.Redirects(uncached.Code, uncached.LongURL))
		light.MustCreate(t, fresh)
		rig.Check(t, node.Call(http.MethodGet, "/-/region-health", nil, nil, http.StatusOK))
	}
	// In order of arrival, every caller's list would come before each of those requests.
	if lists := served.Load() - before; lists > rounds*callers/10 {
		t.Errorf("%d lists were served while others made %d rounds", lists, rounds)
	}
	stop()
	calling.Wait()

	rig.Check(t, heavy.Call(http.MethodGet, "/api/v1/links?limit=1000", nil, nil, http.StatusOK))
	if shed := node.Count(t, "ringlet_shed_total"); shed != int(refused.Load()) || node.Count(t, "ringlet_waiting") != 0 {
		t.Errorf("%d calls count as shed, of %d refused, and %d still wait", shed, refused.Load(), node.Count(t, "ringlet_waiting"))
	}
}

func TestVisitorsWhoLeftAreNotCounted(t *testing.T) {
	node := binaries.Serve(t)
	made := node.MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
	const each = 20
	visit := func(conn net.Conn) {
		_, err := fmt.Fprintf(conn, "GET /%s HTTP/1.1\r\nHost: short.test\r\n\r\n", made.Code)
		rig.Check(t, err)
	}
	connect := func() net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(node.URL, "http://"))
		rig.Check(t, err)
		return conn
	}
	var leavers []net.Conn
	for range each {
		kept := connect()
		visit(kept)
		_, err := kept.Read(make([]byte, 4<<10))
		rig.Check(t, err)
		leavers = append(leavers, kept)
	}

	rig.Check(t, node.Pause())
	time.Sleep(100 * time.Millisecond) // for the signal to reach every thread
	for range each {
		leavers = append(leavers, connect())
	}
	for _, conn := range leavers {
		visit(conn)
		rig.Check(t, conn.Close())
	}
	time.Sleep(time.Second) // the length of the stall
	rig.Check(t, node.Resume())

	rig.Eventually(t, func() error {
		if dropped := node.Count(t, "ringlet_abandoned_total"); dropped != len(leavers) {
			return fmt.Errorf("%d of %d visits were dropped", dropped, len(leavers))
		}
		return nil
	})
	if redirects := node.Count(t, "ringlet_redirects_total"); redirects != each {
		t.Errorf("%d redirects were counted, and %d delivered", redirects, each)
	}
}
