package cassandra

import (
	"context"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/tags"
)

// A workspace's tags are spread over 16 partitions by their hash. A tag has a row in the list by use, one under its name, and
// one under each of its words. All are in one partition, so one batch writes them. Their timestamp is the time of the use.
const (
	listByUse  = "u"
	listByName = "n"
	listByWord = "w"
)

// tagShard is one partition of a workspace's tags.
type tagShard struct {
	session   *session
	level     gocql.Consistency
	workspace string
	number    int
}

func (s *Store) tagShard(level gocql.Consistency, workspace string, number int) tagShard {
	return tagShard{session: s.session(), level: level, workspace: workspace, number: number}
}

type tagRow struct {
	list []byte
	id   link.ID
}

func rowByUse(use tags.Use) tagRow { return tagRow{[]byte(listByUse), use.ID} }

// rowsOf returns a use's rows. Only that of the list by use has the time in its key, so a later use overwrites the others.
func rowsOf(use tags.Use) []tagRow {
	timeless := tags.NewUse(use.Tag, time.Time{}).ID
	rows := []tagRow{rowByUse(use), {[]byte(listByName + use.Tag), timeless}}
	for _, word := range use.Words() {
		rows = append(rows, tagRow{[]byte(listByWord + word), timeless})
	}
	return rows
}

func (p tagShard) put(row tagRow, use tags.Use) statement {
	return cql("UPDATE tags USING TIMESTAMP ? SET tag = ? WHERE workspace = ? AND shard = ? AND list = ? AND id = ?",
		use.ID.Time().UnixMicro(), use.Tag, p.workspace, p.number, row.list, row.id[:])
}

func (p tagShard) remove(row tagRow, use tags.Use) statement {
	return cql("DELETE FROM tags USING TIMESTAMP ? WHERE workspace = ? AND shard = ? AND list = ? AND id = ?",
		use.ID.Time().UnixMicro(), p.workspace, p.number, row.list, row.id[:])
}

// write runs the statements of several uses in batches, which never split those of one use.
func (p tagShard) write(ctx context.Context, uses []tags.Use, statements func(tags.Use) []statement) error {
	var batch []statement
	for i, use := range uses {
		batch = append(batch, statements(use)...)
		if len(batch) >= batchRows || i == len(uses)-1 && len(batch) > 0 {
			if err := p.session.execBatch(ctx, batch); err != nil {
				return err
			}
			batch = nil
		}
	}
	return nil
}

// inShards calls do with each shard that has any of the uses.
func (s *Store) inShards(workspace string, uses []tags.Use, do func(tagShard, []tags.Use) error) error {
	var parts [shards][]tags.Use
	var numbers []int
	for _, use := range uses {
		number := int(use.ID[15] % shards)
		if parts[number] == nil {
			numbers = append(numbers, number)
		}
		parts[number] = append(parts[number], use)
	}
	return fanout.Each(len(numbers), shards, func(i int) error {
		return do(s.tagShard(gocql.LocalQuorum, workspace, numbers[i]), parts[numbers[i]])
	})
}

// AddUses implements [tags.Store]. Two nodes that add at once each leave a row in the list by use, and a reader removes the earlier.
func (s *Store) AddUses(ctx context.Context, workspace string, uses []tags.Use) error {
	return s.inShards(workspace, uses, func(p tagShard, uses []tags.Use) error {
		lastUses, err := p.lastUses(ctx, uses)
		if err != nil {
			return err
		}
		return p.write(ctx, uses, func(use tags.Use) (statements []statement) {
			if last, used := lastUses[use.Tag]; used {
				if last.ID.Compare(use.ID) >= 0 {
					return nil
				}
				statements = append(statements, p.remove(rowByUse(last), last))
			}
			for _, row := range rowsOf(use) {
				statements = append(statements, p.put(row, use))
			}
			return statements
		})
	})
}

// RemoveUses implements [tags.Store].
func (s *Store) RemoveUses(ctx context.Context, workspace string, uses []tags.Use) error {
	return s.inShards(workspace, uses, func(p tagShard, uses []tags.Use) error { return p.removeUses(ctx, uses) })
}

func (p tagShard) removeUses(ctx context.Context, uses []tags.Use) error {
	return p.write(ctx, uses, func(use tags.Use) (statements []statement) {
		for _, row := range rowsOf(use) {
			statements = append(statements, p.remove(row, use))
		}
		return statements
	})
}

// read returns the uses in the rows that meet a condition.
func (p tagShard) read(ctx context.Context, rows int, condition string, values ...any) ([]tags.Use, error) {
	type stored struct {
		tag string
		at  int64
	}
	st := cql("SELECT tag, WRITETIME(tag) FROM tags WHERE workspace = ? AND shard = ? AND "+condition,
		append([]any{p.workspace, p.number}, values...)...)
	found, err := all(ctx, p.session, st.at(p.level).reading(rows), func(r *stored) []any { return []any{&r.tag, &r.at} })
	uses := make([]tags.Use, len(found))
	for i, r := range found {
		uses[i] = tags.NewUse(r.tag, time.UnixMicro(r.at))
	}
	return uses, err
}

// lastUses returns what is stored for the tags of some uses, by tag.
func (p tagShard) lastUses(ctx context.Context, uses []tags.Use) (map[string]tags.Use, error) {
	lastUses := make(map[string]tags.Use, len(uses))
	for some := range slices.Chunk(uses, batchRows) {
		lists := make([][]byte, len(some))
		for i, use := range some {
			lists[i] = []byte(listByName + use.Tag)
		}
		found, err := p.read(ctx, len(some), "list IN ?", lists)
		if err != nil {
			return nil, err
		}
		for _, use := range found {
			lastUses[use.Tag] = use
		}
	}
	return lastUses, nil
}
