package mixed

import (
	"strings"
	"testing"
	"time"

	"ringlet/internal/service/backup"
	cassandrastore "ringlet/internal/store/cassandra"
	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

func TestARestoreAndTheLastReleaseKeepEachOtherOut(t *testing.T) {
	t.Parallel()
	hosts, region := store.ForTests(t)
	keyspace := cassandra.NewKeyspace()
	env := []string{"RINGLET_CASSANDRA=" + strings.Join(hosts, ","), "RINGLET_KEYSPACE=" + keyspace}
	older, newer := describe(t, "old", env, []string{"--region", region}), describe(t, "new", env, nil)
	older.Binary = rig.LastRelease(t)
	rig.Check(t, newer.Run("migrate", "--regions", region+"=1"))
	rig.Check(t, older.Start())

	access := cassandrastore.Access{Hosts: hosts, Keyspace: keyspace}
	restore, err := cassandrastore.OpenRestore(t.Context(), cassandrastore.Config{Access: access, Region: region})
	rig.Check(t, err)
	defer restore.Close()
	header := backup.Header{ID: "first", Taken: time.Now()}
	_, err = restore.Begin(t.Context(), header)
	wantError(t, err, "a Ringlet node is running")

	rig.Check(t, older.Stop())
	_, err = restore.Begin(t.Context(), header)
	rig.Check(t, err)
	const advice = "run `ringlet restore` again"
	wantError(t, older.Run("migrate"), advice)
	wantError(t, older.Start(), advice)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %q", err, words)
	}
}
