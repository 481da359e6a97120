package node_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/node"
)

const newPage = "https://example.com/new"

func TestAMendHoldsAtOnceAndIsRewrittenBehind(t *testing.T) {
	t.Parallel()
	s := start(t)
	sent := s.campaign("spring", 3000)
	bystander := s.campaign("autumn", 1)[0]
	// The job starts at the newest link, so these two wait longest. One of them is cached.
	cached, cold := sent[0], sent[1]
	s.visit(cached.Code).leadsTo(cached.LongURL)

	id := s.mend("spring", object{"replacePrefix": object{"from": page, "to": newPage}}).started().ID
	s.visit(cached.Code).leadsTo(newPage + "?t=spring0")
	s.visit(cold.Code).leadsTo(newPage + "?t=spring1")
	s.visit(bystander.Code).leadsTo(bystander.LongURL)
	shown := s.get(cold.Code)
	equal(t, "as the API shows it", shown.link(200).LongURL, newPage+"?t=spring1")
	later := s.create(object{"longUrl": page, "tags": []string{"spring"}})
	s.visit(later.Code).leadsTo(page)

	equal(t, "the job", s.awaitEnd(id).summary(), "edit done: 3000 of 3000, 3000 changed, 0 left, 0 failed")
	s.get(cold.Code).has("ETag", shown.header.Get("ETag"))
	equal(t, "its history", len(s.history(cold.Code)), 2)
	events := s.events("action=tag.updated")
	equal(t, "audit events", len(events), 1)
	equal(t, "the event", []any{events[0].Target, events[0].Count, events[0].Fields}, []any{"spring", 3000, []string{"longUrl"}})
	s.visit(later.Code).leadsTo(page)
}

func TestAJobIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.campaign("spring", 1)
	s.mend("Spring", object{"disabled": true}).refused(404, `"Spring"`, "case-sensitive")
	s.mend("spring", object{}).refused(422, "nothing to change")
	s.mend("spring", object{"longUrl": "javascript:alert(1)"}).refused(422, "longUrl")
	s.mend("spring", object{"disabled": true, "limit": 5}).refused(422, "leave out cursor and limit")
	s.call(http.MethodDelete, "/api/v1/tags/none/links", nil).refused(404, `"none"`)
	s.call(http.MethodGet, jobsPath+"/nonsense", nil).refused(404, "7 days")
	s.mend("spring", object{"disabled": true, "dryRun": true}).is(200)
	equal(t, "jobs", len(s.jobs("")), 0)

	ended := s.await(s.mend("spring", object{"disabled": false}))
	s.call(http.MethodDelete, jobsPath+"/"+ended.ID, nil).refused(409, "ended already")
	s.undo(ended.ID).refused(409, "nothing to undo")
}

func TestAJobWithAFailureIsNeverDone(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.campaign("spring", 2)
	late := s.create(object{"longUrl": page, "tags": []string{"spring"}, "ref": "=late", "startsAt": "2028-01-01T00:00:00Z"})

	j := s.await(s.mend("spring", object{"ttl": "30d"}))
	equal(t, "the job", j.summary(), "edit failed: 3 of 3, 2 changed, 0 left, 1 failed")
	equal(t, "its error", j.Error, "1 of 3 links failed")
	equal(t, "the link that failed", j.Problems[0].ShortURL, late.ShortURL)
	mentions(t, s.call(http.MethodGet, jobsPath+"/"+j.ID+"/result", nil).is(200).body, late.ShortURL+",'=late,failed,", "startsAt")
}

func TestUndoPutsEachLinkBackAndLeavesThoseChangedSince(t *testing.T) {
	t.Parallel()
	s := start(t)
	sent := s.campaign("spring", 600)
	mend := s.await(s.mend("spring", object{"longUrl": newPage}))
	s.edit(sent[0].Code, object{"title": "mine"}).is(200)
	s.edit(sent[1].Code, object{"tags": []string{}}).is(200)
	s.delete(sent[2].Code).is(204)
	// What a later job did, and was undone, is no change.
	s.await(s.undo(s.await(s.mend("spring", object{"disabled": true})).ID))

	undo := s.await(s.undo(mend.ID))
	equal(t, "the undo", undo.summary(), "undo done: 600 of 600, 597 changed, 3 left, 0 failed")
	var left []string
	for _, p := range undo.Problems {
		left = append(left, p.Ref)
	}
	slices.Sort(left)
	equal(t, "listed", left, []string{"", "spring-0", "spring-1"})
	s.visit(sent[0].Code).leadsTo(newPage)
	for _, l := range sent[3:] {
		s.visit(l.Code).leadsTo(l.LongURL)
	}
	equal(t, "undone by", s.job(mend.ID).UndoneBy, undo.ID)
	equal(t, "a second undo", s.await(s.undo(mend.ID)).summary(), "undo done: 600 of 600, 0 changed, 3 left, 0 failed")
}

func TestDeletingATagCanBeUndone(t *testing.T) {
	t.Parallel()
	s := start(t)
	sent := s.campaign("spring", 600)
	s.campaign("autumn", 1)
	s.delete(sent[0].Code).is(204)

	deleted := s.await(s.call(http.MethodDelete, "/api/v1/tags/spring/links", nil))
	equal(t, "the job", deleted.summary(), "delete done: 599 of 599, 599 changed, 0 left, 0 failed")
	s.visit(sent[1].Code).is(410)
	s.holds(1)

	equal(t, "the undo", s.await(s.undo(deleted.ID)).summary(), "undo done: 599 of 599, 599 changed, 0 left, 0 failed")
	s.visit(sent[0].Code).is(410)
	s.visit(sent[1].Code).leadsTo(sent[1].LongURL)
	s.holds(600)
}

func TestAJobGoesOnAfterARestartAndIsKeptSevenDays(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inDir := func(c *node.Config) { c.DataDir = dir }
	s := start(t, inDir)
	sent := s.campaign("spring", 3000)
	id := s.mend("spring", object{"disabled": true}).started().ID
	s.stop()

	s = start(t, inDir)
	s.visit(sent[0].Code).is(410)
	equal(t, "the job", s.awaitEnd(id).summary(), "edit done: 3000 of 3000, 3000 changed, 0 left, 0 failed")
	equal(t, "jobs of the tag", len(s.jobs("tag=spring&state=done")), 1)
	equal(t, "jobs of another", len(s.jobs("tag=autumn")), 0)

	s.clock.advance(7*day + time.Minute)
	s.call(http.MethodGet, jobsPath+"/"+id, nil).is(404)
	equal(t, "jobs", len(s.jobs("")), 0)
	s.visit(sent[0].Code).is(410)
}

func (s *server) erase(body object) job {
	s.t.Helper()
	return s.await(s.call(http.MethodPost, "/api/v1/erasures", body))
}

// neverShows checks that nothing which the API tells of some links, or of any job or event, has a text.
func (s *server) neverShows(text string, of ...link) {
	s.t.Helper()
	paths := []string{linksPath + "?limit=1000", auditPath + "?limit=1000", jobsPath}
	for _, l := range of {
		paths = append(paths, linksPath+"/"+l.Code, linksPath+"/"+l.Code+"/history", linksPath+"?q="+l.Code)
	}
	for _, j := range s.jobs("") {
		paths = append(paths, jobsPath+"/"+j.ID, jobsPath+"/"+j.ID+"/result", jobsPath+"/"+j.ID+"/problems")
	}
	for _, path := range paths {
		if body := s.call(http.MethodGet, path, nil).body; strings.Contains(body, text) {
			s.t.Errorf("%s still has %q: %.300s", path, text, body)
		}
	}
}

func TestErasingByRefReachesDeletedLinksAndJobs(t *testing.T) {
	t.Parallel()
	s := start(t)
	others := s.campaign("spring", 2)
	janes := func(tag string) link {
		return s.create(object{"longUrl": page + "?who=jane", "title": "For jane", "ref": "jane-7", "tags": []string{tag}})
	}
	live, deleted := janes("spring"), janes("autumn")
	s.delete(deleted.Code).is(204)
	mend := s.await(s.mend("spring", object{"longUrl": newPage}))
	s.edit(live.Code, object{"title": "For jane, again"}).is(200)
	undo := s.await(s.undo(mend.ID))
	equal(t, "the undo lists her", undo.Problems[0].Ref, "jane-7")

	equal(t, "a count", s.erase(object{"ref": "jane-7", "dryRun": true}).Changed, 2)
	s.visit(live.Code).leadsTo(newPage)
	equal(t, "the erasure", s.erase(object{"ref": "jane-7"}).summary(), "erase done: 2 of 2, 2 changed, 0 left, 0 failed")

	s.neverShows("jane", live, deleted)
	for _, l := range []link{live, deleted} {
		s.visit(l.Code).is(410)
		s.restore(l.Code, object{}).refused(410, "erased")
		equal(t, "last change", s.history(l.Code)[0].Action, "link.erased")
	}
	s.await(s.undo(mend.ID))
	s.visit(live.Code).is(410)
	s.visit(others[0].Code).leadsTo(others[0].LongURL)
	equal(t, "a second erasure", s.erase(object{"ref": "jane-7"}).Done, 0)
}

func TestErasingByTextLooksAtEveryVersionInOneTag(t *testing.T) {
	t.Parallel()
	s := start(t)
	tagged := func(tag, query string) link { return s.create(object{"longUrl": page + query, "tags": []string{tag}}) }
	retargeted, untagged := tagged("spring", "?e=Jane%40corp.test"), tagged("spring", "?e=jane@corp.test")
	neighbour, elsewhere := tagged("spring", "?e=john@corp.test"), tagged("autumn", "?e=jane@corp.test")
	s.edit(untagged.Code, object{"tags": []string{}}).is(200)
	s.await(s.mend("spring", object{"longUrl": newPage}))

	equal(t, "erased", s.erase(object{"tag": "spring", "containing": "jane@corp.test"}).Changed, 2)
	s.visit(neighbour.Code).leadsTo(newPage)
	s.visit(elsewhere.Code).leadsTo(elsewhere.LongURL)
	s.delete(elsewhere.Code).is(204)
	s.neverShows("ane%40", retargeted)
	s.neverShows("jane@", untagged)

	for cause, body := range map[string]object{
		"give ref": {"tag": "spring"}, "either": {"ref": "r", "tag": "spring"}, "at least 3": {"tag": "spring", "containing": "e="},
	} {
		s.call(http.MethodPost, "/api/v1/erasures", body).refused(422, cause)
	}
}
