package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"
	"google.golang.org/protobuf/encoding/protowire"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/passwords"
	"ringlet/internal/service/resolve"
	"ringlet/test/rig"
)

const secret = "the cluster's secret"

// store is one node's own, so a link that is not in it can only have come from a peer.
type store struct {
	records sync.Map
	behind  atomic.Bool
	// busy makes reads wait.
	busy sync.RWMutex
}

func (s *store) Get(_ context.Context, key link.Key) (link.Record, error) {
	s.busy.RLock()
	defer s.busy.RUnlock()
	if record, ok := s.records.Load(key); ok {
		return record.(link.Record), nil
	}
	return link.Record{}, link.ErrNotFound
}

func (s *store) Progress() []byte   { return nil }
func (s *store) Behind([]byte) bool { return s.behind.Load() }

// node is a cluster with its real cache, on loopback.
type node struct {
	*Cluster
	store    store
	resolver *resolve.Resolver
}

func start(t testing.TB, name string, secrets []string, seeds ...string) *node {
	t.Helper()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	n := &node{}
	n.Cluster, err = New(Config{
		Name: name, Label: "test", Secrets: secrets, GossipListen: "127.0.0.1:0", Seeds: seeds, Calls: ln.Addr().(*net.TCPAddr),
		Log: &n.store, Guesses: passwords.NewLedger(time.Now), Logger: slog.New(slog.DiscardHandler),
		Report: func() wire.NodeStatus { return wire.NodeStatus{Region: "us", Version: "of " + name} },
	})
	rig.Check(t, err)
	t.Cleanup(func() { _ = n.Close() })
	n.resolver = resolve.New(resolve.Config{Links: &n.store, Peers: n.Cluster, CacheBytes: 1 << 20, Now: time.Now})
	n.Serve(ln, n.resolver)
	n.Join()
	return n
}

// pair makes the test parallel, and starts two nodes that see each other.
func pair(t *testing.T) (a, b *node) {
	t.Helper()
	t.Parallel()
	a = start(t, "a", []string{secret})
	b = start(t, "b", []string{secret}, a.GossipAddress())
	a.awaitMembers(t, 2)
	b.awaitMembers(t, 2)
	return a, b
}

// eventually polls, also because any one call may time out on a busy machine.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	rig.Check(t, rig.Poll(20*time.Second, func() error {
		if !holds() {
			return fmt.Errorf("never saw %s", what)
		}
		return nil
	}))
}

func (n *node) awaitMembers(t *testing.T, count int) {
	t.Helper()
	eventually(t, fmt.Sprint(count, " members"), func() bool { return n.Stats().Members == count })
}

func (n *node) peer(name string) *peer { return n.view.Load().peers[name] }

// ownedKey returns a key that the node owns.
func (n *node) ownedKey(prefix string) link.Key {
	for i := 0; ; i++ {
		key := link.Key{Code: prefix + strconv.Itoa(i)}
		if n.Owns(key) {
			return key
		}
	}
}

// put stores a link that the node owns, with a field that only a later version knows.
func (n *node) put(t *testing.T, prefix string, record link.Record) link.Record {
	t.Helper()
	record.ID = link.ID{1}
	stored := protowire.AppendTag(record.Append(nil), 1000, protowire.BytesType)
	stored = protowire.AppendString(stored, "from a later version")
	record, err := link.Decode(n.ownedKey(prefix), stored)
	rig.Check(t, err)
	n.store.records.Store(record.Key, record)
	return record
}

func (n *node) caches(record *link.Record) bool {
	stored, _ := n.resolver.Cached(record.Key)
	return stored == string(record.Append(nil))
}

func TestAHopKeepsTheWholeStoredForm(t *testing.T) {
	a, b := pair(t)
	for name, record := range map[string]link.Record{
		"live": {
			LongURL: "https://example.com/", Redirect: 302, Title: "Sale", Tags: []string{"x", "y"}, Ref: "7", Origin: link.Chosen,
			Settings: link.Settings{ForwardQuery: true, FallbackURL: "https://example.org/"},
		},
		"disabled": {LongURL: "https://example.com/", Disabled: true},
		"deleted":  {Deleted: true, PurgeAt: time.Now().Add(time.Hour)},
	} {
		record := a.put(t, name, record)
		eventually(t, name+" arrive whole", func() bool {
			_, _ = b.resolver.Resolve(record.Key)
			return b.caches(&record)
		})
		eventually(t, name+" come back whole from a peek", func() bool {
			got, err := a.ask(t.Context(), a.peer("b"), pathPeek, record.Key)
			return err == nil && bytes.Equal(got.Append(nil), record.Append(nil))
		})
		if stored, _ := b.resolver.Cached(record.Key); !strings.HasSuffix(stored, "from a later version") {
			t.Errorf("%s lost the unknown field: %q", name, stored)
		}
	}
}

func TestALookupLoadsAndAPeekDoesNot(t *testing.T) {
	a, b := pair(t)
	record := a.put(t, "cold", link.Record{LongURL: "https://example.com/"})
	eventually(t, "a peek find nothing", func() bool {
		_, err := b.ask(t.Context(), b.peer("a"), pathPeek, record.Key)
		return errors.Is(err, link.ErrNotFound)
	})
	eventually(t, "a lookup of an unknown code say so", func() bool {
		_, err := b.AskOwner(t.Context(), a.ownedKey("absent"))
		return errors.Is(err, link.ErrNotFound)
	})

	a.store.busy.Lock()
	release := sync.OnceFunc(a.store.busy.Unlock)
	defer release()
	eventually(t, "a slow store answered with 202", func() bool {
		status, _, _ := b.peer("a").send(pathLookup, pack(record.Key.Append(nil), nil))
		return status == http.StatusAccepted
	})
	release()
	eventually(t, "the link cached on its owner alone", func() bool {
		place := b.Locate(record.Key)
		return place.Owner == "a" && place.Heir == "b" && slices.Equal(place.CachedOn, []string{"a"})
	})

	a.store.behind.Store(true)
	eventually(t, "an owner that is behind refuse", func() bool {
		_, err := b.AskOwner(t.Context(), record.Key)
		return err != nil && err.Error() == "a answered 409"
	})
}

func TestAnAnnouncedChangeReachesAPeersCache(t *testing.T) {
	a, b := pair(t)
	before := b.put(t, "edited", link.Record{Revision: 2, LongURL: "https://example.com/old"})
	_, err := b.resolver.Resolve(before.Key)
	rig.Check(t, err)
	after := before
	after.Revision = 3
	after.LongURL = "https://example.com/new"
	eventually(t, "the change", func() bool {
		a.Announce(&after)
		return b.caches(&after)
	})
}

func TestALockIsHeldOnItsOwnerUntilItIsReleased(t *testing.T) {
	a, b := pair(t)
	var term link.Term
	for b.view.Load().ring.Owner(string(term[:])) != "a" {
		term[0]++
	}
	free := func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		defer a.locks.release("test")
		return a.locks.grant(ctx, "test", []link.Term{term})
	}
	eventually(t, "the lock taken, and then freed by its holder", func() bool {
		unlock, err := b.Lock(t.Context(), term)
		rig.Check(t, err)
		wasFree := free()
		unlock()
		return !wasFree && free()
	})
}

func TestStatusComesFromEachNode(t *testing.T) {
	a, b := pair(t)
	eventually(t, "both nodes describe themselves", func() bool {
		o := a.Overview(t.Context(), false)
		other := o.Nodes[1]
		return other.Version == "of b" && other.State == wire.NodeAlive && other.Digest == o.Digest && other.Gossip == b.GossipAddress()
	})
	b.stop() // ends its calls, while its gossip keeps it on the ring
	eventually(t, "a silent node as unreachable", func() bool {
		other := a.Overview(t.Context(), false).Nodes[1]
		return other.Name == "b" && other.State == wire.NodeUnreachable
	})
	b.Leave()
	a.awaitMembers(t, 1)
}

func TestAnUnknownPathOrADamagedBodyIsRefused(t *testing.T) {
	_, b := pair(t)
	for path, body := range map[string][]byte{"/v2/later": nil, pathLookup: {200}, pathChanged: pack([]byte("key"), []byte("record"))} {
		eventually(t, "400 for "+path, func() bool {
			status, _, _ := b.peer("a").call(path, body)
			return status == http.StatusBadRequest
		})
	}
}

func TestAWrongSecretCanNeitherJoinNorCall(t *testing.T) {
	t.Parallel()
	a := start(t, "a", []string{secret})
	// It accepts a's secret, so only a's own check can refuse it.
	stranger := start(t, "stranger", []string{"another secret", secret}, a.GossipAddress())
	if err := stranger.gossip.join(t.Context()); err == nil || len(a.gossip.current()) != 1 {
		t.Errorf("join: %v; the members are %v", err, a.gossip.current())
	}
	ping := func(from *node) error {
		p := from.newPeer(member{name: "a", callAt: a.cfg.Calls.String()})
		defer p.stop()
		_, _, err := p.send(pathPing, nil)
		return err
	}
	eventually(t, "a call with the secret answered", func() bool { return ping(a) == nil })
	if ping(stranger) == nil {
		t.Error("a call with another secret was answered")
	}
}

func FuzzAnswer(f *testing.F) {
	key := link.Key{Code: "docs"}.Append(nil)
	record := link.Record{ID: link.ID{1}, LongURL: "https://example.com/"}
	f.Add(pathLookup, pack(key, nil))
	f.Add(pathPeek, pack(key[:4], nil))
	f.Add(pathChanged, pack(key, record.Append(nil), key))
	f.Add(pathLock, pack([]byte("token"), []byte("term"), []byte("term")))
	f.Add(pathUnlock, []byte{0xff, 0xff, 0xff})
	f.Add(pathStatus, []byte{})
	n := start(f, "a", []string{secret})
	f.Fuzz(func(t *testing.T, path string, body []byte) {
		parts := unpack(body)
		if again := unpack(pack(parts...)); !slices.EqualFunc(parts, again, bytes.Equal) {
			t.Errorf("%q became %q", parts, again)
		}
		var ctx fasthttp.RequestCtx
		ctx.URI().SetPath(path)
		ctx.Request.SetBody(body)
		if status := n.answer(&ctx); !slices.Contains([]int{200, 202, 400, 404}, status) {
			t.Errorf("status %d", status)
		}
	})
}
