package cassandra

import (
	"testing"

	"ringlet/internal/link"
	"ringlet/internal/service/limits"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

func testRepeatedTake(t *testing.T, s *Store) {
	r := storetest.NewRecord()
	r.MaxClicks = 100
	rig.Check(t, s.Insert(t.Context(), []link.Record{r})[0])
	take := func(source, token uint64) limits.Grant {
		attempt := taking{store: s, request: limits.Request{Limit: limits.Of(&r), Clicks: 2, Source: source}, token: token}
		rig.Check(t, attempt.attempt(t.Context()))
		return attempt.grant
	}
	take(1, 1000)
	// Another node writes again and again before the first has learnt what became of its write.
	for token := range uint64(3) {
		take(2, token)
	}
	if got, want := take(1, 1000), (limits.Grant{Taken: 2, Used: 8}); got != want {
		t.Errorf("the repeat of a write gives %+v, want %+v", got, want)
	}
}

func testCountWithoutALinkIsFound(t *testing.T, s *Store) {
	live, gone := storetest.NewRecord(), storetest.NewRecord()
	rig.Check(t, s.Insert(t.Context(), []link.Record{live})[0])
	for _, r := range []link.Record{live, gone} {
		_, err := s.TakeClicks(t.Context(), limits.Request{Limit: limits.Limit{ID: r.ID, Key: r.Key, Max: 1}, Clicks: 1})
		rig.Check(t, err)
	}
	has := func(r link.Record) bool {
		found, err := s.hasLimit(t.Context(), r.ID)
		rig.Check(t, err)
		return found
	}
	storetest.Eventually(t, "the count has gone", func() bool {
		rig.Check(t, s.session().exec(t.Context(), cql("DELETE FROM meta WHERE name = ?", metaLimitsDone)))
		return !has(gone)
	})
	if !has(live) {
		t.Error("a live link has lost its count")
	}
}

func TestALimitsRowKeepsTheLastWriteOfEachRecentSource(t *testing.T) {
	var row limitRow
	for i := range uint64(10 * maxLimitWriters) {
		row = row.with(row.used+1, limitWrite{Source: i, Token: i, Taken: 1})
	}
	const last = 10*maxLimitWriters - 1
	for i := range uint64(2 * maxLimitWriters) {
		row = row.with(row.used+1, limitWrite{Source: 0, Token: last + 1 + i, Taken: 1})
	}
	decoded, err := decodeLimitRow(row.encode())
	if _, found := decoded.find(last); err != nil || !found || decoded.used != row.used || len(decoded.writes) != maxLimitWriters {
		t.Errorf("got %+v, %v", decoded, err)
	}
	if _, err := decodeLimitRow(row.encode()[:20]); err == nil {
		t.Error("a row that was cut short is read")
	}
}
