package cassandra

import (
	"testing"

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
