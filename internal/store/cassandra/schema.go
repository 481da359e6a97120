package cassandra

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/gocql/gocql"
)

type table struct{ name, definition, options string }

const leveled = "compaction = {'class': 'LeveledCompactionStrategy'}"

// versions lists the tables that each schema version adds. A released version
// is never edited. A new one makes earlier releases refuse the keyspace.
// docs/internals/data-model.md explains each table.
func versions() [][]table {
	return [][]table{{
		{"meta", "name text PRIMARY KEY, value blob", leveled},
		{"links", "domain int, code text, record blob, revision bigint, PRIMARY KEY ((domain, code))",
			leveled + " AND bloom_filter_fp_chance = 0.01 AND compression = {'class': 'LZ4Compressor', 'chunk_length_in_kb': 4}"},
		// A posting that comes back is only a wrong hint, so tombstones need
		// outlive only the hint window, and do not pile up in front of a list.
		{"postings", "term blob, part bigint, id blob, link blob, PRIMARY KEY ((term, part), id)",
			"CLUSTERING ORDER BY (id DESC) AND gc_grace_seconds = 10800 AND bloom_filter_fp_chance = 0.01 AND " + leveled},
		{"claims", "name blob PRIMARY KEY, value blob", "gc_grace_seconds = 10800"},
		{"leases", "region int, name text, holder text, ceiling bigint, PRIMARY KEY (region, name)", leveled},
		{"changes", "region int, minute bigint, at bigint, nonce bigint, link blob, record blob, written bigint, copied int, " +
			"PRIMARY KEY ((region, minute), at, nonce)", "gc_grace_seconds = 10800 AND compaction = " +
			"{'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'HOURS', 'compaction_window_size': 12}"},
		{"nodes", "region int, name text, entry blob, PRIMARY KEY (region, name)", "gc_grace_seconds = 0 AND " + leveled},
		{"cursors", "reader int, origin int, at bigint, PRIMARY KEY (reader, origin)", leveled},
	}, {
		{"registries", "registry text, name text, value blob, until bigint, PRIMARY KEY (registry, name)", leveled},
		{"usage", "api_key text, month int, source bigint, counts blob, PRIMARY KEY ((api_key, month), source)", leveled},
		// A delta that comes back lies below its head's mark, and is never read.
		{"clicks", "subject blob, region int, level tinyint, at bigint, source bigint, sequence bigint, people bigint, bots bigint, " +
			"detail blob, PRIMARY KEY ((subject, region), level, at, source)",
			"gc_grace_seconds = 10800 AND bloom_filter_fp_chance = 0.01 AND " + leveled},
		{"tagged", "term blob PRIMARY KEY, links bigint", leveled},
	}}
}

// additions are the tables that earlier releases can ignore, and so can still start beside.
func additions() []table {
	return []table{
		// A majority's read must soon turn from a region that is cut off. By default Cassandra goes by the table's recent reads, which are few.
		{"versions", "id blob, number bigint, link blob STATIC, record blob, PRIMARY KEY (id, number)",
			"CLUSTERING ORDER BY (number DESC) AND speculative_retry = '200ms' AND bloom_filter_fp_chance = 0.01 AND " + leveled},
		{"jobs", "list text, name text, value blob, PRIMARY KEY (list, name)",
			"CLUSTERING ORDER BY (name DESC) AND speculative_retry = '200ms' AND gc_grace_seconds = 10800 AND " + leveled},
		// A window's files expire together, and Cassandra then drops them from the disk whole.
		{"job_files", "job blob, name text, number int, data blob, PRIMARY KEY ((job, name), number)",
			"speculative_retry = '200ms' AND gc_grace_seconds = 10800 AND compaction = " +
				"{'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'HOURS', 'compaction_window_size': 6}"},
		{"webhooks", "list text, hour bigint, id blob, value blob, PRIMARY KEY ((list, hour), id)",
			"bloom_filter_fp_chance = 0.01 AND gc_grace_seconds = 10800 AND compaction = " +
				"{'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'HOURS', 'compaction_window_size': 12}"},
		{"audit", "workspace text, part bigint, list blob, id blob, event blob, PRIMARY KEY ((workspace, part), list, id)",
			"CLUSTERING ORDER BY (list ASC, id DESC) AND bloom_filter_fp_chance = 0.01 AND " + leveled},
		{"imported", "term blob, shard int, id blob, clicks bigint, PRIMARY KEY ((term, shard), id)", "gc_grace_seconds = 10800 AND " + leveled},
		{"limits", "id blob PRIMARY KEY, link blob, value blob", "speculative_retry = '200ms' AND bloom_filter_fp_chance = 0.01 AND " + leveled},
		// A use of a tag that comes back is only a wrong hint, as a posting is.
		{"tags", "workspace text, shard int, list blob, id blob, tag text, PRIMARY KEY ((workspace, shard), list, id)",
			"CLUSTERING ORDER BY (list ASC, id DESC) AND gc_grace_seconds = 10800 AND " + leveled},
	}
}

func allTables() []table { return append(slices.Concat(versions()...), additions()...) }

func schemaVersion() int { return len(versions()) }

// create makes a table with an ID that follows from its name. Two migrations at
// once then make the same table, where random IDs would lose one's data.
func (t table) create(keyspace string) string {
	sum := sha256.Sum256([]byte("ringlet " + keyspace + "." + t.name))
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %q.%s (%s) WITH ID = %s AND %s",
		keyspace, t.name, t.definition, gocql.UUID(sum[:16]), t.options)
}

// alter changes the schema, and waits until all nodes agree on it.
func (s *session) alter(ctx context.Context, ddl string) error {
	if err := s.exec(ctx, cql(ddl)); err != nil {
		return err
	}
	return s.driver.AwaitSchemaAgreement(ctx)
}

// alterDuringOutage changes the schema without requiring agreement, which a
// dead node never gives. Once the change is made, the driver waits for agreement
// until the context ends, and reports success either way.
func (s *session) alterDuringOutage(ctx context.Context, ddl string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return s.exec(ctx, cql(ddl))
}
