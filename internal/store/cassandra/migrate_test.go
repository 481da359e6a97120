package cassandra

import (
	"reflect"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

func TestMigrationsAtOnceAndAgainAgree(t *testing.T) {
	cfg := newConfig(t)
	waited := make(chan error, 1)
	go func() {
		err := AwaitMigration(t.Context(), cfg.Access, cfg.Region, quiet)
		if err == nil {
			var s *Store
			if s, err = Open(t.Context(), cfg); err == nil {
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

func TestAKeyspaceOfTheFirstSchemaIsMigratedWhole(t *testing.T) {
	cfg := newConfig(t)
	s, record := open(t, cfg), storetest.NewRecord()
	rig.Check(t, s.Insert(t.Context(), []link.Record{record})[0])
	for _, added := range versions()[1] {
		rig.Check(t, s.local.session().patient().alter(t.Context(), "DROP TABLE "+added.name))
	}
	rig.Check(t, s.local.session().exec(t.Context(), cql("UPDATE meta SET value = ? WHERE name = ?", "1", metaSchema)))
	_, err := Open(t.Context(), cfg)
	wantRefusal(t, err, "migrate")

	s = open(t, cfg)
	if got, err := s.Get(t.Context(), record.Key); err != nil || got.ID != record.ID {
		t.Fatalf("Get = %+v, %v", got, err)
	}
	_, err = s.Entries(t.Context(), "keys")
	rig.Check(t, err)
}
