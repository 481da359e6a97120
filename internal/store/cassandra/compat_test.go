package cassandra

import (
	"testing"

	"ringlet/test/compat"
)

func TestDumpsOfEarlierVersions(t *testing.T) {
	hosts, region := server.ForTests(t)
	compat.CheckCassandra(t, hosts, region)
}
