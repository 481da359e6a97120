package cassandra

import (
	"context"
	"slices"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/tags"
)

// sampled is how many of a small tag's links are read for a list of tags.
const sampled = 2

// Uses implements [tags.Reader], with what this region has.
func (s *Store) Uses(ctx context.Context, workspace string, below link.ID, limit int) ([]tags.Use, link.ID, error) {
	return s.usesAt(ctx, gocql.LocalQuorum, workspace, below, limit)
}

// UsesByWord implements [tags.Reader], with what this region has.
func (s *Store) UsesByWord(ctx context.Context, workspace, prefix string, limit int) ([]tags.Use, bool, error) {
	return s.usesByWordAt(ctx, gocql.LocalQuorum, workspace, prefix, limit)
}

// CountListed implements [tags.Reader], with what this region has.
func (s *Store) CountListed(ctx context.Context, term link.Term) (int64, error) {
	return s.countListedAt(ctx, gocql.LocalQuorum, term)
}

// shareOf is how many rows to ask of each shard, so that together they nearly always have the first limit.
func shareOf(limit int) int { return limit/shards*5/4 + 12 }

func (s *Store) usesAt(
	ctx context.Context, level gocql.Consistency, workspace string, below link.ID, limit int,
) ([]tags.Use, link.ID, error) {
	var pages [shards][]tags.Use
	var ends [shards]link.ID
	// Forgotten tags leave tombstones.
	width, err := probe(shards, func() error {
		_, err := s.readByUse(ctx, s.tagShard(gocql.LocalQuorum, workspace, 0), below, shareOf(limit))
		return err
	})
	if err != nil {
		return nil, link.ID{}, err
	}
	err = fanout.Each(shards, width, func(i int) (err error) {
		pages[i], ends[i], err = s.readUses(ctx, s.tagShard(level, workspace, i), below, shareOf(limit))
		return err
	})
	if err != nil {
		return nil, link.ID{}, err
	}
	// Below the end of any shard's page, that shard may have uses that were not read.
	next := slices.MaxFunc(ends[:], link.ID.Compare)
	uses := slices.DeleteFunc(slices.Concat(pages[:]...), func(use tags.Use) bool { return use.ID.Compare(next) < 0 })
	tags.SortUses(uses)
	if len(uses) > limit {
		return uses[:limit], uses[limit-1].ID, nil
	}
	return uses, next, nil
}

// readUses returns the current uses among a shard's next rows, and the last row's ID if more may follow.
func (s *Store) readUses(ctx context.Context, p tagShard, below link.ID, limit int) (current []tags.Use, end link.ID, err error) {
	uses, err := s.readByUse(ctx, p, below, limit)
	if err != nil {
		return nil, end, err
	}
	if len(uses) == limit {
		end = uses[limit-1].ID
	}
	lastUses, err := p.lastUses(ctx, uses)
	if err != nil {
		return nil, end, err
	}
	var superseded []tags.Use
	for _, use := range uses {
		if lastUses[use.Tag].ID.Compare(use.ID) > 0 {
			superseded = append(superseded, use)
		} else {
			current = append(current, use)
		}
	}
	return current, end, p.removeUses(ctx, superseded)
}

func (s *Store) readByUse(ctx context.Context, p tagShard, below link.ID, limit int) (uses []tags.Use, err error) {
	err = s.readInPieces(ctx, p.level, tagsOf(p.workspace), idRange{below: orTop(below)}, func(r idRange) (bool, error) {
		found, err := p.read(ctx, limit, "list = ? AND id >= ? AND id < ? LIMIT ?", []byte(listByUse), r.from[:], r.below[:], limit-len(uses))
		if err == nil {
			uses = append(uses, found...)
		}
		return len(uses) == limit, err
	})
	return uses, err
}

// tagsOf names a workspace's list by use. Its shards are alike, and so share their cuts.
type tagsOf string

func (s *Store) usesByWordAt(ctx context.Context, level gocql.Consistency, workspace, prefix string, limit int) ([]tags.Use, bool, error) {
	var pages [shards][]tags.Use
	share := shareOf(limit)
	start := []byte(listByWord + prefix)
	end := []byte(listByWord + prefix + "\xff") // no UTF-8 text has this byte
	err := fanout.Each(shards, shards, func(i int) (err error) {
		pages[i], err = s.tagShard(level, workspace, i).read(ctx, share, "list >= ? AND list < ? LIMIT ?", start, end, share)
		return err
	})
	if refusedRead(err) || slices.ContainsFunc(pages[:], func(page []tags.Use) bool { return len(page) == share }) {
		return nil, false, nil
	}
	return slices.Concat(pages[:]...), err == nil, err
}

// countListedAt is [Store.CountTagged], but it reads all of a small tag's links only if one of the newest is amiss.
func (s *Store) countListedAt(ctx context.Context, level gocql.Consistency, term link.Term) (int64, error) {
	stored, _, err := s.readCount(ctx, term[:])
	if err != nil {
		return 0, err
	}
	if stored > liveCount {
		return s.CountTagged(ctx, term)
	}
	postings, err := s.postingsAt(ctx, level, term, link.ID{}, liveCount+1)
	if err != nil {
		return 0, err
	}
	if len(postings) > liveCount {
		return s.CountTagged(ctx, term)
	}
	if len(postings) > liveCheck {
		return s.lessLinkless(ctx, term, int64(len(postings)))
	}
	sample := postings[:min(len(postings), sampled)]
	tagged, _, err := s.checkPostings(ctx, term, sample)
	if err != nil || tagged == int64(len(sample)) {
		return int64(len(postings)), err
	}
	tagged, _, err = s.checkPostings(ctx, term, postings)
	return tagged, err
}

// TagsOfAllRegions implements [tags.Regional].
func (s *Store) TagsOfAllRegions() tags.Reader { return allRegions{s} }

func (a allRegions) Uses(ctx context.Context, workspace string, below link.ID, limit int) ([]tags.Use, link.ID, error) {
	level, err := a.level("tags")
	if err != nil {
		return nil, link.ID{}, err
	}
	uses, next, err := a.store.usesAt(ctx, level, workspace, below, limit)
	return uses, next, a.explain(level, "tags", err)
}

func (a allRegions) UsesByWord(ctx context.Context, workspace, prefix string, limit int) ([]tags.Use, bool, error) {
	level, err := a.level("tags")
	if err != nil {
		return nil, false, err
	}
	uses, complete, err := a.store.usesByWordAt(ctx, level, workspace, prefix, limit)
	return uses, complete, a.explain(level, "tags", err)
}

// CountListed asks the other regions only about a tag that has no link here, since a round trip to them for each tag would be slow.
func (a allRegions) CountListed(ctx context.Context, term link.Term) (int64, error) {
	level, err := a.level("tags")
	if err != nil {
		return 0, err
	}
	count, err := a.store.CountListed(ctx, term)
	if count > 0 || err != nil || level == gocql.LocalQuorum {
		return count, err
	}
	count, err = a.store.countListedAt(ctx, level, term)
	return count, a.explain(level, "tags", err)
}
