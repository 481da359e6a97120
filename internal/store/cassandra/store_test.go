package cassandra

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
	testcassandra "ringlet/test/cassandra"
	"ringlet/test/rig"
)

var server = testcassandra.Shared{Options: testcassandra.Options{LargeHeap: true}}

func TestMain(m *testing.M) {
	code := m.Run()
	if err := server.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

var quiet = slog.New(slog.DiscardHandler)

func newConfig(t *testing.T) Config {
	hosts, region := server.ForTests(t)
	return Config{
		Access: Access{Hosts: hosts, Keyspace: testcassandra.NewKeyspace()}, Region: region, Logger: quiet,
		// A write cannot take longer than queryTimeout, so this DeltaWrite fails none.
		Waits: Waits{DeltaWrite: queryTimeout, PurgeGrace: 5 * time.Second, Sweep: 500 * time.Millisecond},
	}
}

func migrate(t *testing.T, cfg Config) (Report, error) {
	return Migrate(t.Context(), cfg.Access, Migration{Regions: map[string]int{cfg.Region: 1}}, quiet)
}

func open(t *testing.T, cfg Config) *Store {
	t.Helper()
	_, err := migrate(t, cfg)
	rig.Check(t, err)
	s, err := Open(t.Context(), cfg)
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, s.Close()) })
	return s
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
}

func TestOneKeyspaceAllAtOnce(t *testing.T) {
	t.Parallel()
	cfg := newConfig(t)
	s := open(t, cfg)
	// After the first scan, only the list of purges removes totals.
	awaitScan(t, s)
	// These depend on when pings arrive, so they run before the load of the others.
	t.Run("a replaced session finishes its statements", func(t *testing.T) { testReplacedSession(t, unwatched(t, s)) })
	t.Run("an alias outlasts its coordinator and a late ping", func(t *testing.T) { testLostCoordinator(t, unwatched(t, s)) })
	t.Run("a flood leaves room for the others", func(t *testing.T) { testFlood(t, unwatched(t, s)) })
	t.Run("reads in every region leave Cassandra its threads", func(t *testing.T) { testCrossing(t, unwatched(t, s)) })
	t.Run("a slow store is not a dead one", func(t *testing.T) {
		storetest.Concurrently(t, s, map[string]func(*testing.T, *Store){
			"pings are lost":          func(t *testing.T, s *Store) { testLostPings(t, unwatched(t, s)) },
			"a health check is lost":  func(t *testing.T, s *Store) { testLostHealthCheck(t, unwatched(t, s)) },
			"every statement is late": func(t *testing.T, s *Store) { testSlowStore(t, unwatched(t, s)) },
		})
	})
	t.Run("a clock that is off is reported", func(t *testing.T) { testClockSkew(t, s) })

	storetest.Concurrently(t, s, map[string]func(*testing.T, *Store){
		"contract": func(t *testing.T, s *Store) { storetest.Run(t, s) },

		"a code issued twice stays with its first link":        testCodeIssuedTwice,
		"a write that timed out finds its own token":           testRepeatedSwap,
		"clicks that timed out are not taken again":            testRepeatedTake,
		"a busy term keeps its head small":                     testBusyTerm,
		"a follower hears of more changes than fit a page":     func(t *testing.T, s *Store) { testLongLog(t, s, open(t, cfg)) },
		"a stalled follower reminds the cache, not the CDN":    testReminders,
		"a drain fails the region's health on every node":      func(t *testing.T, s *Store) { testDrain(t, s, open(t, cfg)) },
		"the detail of clicks has a TTL, and totals have none": func(t *testing.T, _ *Store) { testDetailHasATTLAndTotalsHaveNone(t, cfg) },
		"a small tag's count ignores stale postings":           func(t *testing.T, s *Store) { testStalePostings(t, s, 10) },
		"a middling tag's count comes right again":             func(t *testing.T, s *Store) { testStalePostings(t, s, 2*liveCheck) },
		"a large tag's count comes right again":                func(t *testing.T, s *Store) { testStalePostings(t, s, liveCount+100) },
		"a check spares a posting that is ahead":               testPostingAheadOfItsLink,
		"a check spares what it cannot judge":                  testPostingsInDoubt,
		"a timed write does not count its wait":                func(t *testing.T, s *Store) { testTimedWrites(t, unwatched(t, s)) },
		"a flush has a large list of clicked links counted":    testClickedAreCountedAgain,
		"nodes that take turns keep a source's order":          testBatchesKeepTheirOrder,
		"one expiry is spread over many slots":                 testPurgesAreSpread,
	})
}

func testCodeIssuedTwice(t *testing.T, s *Store) {
	first := storetest.NewRecord()
	rig.Check(t, s.Insert(t.Context(), []link.Record{first})[0])
	second := storetest.NewRecord()
	second.Key = first.Key
	second.ID = link.NewID(first.ID.Time().Add(time.Second), 1)
	if err := s.Insert(t.Context(), []link.Record{second})[0]; !errors.Is(err, link.ErrConflict) {
		t.Fatalf("Insert = %v", err)
	}
}

func testRepeatedSwap(t *testing.T, s *Store) {
	alias := storetest.Revise(storetest.NewRecord(), func(*link.Record) {})
	rig.Check(t, s.Swap(t.Context(), nil, &alias))
	rig.Check(t, s.Swap(t.Context(), nil, &alias))
}

func testBusyTerm(t *testing.T, s *Store) {
	records := storetest.NewRecords(1000)
	for i := range records {
		records[i].Workspace = "busy"
		records[i].ID = link.NewID(time.Unix(1_800_000_000, 0), uint64(i))
	}
	storetest.Must(t, s.Insert(t.Context(), records)...)
	term := link.NewTerm("busy", link.All, "")
	var rows int
	_, err := s.session().one(t.Context(), cql("SELECT COUNT(*) FROM postings WHERE term = ? AND part = ?", term[:], headPart), &rows)
	rig.Check(t, err)
	postings, err := s.Postings(t.Context(), term, link.ID{}, 1001)
	rig.Check(t, err)
	// Another test's term may take this one's slot in the cache, which costs a row.
	if rows < 1+shards || rows > 2*shards || len(postings) != len(records) {
		t.Fatalf("the head has %d rows, and the term %d postings", rows, len(postings))
	}
}

// testLongLog has s follow the log as it is written, and late catch up from ten days back.
func testLongLog(t *testing.T, s, late *Store) {
	var seenLive, seenLate sync.Map
	s.Follow(func(r *link.Record) { seenLive.Store(r.Key, true) })
	records := storetest.NewRecords(logPage + 50)
	rig.Check(t, rig.Each(len(records), 16, func(i int) error { return s.logChange(t.Context(), &version{record: records[i]}, everywhere) }))

	f := &follower{store: late, origin: late.local, seen: map[position]bool{}, changed: func(r *link.Record) { seenLate.Store(r.Key, true) }}
	f.cursor = f.horizon() - (logLife - time.Hour).Microseconds()
	f.openTail()
	rig.Eventually(t, func() error { return f.poll(t.Context()) })
	rig.Eventually(t, func() error {
		for _, r := range records {
			_, live := seenLive.Load(r.Key)
			_, caughtUp := seenLate.Load(r.Key)
			if !live || !caughtUp {
				return fmt.Errorf("%v: seen live %v, on catching up %v", r.Key, live, caughtUp)
			}
		}
		return nil
	})
}

func testReminders(t *testing.T, s *Store) {
	v := version{record: storetest.NewRecord()}
	v.record.Edited = true
	var edited []bool
	f := &follower{store: s, origin: s.local, changed: func(r *link.Record) {
		if r.Key == v.record.Key {
			edited = append(edited, r.Edited)
		}
	}}
	f.cursor = f.horizon()
	f.openTail()
	rig.Check(t, s.logChange(t.Context(), &v, everywhere))
	for range 3 {
		f.rereadLocally(t.Context())
		f.rereadAt = f.rereadAt.Add(-remindEvery)
	}
	if !slices.Equal(edited, []bool{true, false, false}) {
		t.Fatalf("the record came with Edited %v", edited)
	}
}

func testDrain(t *testing.T, s, other *Store) {
	storetest.Must(t, other.Health(t.Context()), s.SetDrained(t.Context(), s.local.Name, true))
	wantRefusal(t, other.Health(t.Context()), "drained")
	storetest.Must(t, s.SetDrained(t.Context(), s.local.Name, false), other.Health(t.Context()))
	wantRefusal(t, s.SetDrained(t.Context(), "atlantis", true), "there is no region")
}

func TestPasswordAndTLS(t *testing.T) {
	t.Parallel()
	c := testcassandra.StartForTest(t, testcassandra.Options{Regions: []string{"us"}, Password: true, TLS: true, ClientCerts: true})
	cfg := Config{Region: "us", Logger: quiet, Access: Access{
		Hosts: c.Hosts("us"), Keyspace: "secured", Username: testcassandra.Username, Password: testcassandra.Password,
		CAFile: c.TLS.CAFile, CertFile: c.TLS.CertFile, KeyFile: c.TLS.KeyFile,
	}}
	rig.Check(t, open(t, cfg).Insert(t.Context(), []link.Record{storetest.NewRecord()})[0])

	for words, change := range map[string]func(*Access){
		"check --cassandra-user":    func(a *Access) { a.Password = "wrong" },
		"it needs --cassandra-user": func(a *Access) { a.Username, a.Password = "", "" },
		"unknown authority":         func(a *Access) { a.CAFile = "" },
		"elsewhere.test":            func(a *Access) { a.ServerName = "elsewhere.test" },
		// The certificate holds the node's address, but not the name that is dialled.
		"not localhost": func(a *Access) { a.Hosts = []string{forwardFromLocalhost(t, c.Nodes[0].Host)} },
	} {
		other := cfg
		change(&other.Access)
		_, err := Open(t.Context(), other)
		wantRefusal(t, err, words)
	}
}

// forwardFromLocalhost returns localhost:PORT, whose connections are passed on to target.
func forwardFromLocalhost(t *testing.T, target string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			for from, to := range map[net.Conn]net.Conn{client: server, server: client} {
				running.Go(func() {
					_, _ = io.Copy(to, from)
					_ = to.Close()
				})
			}
		}
	})
	return fmt.Sprint("localhost:", listener.Addr().(*net.TCPAddr).Port)
}
