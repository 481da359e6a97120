package outbox_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/edge/origins"
	"ringlet/internal/edge/outbox"
	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

var quiet = slog.New(slog.DiscardHandler)

// region stands in for an origin, and notes what it is offered.
type region struct {
	url string
	// status is its answer to clicks. Events are always refused.
	status atomic.Int32

	mu     sync.Mutex
	offers []protocol.ClicksRequest
}

func newRegion(t *testing.T, number, status int, says protocol.Status) *region {
	r := &region{}
	r.status.Store(int32(status))
	says.RegionID = fmt.Sprintf("%016x", number)
	says.DeploymentID = "0123456789abcdef"
	routes := http.NewServeMux()
	routes.HandleFunc(protocol.PathStatus, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(says) })
	routes.HandleFunc(protocol.PathClicks, r.takeClicks)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *region) takeClicks(w http.ResponseWriter, req *http.Request) {
	status := int(r.status.Load())
	var offer protocol.ClicksRequest
	_ = json.NewDecoder(req.Body).Decode(&offer)
	r.mu.Lock()
	r.offers = append(r.offers, offer)
	r.mu.Unlock()
	var answer any = wire.Problem{Status: status, Detail: "no"}
	if status == http.StatusOK {
		answer = protocol.ClicksAnswer{Position: 100 * offer.Sequence}
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}

func (r *region) offered() []protocol.ClicksRequest {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.offers)
}

// visitsIn sums some offers.
func visitsIn(t *testing.T, offers ...protocol.ClicksRequest) (visits int64) {
	t.Helper()
	for _, offer := range offers {
		entries, err := clicks.Combine(t.Context(), offer.Packs)
		rig.Check(t, err)
		visits += (&clicks.Batch{Entries: entries}).Visits()
	}
	return visits
}

// box is an outbox of the least size.
type box struct {
	*outbox.Outbox
	t       *testing.T
	ctx     context.Context
	running sync.WaitGroup
	stop    func()
}

// open returns once all regions have answered. Nothing is delivered until [box.run].
func open(t *testing.T, dir string, regions ...*region) *box {
	t.Helper()
	cfg := origins.Config{Logger: quiet}
	for _, r := range regions {
		cfg.URLs = append(cfg.URLs, r.url)
	}
	set, err := origins.New(cfg)
	rig.Check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	b := &box{t: t, ctx: ctx}
	b.Outbox, err = outbox.Open(outbox.Config{DataDir: dir, MaxBytes: outbox.MinBytes, Origins: set, Logger: quiet})
	b.stop = sync.OnceFunc(func() {
		cancel()
		b.running.Wait()
		rig.Check(t, b.Close())
	})
	rig.Check(t, err)
	t.Cleanup(b.stop)
	b.running.Go(func() { set.Run(ctx) })
	storetest.Eventually(t, "the origins answer", func() bool { return len(set.Answering()) == len(regions) })
	return b
}

func (b *box) run() { b.running.Go(func() { b.Run(b.ctx) }) }

// batchOf has one visit for each of some links.
func batchOf(links int) *clicks.Batch {
	batch := &clicks.Batch{}
	for i := range links {
		var id link.ID
		binary.BigEndian.PutUint32(id[:], uint32(i))
		batch.Entries = append(batch.Entries, clicks.Entry{
			Subject: clicks.OfLink(id), Key: link.Key{Code: "a"}, Count: clicks.Count{Bots: 1}, Detail: []byte{100, 0, 1, 0},
		})
	}
	return batch
}

func (b *box) add(links int) {
	b.t.Helper()
	rig.Check(b.t, b.AddClicks(b.ctx, batchOf(links)))
}

func (b *box) awaitStored(visits uint64) {
	b.t.Helper()
	storetest.Eventually(b.t, fmt.Sprint(visits, " visits are stored"), func() bool { return b.Stats().Stored == visits })
}
