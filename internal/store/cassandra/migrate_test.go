package cassandra

import (
	"reflect"
	"strconv"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

// The steps share a keyspace, since making one is slow. Each changes its schema or needs it to itself, so they take turns.
func TestOneKeyspaceStepByStep(t *testing.T) {
	t.Parallel()
	cfg := newConfig(t)
	t.Run("migrations at once and again agree", func(t *testing.T) { testMigrationsAgree(t, cfg) })
	t.Run("totals and history without a link are found", func(t *testing.T) {
		s := open(t, cfg)
		// A store of the step before may have been elected.
		rig.Check(t, s.session().exec(t.Context(), cql("DELETE FROM meta WHERE name = ?", metaSweeper)))
		testTotalsWithoutALinkAreFound(t, s)
		testHistoryWithoutALinkIsFound(t, s)
		testCountWithoutALinkIsFound(t, s)
	})
	t.Run("an edit that failed half way is finished", func(t *testing.T) { testAnEditThatFailedHalfWayIsFinished(t, open(t, cfg)) })
	t.Run("the first schema is migrated whole", func(t *testing.T) { testTheFirstSchemaIsMigratedWhole(t, cfg) })
	t.Run("refusals", func(t *testing.T) { testRefusals(t, cfg) })
}

func testMigrationsAgree(t *testing.T, cfg Config) {
	waited := make(chan error, 1)
	go func() {
		err := AwaitMigration(t.Context(), cfg.Access, cfg.Region, quiet)
		if err == nil {
			var s *Store
			s, err = Open(t.Context(), cfg)
			if err == nil {
				err = s.Close()
			}
		}
		waited <- err
	}()
	reports := make([]Report, 3)
	rig.Check(t, rig.Each(len(reports), len(reports), func(i int) (err error) {
		reports[i], err = migrate(t, cfg)
		return err
	}))
	rig.Check(t, <-waited)
	want := Report{cfg.Keyspace, schemaVersion(), []RegionState{{cfg.Region, 0, 1, true}}}
	for _, report := range reports {
		if !reflect.DeepEqual(report, want) {
			t.Errorf("report %+v, want %+v", report, want)
		}
	}
	first, second := open(t, cfg), open(t, cfg)
	if !reflect.DeepEqual(first.Region(), second.Region()) {
		t.Error("a repeated migration changed the region's number or key")
	}

	_, err := Migrate(t.Context(), cfg.Access, Migration{RestoredAge: time.Hour}, quiet)
	rig.Check(t, err)
	if leases, err := first.Leases(t.Context()); leases["compact"].Ceiling < 3600*20_000 {
		t.Errorf("after a restore the compact counter is %v, %v", leases["compact"], err)
	}
}

func testTheFirstSchemaIsMigratedWhole(t *testing.T, cfg Config) {
	s, record := open(t, cfg), storetest.NewRecord()
	rig.Check(t, s.Insert(t.Context(), []link.Record{record})[0])
	for _, added := range versions()[1] {
		rig.Check(t, s.session().admin().alter(t.Context(), "DROP TABLE "+added.name))
	}
	rig.Check(t, s.session().admin().alter(t.Context(), "DROP TABLE audit"))
	_, err := Open(t.Context(), cfg)
	wantRefusal(t, err, "lacks the table audit")
	rig.Check(t, s.setMeta(t.Context(), metaSchema, "1", 0))
	_, err = Open(t.Context(), cfg)
	wantRefusal(t, err, "migrate")

	s = open(t, cfg)
	if got, err := s.Get(t.Context(), record.Key); err != nil || got.ID != record.ID {
		t.Fatalf("Get = %+v, %v", got, err)
	}
	_, err = s.Entries(t.Context(), "keys")
	rig.Check(t, err)
}

func testRefusals(t *testing.T, cfg Config) {
	s := open(t, cfg)
	refused := func(words string, change func(*Config)) {
		t.Helper()
		other := cfg
		change(&other)
		_, err := Open(t.Context(), other)
		wantRefusal(t, err, words)
	}
	refused("run `ringlet migrate", func(c *Config) { c.Keyspace = "never_made" })
	refused(`the region "atlantis" is not a datacenter`, func(c *Config) { c.Region = "atlantis" })
	refused("needs --region", func(c *Config) { c.Region = "" })
	refused("--keyspace", func(c *Config) { c.Keyspace = "a; DROP" })
	refused("--write-consistency", func(c *Config) { c.WriteConsistency = "ONE" })
	for words, want := range map[string]Migration{
		"is not a datacenter": {Regions: map[string]int{"atlantis": 1}},
		"has 1 replicas":      {Regions: map[string]int{cfg.Region: 2}},
		"no filled region":    {Remove: []string{cfg.Region}},
	} {
		_, err := Migrate(t.Context(), cfg.Access, want, quiet)
		wantRefusal(t, err, words)
	}

	rig.Check(t, s.setMeta(t.Context(), metaSchema, strconv.Itoa(schemaVersion()+1), 0))
	refused("upgrade Ringlet", func(*Config) {})
	_, err := migrate(t, cfg)
	wantRefusal(t, err, "upgrade Ringlet")
}
