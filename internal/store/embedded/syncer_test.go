package embedded

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/store/storetest"
)

func TestWritersThatWaitForTheProcessorShareASync(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	cpu, err := admission.NewCPU()
	storetest.Must(t, err)
	defer cpu.Close()
	var syncs atomic.Int64
	log := syncer{cpu: cpu, sync: func() error {
		syncs.Add(1)
		return nil
	}}

	// At this cost admission lets four go at a time.
	const writers, cost = 400, 250 * time.Microsecond
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			if cpu.Acquire(t.Context(), "w", cost) != nil || log.wait() != nil {
				t.Error("a write failed")
			}
		})
	}
	all.Wait()
	if got := syncs.Load(); got < 1 || got > writers/16 {
		t.Errorf("%d writers made %d syncs", writers, got)
	}
}
