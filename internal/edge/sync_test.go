package edge

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"ringlet/internal/edge/origins"
	"ringlet/internal/link"
	"ringlet/internal/service/changes/tail"
	"ringlet/internal/service/edges/protocol"
	"ringlet/test/rig"
)

var key = link.Key{Code: "a"}

// region stands for two nodes behind a load balancer. The one that answers lookups may lag behind the one that answers syncs.
type region struct {
	tail tail.Tail
	log  *tail.Log

	mu sync.Mutex
	// known is the lagging node's revision of the one link, which is also its place in the log.
	known int64
}

func (r *region) links() *protocol.LinksAnswer {
	r.mu.Lock()
	defer r.mu.Unlock()
	record := link.Record{ID: link.ID{1}, Revision: r.known}
	return &protocol.LinksAnswer{
		Links: []protocol.Link{{Key: key.Append(nil), Record: record.Append(nil)}}, Cursor: tail.Cursor{"log": r.known},
	}
}

func (r *region) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var answer any = protocol.Status{}
	switch req.URL.Path {
	case protocol.PathLinks:
		answer = r.links()
	case protocol.PathSync:
		var request protocol.SyncRequest
		_ = json.UnmarshalRead(req.Body, &request)
		changes, cursor, complete := r.tail.Since(request.Cursor)
		sync := protocol.SyncAnswer{Cursor: cursor, Lost: !complete}
		sync.Documents = map[string]protocol.Document{protocol.DocumentSite: {Value: []byte("{}")}}
		for _, change := range changes {
			sync.Changes = protocol.AppendChange(sync.Changes, change)
		}
		answer = sync
	}
	_ = json.MarshalWrite(w, answer)
}

// follower is a store whose syncs the test makes.
type follower struct {
	*Store
	t      *testing.T
	cursor tail.Cursor
}

func follow(t *testing.T) (*region, *follower) {
	r := &region{known: 1}
	r.log = r.tail.Open("log", 1)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	logger := slog.New(slog.DiscardHandler)
	set, err := origins.New(origins.Config{URLs: []string{server.URL}, Logger: logger})
	rig.Check(t, err)
	var running sync.WaitGroup
	running.Go(func() { set.Run(t.Context()) })
	t.Cleanup(running.Wait)
	rig.Eventually(t, set.Health)
	report := func() protocol.Report { return protocol.Report{} }
	f := &follower{Store: New(Config{Origins: set, CacheBytes: 1 << 20, Report: report, Now: time.Now, Logger: logger}), t: t}
	f.syncOnce()
	return r, f
}

func (f *follower) syncOnce() {
	f.t.Helper()
	cursor, err := f.sync(f.t.Context(), f.cursor)
	rig.Check(f.t, err)
	f.cursor = cursor
}

func (f *follower) serves(revision int64) {
	f.t.Helper()
	entry, err := f.Cache.Resolve(key)
	rig.Check(f.t, err)
	if entry.Label.Revision != revision {
		f.t.Fatalf("it serves revision %d, want %d", entry.Label.Revision, revision)
	}
}

func TestALinkFromALaggingNodeDoesNotStay(t *testing.T) {
	t.Parallel()
	r, f := follow(t)
	r.log.Append(tail.Change{Key: key, Revision: 2})
	f.syncOnce()
	f.serves(1)

	r.known = 2
	f.syncOnce()
	f.serves(2)
}

func TestANodeThatIsFarBehindCostsOnlyItsOwnLinks(t *testing.T) {
	t.Parallel()
	r, f := follow(t)
	other := link.Record{Key: link.Key{Code: "b"}, Revision: 1}
	f.Cache.Put(&other, false)
	r.known = 0
	f.serves(0)
	f.syncOnce()
	if doubtful, sound := f.Cache.Peek(key), f.Cache.Peek(other.Key); doubtful != nil || sound == nil {
		t.Fatalf("its link is cached: %v; the other link is: %v", doubtful != nil, sound != nil)
	}
}

func TestALinkIsNotPutBackAfterItsChange(t *testing.T) {
	t.Parallel()
	r, f := follow(t)
	slow := r.links()
	r.log.Append(tail.Change{Key: key, Revision: 2})
	f.syncOnce()
	f.Put(slow, func(*link.Record) bool { return true })
	if f.Cache.Peek(key) != nil {
		t.Fatal("the link is cached as it was before the change")
	}
}

func TestLinksArePutAfterAFloodOfChanges(t *testing.T) {
	t.Parallel()
	r, f := follow(t)
	for n := range 300_000 {
		f.Cache.Outdate(link.Key{Domain: link.DomainID(n), Code: "other"}, 2)
	}
	f.Put(r.links(), func(*link.Record) bool { return true })
	if f.Cache.Peek(key) == nil {
		t.Fatal("the link is not cached")
	}
}

func TestLinksReadBeforeAClearDoNotStay(t *testing.T) {
	t.Parallel()
	r, f := follow(t)
	slow := r.links()
	r.log.Close()
	r.tail.Open("after a restart", 0)
	f.syncOnce()
	f.Put(slow, func(*link.Record) bool { return false })
	f.syncOnce()
	if f.Cache.Peek(key) != nil {
		t.Fatal("the link stays, although the origin cannot say whether it has changed")
	}
}
