package cassandra

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	// liveCount is the most links that are counted while the caller waits.
	liveCount = 1000
	// liveCheck is the most whose records are also read while the caller waits.
	liveCheck = 100
	// A stored count is taken again after countMaxAge even without a change, since links also end by their TTL.
	countMaxAge = time.Minute
)

// CountTagged implements [clicks.Reader]. A posting is only a hint, so a small tag's links are read. For a
// larger tag it returns the number of postings, less those that the last background check found without a link.
func (s *Store) CountTagged(ctx context.Context, term link.Term) (int64, error) {
	posted, err := s.posted(ctx, term)
	if err != nil {
		return 0, err
	}
	if posted <= liveCheck {
		postings, err := s.Postings(ctx, term, link.ID{}, liveCheck)
		if err != nil {
			return 0, err
		}
		tagged, _, err := s.checkPostings(ctx, term, postings)
		return tagged, err
	}
	return s.lessLinkless(ctx, term, posted)
}

// lessLinkless takes the postings without a link off a tag's number of postings.
func (s *Store) lessLinkless(ctx context.Context, term link.Term, posted int64) (int64, error) {
	linkless, age, err := s.readCount(ctx, linklessRow(term))
	if err == nil && age > checkMaxAge(posted) {
		s.tagChecks.add(term)
	}
	return max(posted-linkless, 0), err
}

// posted returns a tag's number of postings. A large tag's is the last one
// taken, and writers have it taken again after each change.
func (s *Store) posted(ctx context.Context, term link.Term) (int64, error) {
	count, age, err := s.readCount(ctx, term[:])
	if err != nil {
		return 0, err
	}
	if count > liveCount {
		if age > countMaxAge {
			s.recounts.add(term)
		}
		return count, nil
	}
	count, err = s.countPostings(ctx, term)
	if count > liveCount {
		s.recounts.add(term)
	}
	return count, err
}

// readCount returns a row of the table of counts, and how old it is. One that is absent is zero, and very old.
func (s *Store) readCount(ctx context.Context, row []byte) (count int64, age time.Duration, err error) {
	var taken int64
	_, err = s.session().one(ctx, cql("SELECT links, WRITETIME(links) FROM tagged WHERE term = ?", row), &count, &taken)
	return count, s.now().Sub(time.UnixMicro(taken)), err
}

// recount stores a large tag's count. Its timestamp is when the counting began,
// so the count that has seen most changes wins.
func (s *Store) recount(ctx context.Context, term link.Term) error {
	began := s.now().UnixMicro()
	links, err := s.countPostings(ctx, term)
	if err != nil {
		return err
	}
	if links > liveCount {
		return s.session().exec(ctx, cql("UPDATE tagged USING TIMESTAMP ? SET links = ? WHERE term = ?", began, links, term[:]))
	}
	if large, err := s.session().one(ctx, cql("SELECT links FROM tagged WHERE term = ?", term[:]), nil); !large {
		return err
	}
	return s.session().exec(ctx, cql("DELETE FROM tagged USING TIMESTAMP ? WHERE term = ?", began, term[:]))
}

// A posting can outlive its tag: if an edit fails half way, or if a replica that was away
// for longer than tombstones are kept brings it back. If the link's record does not have the
// tag, the posting is removed. A posting with no link at all has to stay, since the create
// that wrote it may be under way or be repeated. It is only left out of the count.

// checkMaxAge is how long a background check stays valid. It limits a tag that is watched to 100 reads a second.
func checkMaxAge(postings int64) time.Duration {
	return max(countMaxAge, time.Duration(postings)*10*time.Millisecond)
}

// linklessRow names the row that says how many of a tag's postings have no link.
func linklessRow(term link.Term) []byte { return append(term[:], '-') }

// checkPostings reads each posting's link, and removes the postings whose link does not have the tag.
// It returns how many lead to a link that has the tag, and those that lead to no link.
func (s *Store) checkPostings(ctx context.Context, term link.Term, hints []link.Posting) (count int64, orphans []link.Posting, err error) {
	var mu sync.Mutex
	err = fanout.Each(len(hints), parallelism, func(i int) error {
		p := hints[i]
		r, err := s.Get(ctx, p.Key)
		unverifiable := errors.Is(err, link.ErrUnavailable) || errors.Is(err, link.ErrUnreadable)
		// The clock may be wrong, so a purged link's posting is left to its own TTL.
		purged := r.Purged(s.now())
		tagged := unverifiable || r.ID == p.ID && !purged && (slices.Contains(r.Terms(), term) || slices.Contains(r.ClickedTerms(), term))
		otherGenerated := err == nil && r.ID != p.ID && r.Revision == link.FirstRevision
		linkless := purged || otherGenerated || errors.Is(err, link.ErrNotFound)
		switch {
		case tagged, linkless:
		case err != nil:
			return err
		default:
			return s.removePosting(ctx, term, p.ID, r.Revision)
		}
		mu.Lock()
		defer mu.Unlock()
		if tagged {
			count++
		} else {
			orphans = append(orphans, p)
		}
		return nil
	})
	return count, orphans, err
}

// removePosting deletes at the revision that lacks the tag. So it cannot
// touch a posting that a later edit has written, even if that edit has not arrived here.
func (s *Store) removePosting(ctx context.Context, term link.Term, id link.ID, revision int64) error {
	places, err := s.postedIn(ctx, term, id)
	if err != nil {
		return err
	}
	w := s.newIndexWrite()
	for _, p := range places {
		w.remove(p, id, revision)
	}
	return w.flush(ctx)
}

// postedIn returns which of its two possible partitions have a posting.
func (s *Store) postedIn(ctx context.Context, term link.Term, id link.ID) ([]partition, error) {
	st := cql("SELECT part FROM postings WHERE term = ? AND part IN (?, ?) AND id = ?", term[:], headPart, shardPart(id), id[:])
	return all(ctx, s.session(), st, func(p *partition) []any {
		p.term = term
		return []any{&p.part}
	})
}

// checkTag checks all of a tag's postings, unless another node has lately begun to.
func (s *Store) checkTag(ctx context.Context, term link.Term) error {
	save := func(linkless int64) error {
		return s.session().exec(ctx, cql("UPDATE tagged SET links = ? WHERE term = ?", linkless, linklessRow(term)))
	}
	posted, _, err := s.readCount(ctx, term[:])
	if err != nil {
		return err
	}
	before, age, err := s.readCount(ctx, linklessRow(term))
	if err != nil || age <= checkMaxAge(posted) {
		return err
	}
	if err := save(before); err != nil {
		return err
	}
	defer s.recounts.add(term)
	var linkless []link.Posting
	var below link.ID
	for {
		began := time.Now()
		postings, err := s.Postings(ctx, term, below, liveCount)
		if err != nil {
			return err
		}
		_, found, err := s.checkPostings(ctx, term, postings)
		if err != nil {
			return err
		}
		linkless = append(linkless, found...)
		if len(postings) < liveCount {
			break
		}
		below = postings[len(postings)-1].ID
		wait.For(ctx, taskPause*time.Since(began))
	}
	count, err := s.countLinkless(ctx, term, linkless)
	if err != nil {
		return err
	}
	return save(count)
}

// countLinkless returns how many postings stay without a link. It checks them again until their
// number stops falling, to wait for a batch that is being created. It skips those whose TTL has ended.
func (s *Store) countLinkless(ctx context.Context, term link.Term, postings []link.Posting) (count int64, err error) {
	before := 0
	for len(postings) != before && wait.For(ctx, queryTimeout) {
		before = len(postings)
		if _, postings, err = s.checkPostings(ctx, term, postings); err != nil {
			return 0, err
		}
	}
	for _, p := range postings {
		places, err := s.postedIn(ctx, term, p.ID)
		if err != nil {
			return 0, err
		}
		count += min(int64(len(places)), 1)
	}
	return count, ctx.Err()
}
