package node_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

func TestAWebhookIsToldOfEachChangeToItsWorkspacesLinks(t *testing.T) {
	t.Parallel()
	s, r, _ := withWebhook(t, linkEvents...)
	s.newKey(object{"workspace": "team", "scopes": scopes("read")})
	theirs := rig.NewReceiver(t)
	s.subscribe(theirs.URL, []string{"link.created"}, in("team")...)

	created := s.post(object{"longUrl": page, "alias": "sale", "ref": "m-1", "password": "Sésame"}).is(201)
	s.post(object{"longUrl": otherPage, "alias": "sale"}).is(409)
	s.edit("sale", object{"longUrl": otherPage}).is(200)
	s.edit("sale", object{"longUrl": otherPage}).is(200)
	s.delete("sale").is(204)
	s.restore("sale", object{}).is(200)
	s.call(http.MethodPost, linksPath+"/sale/move", object{"workspace": "team"}).is(200)
	s.call(http.MethodPatch, linksPath+"/sale", object{"title": "Theirs"}, in("team")...).is(200)
	bare := s.create(object{"longUrl": page})
	s.post(object{"longUrl": page}).is(200)

	ofSale := []string{"link.created sale", "link.updated sale", "link.deleted sale", "link.restored sale", "link.deleted sale"}
	r.AwaitTold(t, append(ofSale, "link.created "+bare.Code)...)
	theirs.AwaitTold(t, "link.created sale")
	told := slices.DeleteFunc(r.Taken(), func(d rig.Delivery) bool { return dataOf[link](t, d).Code != "sale" })
	equal(t, "the new link", dataOf[object](t, told[0]), decode[object](created))
	for i, d := range told {
		equal(t, "the order", d.Type+" sale", ofSale[i])
		equal(t, d.Type+" leads elsewhere", dataOf[link](t, d).LongURL == otherPage, i > 0)
		equal(t, "the workspace", dataOf[object](t, d)["workspace"], any("default"))
		equal(t, "has the password", strings.Contains(d.Body, `"password"`), false)
	}
}

func TestLinksOfBatchesAndJobsAreToldInBatches(t *testing.T) {
	t.Parallel()
	s, r, w := withWebhook(t, "link.created", "job.finished")
	s.create(object{"longUrl": page, "alias": "taken"})
	want := []string{"link.created taken", "links.created a", "links.created b", "links.created old1", "links.created old2"}
	s.batch([]any{object{"longUrl": page, "alias": "a"}, object{"longUrl": page, "alias": "taken"}, object{"longUrl": page, "alias": "b"}})
	for range 2 {
		s.importRows([]object{{"code": "old1", "longUrl": page}, {"code": "old2", "longUrl": page}}, false)
	}
	file := "url\n"
	for n := range 600 {
		file += fmt.Sprintln(page + fmt.Sprint("?to=", n))
	}
	upload := s.await(s.call(http.MethodPost, "/api/v1/imports/recipients?tag=spring", file, "Prefer", "respond-async"))
	for _, code := range s.everyCode("tag=spring") {
		want = append(want, "links.created "+code)
	}
	equal(t, "links", len(want), 605)
	r.AwaitTold(t, want...)

	eventually(t, "the job's end is told", func() bool {
		return slices.ContainsFunc(r.Taken(), func(d rig.Delivery) bool {
			return d.Type == "job.finished" && dataOf[job](t, d).summary() == upload.summary()
		})
	})
	for _, d := range r.Taken() {
		if len(d.Body) > 100_000 {
			t.Errorf("a delivery has %d bytes", len(d.Body))
		}
	}
	eventually(t, "the job's batches are listed", func() bool {
		links := 0
		for _, d := range s.deliveries(w, "state=delivered") {
			if d.Subject == upload.ID {
				links += d.Count
			}
		}
		return links == 600
	})
	if n := len(r.Taken()); n > 12 {
		t.Errorf("there were %d deliveries", n)
	}
}

type clickBatch struct {
	Clicks []struct {
		Code, Ref, Region string
		Bot               bool
	}
}

func TestClicksAreToldInBatchesAlsoFromAnEdge(t *testing.T) {
	t.Parallel()
	s, r, _ := withWebhook(t, "clicks.counted")
	e := s.startEdge()
	s.newKey(object{"workspace": "team", "scopes": scopes("read")})
	s.create(object{"longUrl": page, "alias": "ours", "ref": "m-1"})
	s.create(object{"longUrl": page, "alias": "theirs"}, in("team")...)
	for range 30 {
		s.click("theirs")
		s.click("ours")
	}
	s.click("ours", "User-Agent", "Slackbot-LinkExpanding 1.0")
	e.click("theirs")
	e.click("ours")

	var got map[string]int
	eventually(t, "the clicks are told", func() bool {
		got = map[string]int{}
		for _, d := range r.Taken() {
			for _, c := range dataOf[clickBatch](t, d).Clicks {
				got[fmt.Sprint(c)]++
			}
		}
		return len(got) >= 3 && got["{ours m-1 local false}"] >= 30
	})
	equal(t, "clicks", got, map[string]int{"{ours m-1 local false}": 30, "{ours m-1 local true}": 1, "{ours m-1 " + edgeName + " false}": 1})
	eventually(t, "the edge has sent only what is wanted", func() bool { return e.metric("ringlet_edge_events_sent_total") == 1 })
	if n := len(r.Taken()); n > 15 {
		t.Errorf("there were %d deliveries", n)
	}
}

func TestWhatWasErasedIsNotSent(t *testing.T) {
	t.Parallel()
	s, r, w := withWebhook(t, "link.created", "link.deleted", "clicks.counted")
	r.Answer(http.StatusServiceUnavailable)
	s.create(object{"longUrl": page + "?who=jane", "alias": "j1", "ref": "jane"})
	alone := request(t, r, 0)
	s.batch([]any{object{"longUrl": page + "?who=jane", "alias": "j2", "ref": "jane"}, object{"longUrl": page, "alias": "other"}})
	s.click("j1")
	eventually(t, "the three have been tried", func() bool { return len(s.deliveries(w, "")) == 3 })

	s.erase(object{"ref": "jane"})
	// Another link under the code hides that the last was erased.
	s.create(object{"longUrl": page, "alias": "j1"})
	eventually(t, "no attempt from before is under way", func() bool {
		s.clock.advance(time.Minute)
		return len(s.deliveries(w, "state=failed")) == 2
	})
	r.Answer(http.StatusOK)
	s.clock.advance(time.Hour)
	r.AwaitTold(t, "links.created other", "link.deleted j1", "link.deleted j2", "link.created j1")
	for _, d := range r.Taken() {
		if strings.Contains(d.Body, "jane") || d.Type == "link.deleted" && dataOf[object](t, d)["erased"] != true {
			t.Errorf("sent after the erasure: %s", d.Body)
		}
	}
	s.resend(w, alone.ID).refused(410, "erased")
}
