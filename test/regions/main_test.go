// Package regions tests Ringlet processes on real Cassandra datacenters.
//
// Most tests share one cluster of three regions with one node each and hints
// off, so a region that misses a write has only Ringlet to thank for getting
// it. A test that injects a fault runs alone and undoes it; the others are
// parallel, and so run after all of those.
package regions

import (
	"errors"
	"log"
	"testing"

	"ringlet/test/cassandra"
	"ringlet/test/rig"
)

var (
	binaries rig.Binaries
	world    = cassandra.Shared{Options: cassandra.Options{Regions: []string{"us", "eu", "ap"}, NoHints: true}}
	// lone is for tests that need a keyspace each, which one node makes in a tenth of the time.
	lone cassandra.Shared
)

func TestMain(m *testing.M) {
	m.Run()
	if err := errors.Join(world.Close(), lone.Close(), binaries.Close()); err != nil {
		log.Print(err)
	}
}
