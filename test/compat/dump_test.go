package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gocql/gocql"

	"ringlet/test/rig"
)

// dump returns the keyspace's schema and live cells, each with its write time and
// what is left of its TTL.
func dump(t *testing.T, session *gocql.Session) []byte {
	var schema, cells []string
	for _, part := range rows(t, session, "DESCRIBE KEYSPACE "+dumpKeyspace) {
		schema = append(schema, strings.Join(strings.Fields(part["create_statement"].(string)), " "))
		if part["type"] == "table" {
			cells = append(cells, dumpTable(t, session, part["name"].(string))...)
		}
	}
	return []byte(strings.Join(slices.Concat(schema, cells), "\n") + "\n")
}

func dumpTable(t *testing.T, session *gocql.Session, table string) (statements []string) {
	var partition, keys, values, static, selected []string
	const columns = "SELECT column_name, kind FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?"
	for _, column := range rows(t, session, columns, dumpKeyspace, table) {
		name := column["column_name"].(string)
		selected = append(selected, name)
		switch column["kind"] {
		case "partition_key":
			partition = append(partition, name)
			keys = append(keys, name)
		case "clustering":
			keys = append(keys, name)
		case "static":
			static = append(static, name)
		default:
			values = append(values, name)
		}
	}
	for _, name := range slices.Concat(values, static) {
		selected = append(selected, "writetime("+name+")", "ttl("+name+")")
	}
	table = dumpKeyspace + "." + table
	for _, row := range rows(t, session, "SELECT "+strings.Join(selected, ", ")+" FROM "+table) {
		statements = slices.Concat(statements, dumpCells(table, row, keys, values), dumpCells(table, row, partition, static))
	}
	return statements
}

// dumpCells gives the cells that were written together one statement.
func dumpCells(table string, row map[string]any, keys, values []string) (statements []string) {
	byWrite := map[string][]string{}
	for _, name := range values {
		if written := row["writetime("+name+")"].(int64); written != 0 {
			using := fmt.Sprintf("TIMESTAMP %d AND TTL %d", written, row["ttl("+name+")"])
			byWrite[using] = append(byWrite[using], name)
		}
	}
	for using, names := range byWrite {
		statements = append(statements, fmt.Sprintf("UPDATE %s USING %s SET %s WHERE %s;",
			table, using, equations(row, names, ", "), equations(row, keys, " AND ")))
	}
	return statements
}

func equations(row map[string]any, names []string, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		switch value := row[name].(type) {
		case []byte:
			parts[i] = fmt.Sprintf("%s = 0x%x", name, value)
		case string:
			parts[i] = fmt.Sprintf("%s = '%s'", name, strings.ReplaceAll(value, "'", "''"))
		default:
			parts[i] = fmt.Sprintf("%s = %v", name, value)
		}
	}
	return strings.Join(parts, separator)
}

func rows(t *testing.T, session *gocql.Session, query string, values ...any) []map[string]any {
	all, err := session.Query(query, values...).Iter().SliceMap()
	rig.Check(t, err)
	return all
}
