package cassandra

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

func migrated(t *testing.T) Config {
	t.Helper()
	cfg := newConfig(t)
	_, err := migrate(t, cfg)
	rig.Check(t, err)
	return cfg
}

func place(t *testing.T, cfg Config) storetest.Place {
	return storetest.Place{
		Open:        func() (storetest.Source, error) { return Open(t.Context(), cfg) },
		OpenRestore: func() (storetest.Target, error) { return OpenRestore(t.Context(), cfg) },
	}
}

func TestBackupContract(t *testing.T) {
	t.Parallel()
	storetest.RunBackup(t, place(t, migrated(t)), place(t, migrated(t)))
}

func openRestore(t *testing.T, cfg Config) *Restore {
	t.Helper()
	r, err := OpenRestore(t.Context(), cfg)
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, r.Close()) })
	return r
}

func startCodes(t *testing.T, s *Store) (*idgen.Generator, error) {
	return idgen.Start(t.Context(), idgen.Config{Codec: s.codec, Leases: s, Datacenter: s.local.number})
}

// idle returns a store as a node has it that is still starting.
func idle(t *testing.T, cfg Config) *Store {
	s, err := connect(t.Context(), cfg, (*catalog).checkServable)
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, s.Close()) })
	return s
}

func TestRestore(t *testing.T) {
	t.Parallel()
	cfg := newConfig(t)
	_, err := OpenRestore(t.Context(), cfg)
	wantRefusal(t, err, "run `ringlet migrate")
	_, err = migrate(t, cfg)
	rig.Check(t, err)

	// An embedded store has used up the first number's codes, and some of the second's.
	leases := map[string]idgen.Lease{idgen.CompactLease: {Ceiling: 200e9}}
	identity := backup.Identity{ShuffleKey: []byte(strings.Repeat("k", idgen.KeySize)), Codes: idgen.ScatteredExtent(leases)}
	h := backup.Header{ID: rand.Text(), Taken: time.Now(), Identity: identity}
	starting := idle(t, cfg)
	t.Run("a running node keeps it out", func(t *testing.T) { testRestoreBesideANode(t, cfg, starting, h) })
	t.Run("it keeps a starting node out", func(t *testing.T) { testNodeBesideARestore(t, cfg, starting, h) })
	t.Run("one at a time", func(t *testing.T) { testOneRestoreAtATime(t, cfg, h) })

	cfg.StatsRetention = 48 * time.Hour
	c := newRestoredCampaign()
	r := openRestore(t, cfg)
	_, err = r.Begin(t.Context(), h)
	storetest.Must(t, err, r.Load(t.Context(), 1, &backup.Page{}), r.Load(t.Context(), 2, c.page()), r.Load(t.Context(), 2, c.page()))
	rig.Check(t, r.Finish(t.Context(), h))
	wantRefusal(t, starting.ConfirmOpen(t.Context()), "start it again")

	s := idle(t, cfg)
	t.Run("counts are stored, and lists whole", func(t *testing.T) { c.testCounts(t, s) })
	t.Run("rows expire", func(t *testing.T) { c.testExpiry(t, s) })
	t.Run("later writes behave", func(t *testing.T) { c.testLaterWrites(t, s) })
	t.Run("codes go on beyond the backup's", func(t *testing.T) { testRestoredCodes(t, s, identity.Codes) })
	t.Run("two restores of one backup issue other codes", func(t *testing.T) { testTwoRestoresIssueOtherCodes(t, r) })
}

func testRestoreBesideANode(t *testing.T, cfg Config, node *Store, h backup.Header) {
	codes, err := startCodes(t, node)
	rig.Check(t, err)
	r := openRestore(t, cfg)
	_, err = r.Begin(t.Context(), h)
	wantRefusal(t, err, "a Ringlet node is running in the region "+cfg.Region)
	rig.Check(t, node.ConfirmOpen(t.Context()))
	// As if the node had taken its lease just after the first look.
	wantRefusal(t, r.claimKeyspace(t.Context(), true), "a Ringlet node is running")
	storetest.Must(t, node.ConfirmOpen(t.Context()), codes.Close(t.Context()))
}

func testNodeBesideARestore(t *testing.T, cfg Config, node *Store, h backup.Header) {
	_, err := openRestore(t, cfg).Begin(t.Context(), h)
	rig.Check(t, err)
	_, err = startCodes(t, node)
	wantRefusal(t, err, "worker numbers of this region are in use")
	wantRefusal(t, node.ConfirmOpen(t.Context()), "run `ringlet restore` again")

	_, err = migrate(t, cfg)
	rig.Check(t, err)
	_, err = Migrate(t.Context(), cfg.Access, Migration{RestoredAge: time.Hour}, quiet)
	wantRefusal(t, err, "run `ringlet restore` again")
	_, err = Open(t.Context(), cfg)
	wantRefusal(t, err, "run `ringlet restore` again")
}

func testOneRestoreAtATime(t *testing.T, cfg Config, h backup.Header) {
	first, second := openRestore(t, cfg), openRestore(t, cfg)
	_, err := first.Begin(t.Context(), h)
	storetest.Must(t, err, first.Load(t.Context(), 0, &backup.Page{}))
	_, err = second.Begin(t.Context(), h)
	wantRefusal(t, err, "another restore into this keyspace is running")

	// The first one freezes, and later wakes.
	first.lock.stop()
	loaded, err := second.Begin(t.Context(), h)
	if err != nil || loaded != 1 {
		t.Fatalf("the second restore goes on at page %d: %v", loaded, err)
	}
	wantRefusal(t, first.Load(t.Context(), 1, &backup.Page{}), "another restore has taken this keyspace over")
	wantRefusal(t, first.Finish(t.Context(), h), "another restore has taken this keyspace over")
}

// restoredCampaign is a tag with more links than are counted on demand. The first is an alias from a node whose clock was ahead.
type restoredCampaign struct {
	links   []link.Record
	purgeAt time.Time
	row     clicks.Row
}

const restoredLinks = liveCount + 50

func newRestoredCampaign() *restoredCampaign {
	c := &restoredCampaign{links: storetest.NewRecords(restoredLinks), purgeAt: time.Now().Add(time.Hour).Truncate(time.Second)}
	hour := time.Now().Truncate(time.Hour)
	c.row = clicks.Row{Start: clicks.QuarterOf(time.Now())}
	for i := range c.links {
		r := &c.links[i]
		r.ID = link.NewID(hour.Add(-time.Duration(1+i)*time.Second), uint64(i))
		r.Workspace, r.Tags, r.ImportedClicks, r.PurgeAt = "restored", []string{"a"}, 2, c.purgeAt
	}
	c.links[0].Revision = link.NextRevision(0, time.Now().AddDate(1, 0, 0))
	return c
}

func (c *restoredCampaign) subject() clicks.Subject { return clicks.OfLink(c.links[0].ID) }

func (c *restoredCampaign) page() *backup.Page {
	page := &backup.Page{
		Totals: []backup.Total{{Subject: c.subject(), Count: clicks.Count{People: 9}}, {Subject: c.subject(), Count: clicks.Count{People: 5}}},
		Rows:   []backup.Row{{Subject: c.subject(), Row: c.row, Value: []byte{5, 0, 0}}},
		Links:  []backup.Link{{Key: link.Key{Code: "damaged"}, Record: []byte{0}}},
	}
	for i := range c.links {
		page.Links = append(page.Links, backup.Link{Key: c.links[i].Key, Record: c.links[i].Append(nil), Clicked: i < liveCount+10})
	}
	return page
}

func (c *restoredCampaign) testCounts(t *testing.T, s *Store) {
	tagged, clicked := c.links[0].TagTerms()[0], c.links[0].ClickedTerms()[0]
	for row, want := range map[string]int64{
		string(tagged[:]): restoredLinks, string(clicked[:]): liveCount + 10, string(importedRow(tagged)): 2 * restoredLinks,
	} {
		if got, _, err := s.readCount(t.Context(), []byte(row)); got != want {
			t.Errorf("a count is %d, want %d: %v", got, want, err)
		}
	}
	postings, err := s.Postings(t.Context(), tagged, link.ID{}, 2*restoredLinks)
	if !slices.EqualFunc(postings, c.links, func(p link.Posting, r link.Record) bool { return p.Key == r.Key }) {
		t.Errorf("the list has %d links: %v", len(postings), err)
	}
	rows := 0
	err = s.eachInHead(t.Context(), tagged, func(indexRow) { rows++ })
	if rows != headPostings+shards {
		t.Errorf("the head has %d rows for a busy hour: %v", rows, err)
	}
	testCountOfALongHead(t, s)
}

// A link a minute is in the head, and every hundredth in its shard too.
func testCountOfALongHead(t *testing.T, s *Store) {
	const links = 2*headPage + 500
	term := link.NewTerm("quiet", link.ByTag, "for years")
	w := s.newIndexWrite()
	for i := range links {
		r := &link.Record{ID: link.NewID(time.Unix(1_600_000_000+60*int64(i), 0), uint64(i)), Key: link.Key{Code: "quiet"}, Revision: 1}
		w.add(partition{term, headPart}, r)
		if i%100 == 0 {
			w.add(partition{term, shardPart(r.ID)}, r)
		}
	}
	storetest.Must(t, w.flush(t.Context()))
	if got, err := s.countPostings(t.Context(), term); got != links {
		t.Errorf("a long head counts as %d, want %d: %v", got, links, err)
	}
}

func (c *restoredCampaign) testExpiry(t *testing.T, s *Store) {
	r := &c.links[1]
	term, subject := r.TagTerms()[0], c.subject()
	wantUntil := func(want time.Time, st statement) {
		var ttl int
		found, err := s.session().one(t.Context(), st, &ttl)
		if got := s.until(ttl); !found || got.Sub(want).Abs() > time.Minute {
			t.Errorf("%s ends at %v, want %v: %v", st.cql, got, want, err)
		}
	}
	wantUntil(c.purgeAt, cql("SELECT TTL(record) FROM links WHERE domain = 0 AND code = ?", r.Key.Code))
	wantUntil(c.purgeAt, cql("SELECT TTL(link) FROM postings WHERE term = ? AND part = ?", term[:], shardPart(r.ID)))
	wantUntil(c.purgeAt, cql("SELECT TTL(link) FROM postings WHERE term = ? AND part = ? AND id = ?", term[:], headPart, r.ID[:]))
	wantUntil(c.row.Expiry(s.retention), cql("SELECT TTL(detail) FROM clicks WHERE subject = ? AND region = ? AND level = ?",
		subject[:], s.local.number, levelOf(false)))
	purges, err := s.readPartition(t.Context(), gocql.LocalQuorum, purgePartition(slotOf(c.purgeAt), 1), idRange{below: link.MaxID()}, 1000)
	if !slices.ContainsFunc(purges, func(row indexRow) bool { return link.ID(row.id) == r.ID }) {
		t.Errorf("a link is not in the list of purges: %v", err)
	}
}

func (c *restoredCampaign) testLaterWrites(t *testing.T, s *Store) {
	ctx := t.Context()
	if _, err := s.Get(ctx, link.Key{Code: "damaged"}); !errors.Is(err, link.ErrUnreadable) {
		t.Errorf("a damaged link gives %v", err)
	}
	for _, r := range c.links[:2] {
		rival := storetest.NewRecord()
		rival.Key = r.Key
		if err := s.Insert(ctx, []link.Record{rival})[0]; !errors.Is(err, link.ErrConflict) {
			t.Errorf("taking the code of a link at revision %d gives %v", r.Revision, err)
		}
		next := storetest.Revise(r, func(r *link.Record) { r.Tags = nil })
		rig.Check(t, s.Swap(ctx, &r, &next))
		if got, err := s.Get(ctx, r.Key); got.Revision != next.Revision {
			t.Errorf("an edit of a link at revision %d is lost: %v", r.Revision, err)
		}
	}
	if got, err := s.countPostings(ctx, c.links[0].TagTerms()[0]); got != restoredLinks-2 {
		t.Errorf("the tag has %d postings after it lost two links: %v", got, err)
	}

	for sequence := range int64(foldAt) {
		rig.Check(t, s.AddClicks(ctx, onePersonOn(c.subject(), 1+sequence, 0)))
	}
	s.Fold(t, c.subject())
	if got := storetest.People(t, s, c.links[0]); got != 5+foldAt {
		t.Errorf("a link has %d clicks", got)
	}
}

func testRestoredCodes(t *testing.T, s *Store, inherited idgen.Extent) {
	codes, err := startCodes(t, s)
	rig.Check(t, err)
	code, err := codes.Next(t.Context(), idgen.Compact)
	storetest.Must(t, err, codes.Close(t.Context()))
	if id, _ := s.codec.Decode(code); id.Datacenter != 1 || id.Sequence < inherited.Counts[1] {
		t.Errorf("the first compact code is %+v, and the backup's store had %v", id, inherited.Counts)
	}
	identity, err := s.Identity(t.Context())
	rig.Check(t, err)
	for number, count := range inherited.Counts {
		if identity.Codes.Counts[number] < count {
			t.Errorf("the next backup has %d codes of the number %d, and the first had %d", identity.Codes.Counts[number], number, count)
		}
	}
}

// The first keyspace may have been lost after it issued codes.
func testTwoRestoresIssueOtherCodes(t *testing.T, r *Restore) {
	first := func(age time.Duration) int64 {
		h := backup.Header{Taken: time.Now().Add(-age), Identity: backup.Identity{Codes: idgen.ScatteredExtent(nil)}}
		codes, err := r.issuedCodes(t.Context(), h)
		rig.Check(t, err)
		if codes.Left(r.store.local.number) < minCompactCodes {
			t.Errorf("a backup that is %s old leaves too few codes: %v", age, codes.Counts)
		}
		return codes.Counts[r.store.local.number]
	}
	if early, late := first(60*24*time.Hour), first(61*24*time.Hour); late-early < 1e9 {
		t.Errorf("a restore counts from %d, and one a day later from %d", early, late)
	}
	if one, other := first(365*24*time.Hour), first(365*24*time.Hour); one == other {
		t.Errorf("two restores of an old backup both count from %d", one)
	}
}

func TestRegionNumbersKeepClearOfABackupsCodes(t *testing.T) {
	full := idgen.Extent{}.Left(0)
	for _, c := range []struct {
		counts []int64
		want   string
	}{
		{[]int64{5}, "[us gone eu]"},
		{[]int64{5, 5, 5, 5, 5}, "[us gone eu  ]"},
		{[]int64{full - minCompactCodes + 1}, "[ gone eu us]"},
		{[]int64{full, full, full, full, 5}, "[ gone   us eu]"},
		{slices.Repeat([]int64{full}, idgen.Datacenters), "[us gone eu" + strings.Repeat(" ", idgen.Datacenters-3) + "]"},
	} {
		k := catalog{replicas: map[string]int{"us": 1, "eu": 1}, regions: []regionEntry{{Name: "us"}, {Name: "gone"}, {Name: "eu"}}}
		var codes idgen.Extent
		copy(codes.Counts[:], c.counts)
		k.reserveNumbers(codes)
		var names []string
		for _, entry := range k.regions {
			names = append(names, entry.Name)
		}
		if got := fmt.Sprint(names); got != c.want || !k.regions[k.number("eu")].Founding {
			t.Errorf("with %v the regions are %q, want %q", c.counts, got, c.want)
		}
	}
}
