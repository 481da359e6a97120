package embedded

import (
	"testing"

	"ringlet/internal/store/storetest"
)

func place(cfg Config) storetest.Place {
	cfg.Region = storetest.Region
	return storetest.Place{
		Open:        func() (storetest.Source, error) { return Open(cfg) },
		OpenRestore: func() (storetest.Target, error) { return OpenRestore(cfg) },
		Scatter:     true,
	}
}

func TestBackupContract(t *testing.T) {
	t.Parallel()
	storetest.RunBackup(t, place(Config{Dir: t.TempDir()}), place(Config{Dir: t.TempDir()}))
}
