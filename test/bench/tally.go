package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gocql/gocql"
)

// A tally is Cassandra's own count of its work, for all its clients. A batch is
// one statement, and reads and writes are of one partition in Ringlet's tables.
type tally struct{ statements, reads, writes float64 }

func readTally(session *gocql.Session) (tally, error) {
	var t tally
	sum := func(into *float64, query string, values ...any) error {
		var count int64
		rows := session.Query(query, values...).Iter()
		for rows.Scan(&count) {
			*into += float64(count)
		}
		return rows.Close()
	}
	err := cmp.Or(
		sum(&t.statements, "SELECT request_count FROM system_views.clients"),
		sum(&t.reads, "SELECT count FROM system_views.local_read_latency WHERE keyspace_name = ?", keyspaceName),
		sum(&t.writes, "SELECT count FROM system_views.local_write_latency WHERE keyspace_name = ?", keyspaceName),
	)
	if err != nil {
		return t, fmt.Errorf("read Cassandra's counters: %w", err)
	}
	return t, nil
}

// per returns the work since an earlier tally, for each of so many operations.
func (t tally) per(operations float64, earlier tally) tally {
	return tally{
		statements: (t.statements - earlier.statements) / operations,
		reads:      (t.reads - earlier.reads) / operations,
		writes:     (t.writes - earlier.writes) / operations,
	}
}

// gap returns the largest difference between two tallies in any count.
func (t tally) gap(other tally) float64 {
	return max(math.Abs(t.statements-other.statements), math.Abs(t.reads-other.reads), math.Abs(t.writes-other.writes))
}

func (t tally) String() string {
	return fmt.Sprintf("%.2f statements, %.2f reads, %.2f writes", t.statements, t.reads, t.writes)
}

func medianTally(runs []storeRun) tally {
	return tally{
		statements: median(each(runs, func(r storeRun) float64 { return r.cost.statements })),
		reads:      median(each(runs, func(r storeRun) float64 { return r.cost.reads })),
		writes:     median(each(runs, func(r storeRun) float64 { return r.cost.writes })),
	}
}
