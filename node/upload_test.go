package node_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	types "ringlet/client/wire"
	"ringlet/node"
)

const uploadPath = "/api/v1/imports/recipients?"

func (s *server) sendFile(query string, file any, headers ...string) reply {
	return s.call(http.MethodPost, uploadPath+query, file, append(headers, "Prefer", "respond-async")...)
}

// upload runs a job to its end, which must be in a state.
func (s *server) upload(want types.JobState, query string, file any, headers ...string) types.Job {
	s.t.Helper()
	return s.uploadEnds(want, decode[types.Job](s.sendFile(query, file, headers...).is(202)).ID)
}

func (s *server) uploadEnds(want types.JobState, id string) (job types.Job) {
	s.t.Helper()
	eventually(s.t, "the job has ended", func() bool {
		job = decode[types.Job](s.call(http.MethodGet, "/api/v1/jobs/"+id, nil).is(200))
		return job.State != types.JobRunning
	})
	if job.State != want {
		s.t.Fatalf("the job is %s, want %s: %s %+v %+v", job.State, want, job.Error, job.Problems, job.Upload)
	}
	return job
}

func (s *server) returnedFile(job types.Job) string {
	s.t.Helper()
	return s.call(http.MethodGet, "/api/v1/jobs/"+job.ID+"/result", nil).is(200).body
}

// returnedCodes returns the code in the last column of each row, or "".
func (s *server) returnedCodes(job types.Job) (codes []string) {
	s.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.returnedFile(job))).ReadAll()
	equal(s.t, "reading the result", err, nil)
	for _, row := range rows[1:] {
		last := row[len(row)-1]
		codes = append(codes, last[strings.LastIndex(last, "/")+1:])
	}
	return codes
}

// tallies writes created/existing/updated/repeated/failed.
func tallies(job types.Job) string {
	u := job.Upload
	return fmt.Sprintf("%d/%d/%d/%d/%d", u.Created, u.Existing, u.Updated, u.Repeated, job.Failed)
}

func warningsOf(job types.Job) string { return fmt.Sprint(job.Upload.Warnings) }

func recipients(n int) string {
	var file strings.Builder
	file.WriteString("Name,Ref,URL\n")
	for i := range n {
		fmt.Fprintf(&file, "Customer %d,c-%[1]d,%s/%[1]d\n", i, page)
	}
	return file.String()
}

func TestAFileIsSentOnceCheckedAndRun(t *testing.T) {
	t.Parallel()
	s := start(t)
	file := recipients(1200) + "Total,c-x,\nNobody,c-y,javascript:x\nTotal,,\n"
	check := s.upload(types.JobFailed, "tag=t&dryRun=true", file)
	equal(t, "the check", tallies(check), "1200/0/0/0/2")
	s.holds(0)

	run := s.upload(types.JobFailed, "tag=t&file="+check.ID, nil)
	equal(t, "counts", run.JobCounts, types.JobCounts{Done: 1203, Total: 1203, Failed: 2, Changed: 1200})
	equal(t, "failed lines", []int{run.Problems[0].Line, run.Problems[1].Line}, []int{1202, 1203})
	mentions(t, warningsOf(run), "1204 the row looks like a row of totals")
	codes := s.returnedCodes(run)
	equal(t, "rows without a link", codes[1200:], []string{"", "", ""})
	s.visit(codes[1199]).leadsTo(page + "/1199")

	equal(t, "a second check", tallies(s.upload(types.JobFailed, "tag=t&dryRun=true&file="+run.ID, nil)), "0/1200/0/0/2")
	again := s.upload(types.JobFailed, "tag=t", io.MultiReader(strings.NewReader(file))) // in chunks
	equal(t, "a second run", tallies(again), "0/1200/0/0/2")
	equal(t, "its file", s.returnedFile(again), s.returnedFile(run))
	s.holds(1200)
}

func TestUploadsAreRefusedClearly(t *testing.T) {
	t.Parallel()
	s := start(t)
	first := s.upload(types.JobDone, "tag=t&dryRun=true", "Name,Seite\nAl,"+page+"\n")
	equal(t, "an unclear URL column", first.Upload.Columns, []types.Column{{Name: "Name", Example: "Al"}, {Name: "Seite", Example: page}})
	for query, cause := range map[string]string{
		"": `urlColumn "Seite"`, "&urlColumn=2&ignore=x": `ignore: there is no column "x"`, "&urlColumn=2&domain=typo.test": "typo.test",
	} {
		mentions(t, s.upload(types.JobFailed, "tag=t&file="+first.ID+query, nil).Error, cause)
	}
	mentions(t, s.upload(types.JobFailed, "tag=t", "PK\x03\x04").Error, ".xlsx")
	s.sendFile("tag=t", nil).refused(422, "empty")
	s.sendFile("tag=t&ttl=soon", "x").refused(422, "ttl")
	s.sendFile("tag=t&from=5000", "x").refused(422, "from")
	s.sendFile("tag=t&file="+first.ID, "x").refused(422, "keep one")
	s.sendFile("tag=t&file="+first.ID, nil, s.newKey(object{"scopes": scopes("read", "write")}).as()...).refused(403, "uploader")
	s.call(http.MethodPost, uploadPath+"tag=t&existing=keep", recipients(1)).refused(422, "respond-async")
	s.holds(0)
}

func TestAReturnedFileUpdatesItsLinks(t *testing.T) {
	t.Parallel()
	s := start(t)
	first := s.upload(types.JobDone, "tag=t", recipients(3))
	codes, returned := s.returnedCodes(first), s.returnedFile(first)
	mended := strings.NewReplacer(page+"/0", otherPage, "c-1", "c-one", "Customer 2", "Client 2").Replace(returned)

	check := s.upload(types.JobDone, "tag=t&dryRun=true", mended)
	equal(t, "the check", tallies(check), "0/1/2/0/0")
	retargeted := types.EditSample{ShortURL: baseURL + "/" + codes[0], From: page + "/0", To: otherPage}
	renamed := types.EditSample{ShortURL: baseURL + "/" + codes[1], From: page + "/1", To: page + "/1"}
	equal(t, "its samples", check.Upload.Samples, []types.RowChange{
		{Line: 2, FromRef: "c-0", ToRef: "c-0", EditSample: retargeted},
		{Line: 3, FromRef: "c-1", ToRef: "c-one", EditSample: renamed},
	})
	equal(t, "kept", tallies(s.upload(types.JobDone, "tag=t&existing=keep", mended)), "0/3/0/0/0")
	equal(t, "under another tag", tallies(s.upload(types.JobFailed, "tag=other", mended)), "0/2/0/0/1")
	s.visit(codes[0]).leadsTo(page + "/0")

	run := s.upload(types.JobDone, "tag=t", mended)
	equal(t, "the run", tallies(run), "0/1/2/0/0")
	equal(t, "its file", s.returnedFile(run), mended)
	s.visit(codes[0]).leadsTo(otherPage)
	equal(t, "the new ref", s.list("ref=c-one"), codes[1:2])

	// After a retarget, only a destination that is changed in the file is used.
	s.editTag(object{"longUrl": page + "/retargeted"})
	stale := s.upload(types.JobDone, "tag=t", strings.NewReplacer(page+"/2", otherPage, "Customer 1", "Client 1").Replace(mended))
	equal(t, "a stale file", tallies(stale), "0/2/1/0/0")
	mentions(t, warningsOf(stale), "keeps that")
	s.visit(codes[0]).leadsTo(page + "/retargeted")
	s.visit(codes[1]).leadsTo(page + "/retargeted")
	s.visit(codes[2]).leadsTo(otherPage)
	s.holds(3)
}

func TestAReturnedFilesVouchersAreNoCodes(t *testing.T) {
	t.Parallel()
	s := start(t)
	returned := s.returnedFile(s.upload(types.JobDone, "tag=t", "Name,Code,Destination\nAl,SAVE10,"+page+"\n"))
	equal(t, "sent back", tallies(s.upload(types.JobDone, "tag=t", strings.Replace(returned, page, otherPage, 1))), "0/0/1/0/0")
	s.holds(1)
}

func TestAChangedRowGetsNoSecondLinkUnasked(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.upload(types.JobDone, "tag=earlier", recipients(5))
	codes := s.returnedCodes(s.upload(types.JobDone, "tag=t", recipients(3)))
	// One row has a new destination, and one a new name. A ref that an unchanged row has is free to get a second link.
	changed := strings.NewReplacer(page+"/0", otherPage, "Customer 1", "Client 1").Replace(recipients(4)) + "Twin,c-2," + page + "\n"

	equal(t, "the check", tallies(s.upload(types.JobDone, "tag=t&dryRun=true", changed)), "2/1/0/2/0")
	stopped := s.upload(types.JobFailed, "tag=t", changed)
	equal(t, "a run without an answer", tallies(stopped), "0/0/0/2/0")
	mentions(t, stopped.Error, "existing")
	equal(t, "a sample's destination", stopped.Upload.Samples[0].To, otherPage)
	s.holds(8)

	kept := s.upload(types.JobDone, "tag=t&existing=keep", changed)
	equal(t, "kept", tallies(kept), "2/3/0/2/0")
	equal(t, "their links", s.returnedCodes(kept)[:3], codes)
	s.visit(codes[0]).leadsTo(page + "/0")

	updated := s.upload(types.JobDone, "tag=t&existing=update", changed)
	equal(t, "updated", tallies(updated), "0/4/1/2/0")
	equal(t, "their links", s.returnedFile(updated), s.returnedFile(kept))
	s.visit(codes[0]).leadsTo(otherPage)
	equal(t, "the same file again", tallies(s.upload(types.JobDone, "tag=t", changed)), "0/5/0/0/0")
	equal(t, "the first file again", tallies(s.upload(types.JobFailed, "tag=t", recipients(3))), "0/0/0/1/0")

	other := strings.Replace(changed, "Client 1", "Patient 1", 1)
	equal(t, "new", tallies(s.upload(types.JobDone, "tag=t&existing=new", other)), "1/4/0/1/0")
	unclear := s.upload(types.JobFailed, "tag=t&existing=update", "Name,Ref,URL\nWho,c-1,"+otherPage+"\n")
	mentions(t, unclear.Problems[0].Detail, "several links")
}

func TestRefsCanBeAddedLater(t *testing.T) {
	t.Parallel()
	s := start(t)
	const without, with = "Name,No,URL\nAl,1,a.test\nBo,2,a.test\n", "Name,No,URL,Ref\nAl,1,a.test,al\nBo,2,a.test,bo\n"
	mentions(t, warningsOf(s.upload(types.JobDone, "tag=t&dryRun=true", without)), "no column is the ref")
	for tag, second := range map[string][2]string{"named": {"&refColumn=no", without}, "added": {"", with}} {
		codes := s.returnedCodes(s.upload(types.JobDone, "tag="+tag, without))
		later := s.upload(types.JobDone, "tag="+tag+second[0], second[1])
		equal(t, tag, tallies(later), "0/0/2/0/0")
		equal(t, "their links", s.returnedCodes(later), codes)
		equal(t, "once more", tallies(s.upload(types.JobDone, "tag="+tag+second[0], second[1])), "0/2/0/0/0")
	}
	code := s.list("ref=bo")[0]
	equal(t, "an edited ref", s.edit(code, object{"ref": "bob"}).link(200).Ref, "bob")
	equal(t, "found by it", [][]string{s.list("ref=bob"), s.list("ref=bo")}, [][]string{{code}, nil})
	s.edit(code, object{"ref": strings.Repeat("x", 257)}).refused(422, "ref")

	// A link that tracks somebody is not handed to the next caller.
	shared := s.create(object{"longUrl": page})
	s.edit(shared.Code, object{"ref": "cy"}).is(200)
	s.create(object{"longUrl": page})
}

func TestACampaignRemembersItsSettings(t *testing.T) {
	t.Parallel()
	s := start(t, func(cfg *node.Config) { cfg.DefaultTTL = 90 * day })
	s.call(http.MethodPost, "/api/v1/domains", object{"name": "go.test"}).is(201)
	linkOf := func(query, name string) link {
		job := s.upload(types.JobDone, query, "Name,URL\n"+name+","+page+"\n")
		return s.get(s.returnedCodes(job)[0] + "?domain=" + job.Upload.Domain).link(200)
	}
	plain := linkOf("tag=t", "Al")
	s.clock.advance(day)
	equal(t, "the server's default starts again", linkOf("tag=t", "Bo").ExpiresAt.Sub(*plain.ExpiresAt).Round(time.Hour), day)

	first := linkOf("tag=u&domain=go.test&style=compact&ttl=30d", "Al")
	s.clock.advance(day)
	second := linkOf("tag=u", "Bo")
	equal(t, "inherited", []any{second.Domain, len(second.Code), second.ExpiresAt}, []any{"go.test", 7, first.ExpiresAt})
	equal(t, "the first row again", linkOf("tag=u", "Al").Code, first.Code)
	linkOf("tag=never&ttl=never", "Al")
	equal(t, "never", linkOf("tag=never", "Bo").ExpiresAt, nil)

	// A row that has its link on the default domain finds it, although the campaign has moved on.
	linkOf("tag=t&domain=go.test", "Cy")
	equal(t, "an early row", s.returnedCodes(s.upload(types.JobDone, "tag=t", "Name,URL\nAl,"+page+"\n")), []string{plain.Code})

	s.clock.advance(30 * day)
	mentions(t, warningsOf(s.upload(types.JobDone, "tag=u", recipients(1))), "links expired")
}

func TestTheCheckWarns(t *testing.T) {
	t.Parallel()
	s := start(t)
	mentions(t, warningsOf(s.upload(types.JobDone, "tag=t&dryRun=true", "URL,expiresAt\na.test,2020-01-01\n")), "in the past")
	limited := s.newKey(object{"scopes": scopes("write"), "monthlyQuota": 10}).as()
	mentions(t, warningsOf(s.upload(types.JobDone, "tag=t&dryRun=true", recipients(11), limited...)), "quota of 10")
	mentions(t, s.upload(types.JobFailed, "tag=t", recipients(11), limited...).Error, "quota of 10")
	s.holds(0)
	s.upload(types.JobDone, "tag=t", recipients(10), limited...)
	again := s.upload(types.JobDone, "tag=t", recipients(10), limited...)
	equal(t, "with no quota left", tallies(again), "0/10/0/0/0")
}

func TestAKeyThatMayNotReadIsAskedAboutChangedRowsAndShownNoLink(t *testing.T) {
	t.Parallel()
	s := start(t)
	writer := s.newKey(object{"scopes": scopes("write")}).as()
	const first = "Ref,URL\nal,a.test/1\nbo,a.test/2\n"
	codes := s.returnedCodes(s.upload(types.JobDone, "tag=t", first))
	equal(t, "a further row of one ref", tallies(s.upload(types.JobDone, "tag=t", first+"al,a.test/3\n", writer...)), "1/2/0/0/0")

	const changed = "Ref,URL\nbo,a.test/4\ncy,a.test/5\n"
	mentions(t, s.upload(types.JobFailed, "tag=t", changed, writer...).Error, "1 changed rows")
	s.holds(3)
	mentions(t, s.upload(types.JobFailed, "tag=t&existing=update", changed, writer...).Problems[0].Detail, "scope read")
	s.holds(4)
	s.upload(types.JobDone, "tag=t&existing=new", changed, writer...)
	s.holds(5)

	row := object{"longUrl": page, "key": "k", "ref": "bo", "campaign": []string{"t"}}
	body := object{"links": []object{row}, "dryRun": true}
	mentions(t, s.call(http.MethodPost, "/api/v1/imports", body).is(200).body, codes[1])
	hidden := s.call(http.MethodPost, "/api/v1/imports", body, writer...).is(200).body
	mentions(t, hidden, `"sameRefCount":2`)
	equal(t, "the key is shown a link", strings.Contains(hidden, codes[1]) || strings.Contains(hidden, "a.test"), false)
}

func TestAnUploadWaitsForAClientsLockUntilThatLapses(t *testing.T) {
	t.Parallel()
	s := start(t)
	const lock = "/api/v1/imports/campaign/lock?tag=t&holder="
	slow := s.newKey(object{"scopes": scopes("write"), "ratePerMinute": 1}).as()
	s.call(http.MethodPut, lock+"a", nil, slow...).is(204)
	s.clock.advance(6 * time.Second)
	s.call(http.MethodPut, lock+"a", nil, slow...).is(204)
	s.create(object{"longUrl": page}, slow...)
	s.clock.advance(6 * time.Second)
	s.call(http.MethodDelete, lock+"b", nil).is(204)
	s.call(http.MethodPut, lock+"b", nil).refused(409, "ringlet import")
	s.call(http.MethodDelete, lock+"a", nil).is(204)
	s.call(http.MethodPut, lock+"b", nil).is(204)

	id := decode[types.Job](s.sendFile("tag=t", recipients(1)).is(202)).ID
	eventually(t, "the job says why it waits", func() bool {
		return strings.Contains(decode[types.Job](s.call(http.MethodGet, "/api/v1/jobs/"+id, nil).is(200)).Waiting, "ringlet import")
	})
	s.holds(1)
	s.clock.advance(11 * time.Second)
	s.uploadEnds(types.JobDone, id)
}

func TestColumnsCanBeTurnedOffAndOn(t *testing.T) {
	t.Parallel()
	s := start(t)
	const contacts = "Title,Name,Tags,URL,redirect\nDr,Al,vip,a.test,301\n"
	for query, want := range map[string]string{
		"tag=a":                             "[] [a] 301 title:false tags:false redirect:true",
		"tag=b&use=Tags&use=1":              "[Dr] [vip b] 301 title:true tags:true redirect:true",
		"tag=c&use=tags&ignore=Redirect":    "[] [vip c] 302 title:false tags:true redirect:false",
		"tag=d&ignore=Name&ignore=redirect": "[] [d] 302 title:false tags:false redirect:false",
	} {
		job := s.upload(types.JobDone, query, contacts)
		l := s.get(s.returnedCodes(job)[0]).link(200)
		got := fmt.Sprintf("[%s] %v %d", l.Title, l.Tags, l.Redirect)
		for _, i := range []int{0, 2, 4} {
			got += fmt.Sprintf(" %s:%v", job.Upload.Columns[i].Field, job.Upload.Columns[i].Used)
		}
		equal(t, query, got, want)
	}
	equal(t, "with other columns on", tallies(s.upload(types.JobDone, "tag=d&use=Tags", contacts)), "0/1/0/0/0")
	meant := s.get(s.returnedCodes(s.upload(types.JobDone, "tag=e", "Phone,Title,tags,URL\n1,Offer,sms,a.test\n"))[0]).link(200)
	equal(t, "columns that are meant for the links", fmt.Sprint(meant.Title, meant.Tags), "Offer[sms e]")
}

func TestAnUploadedWorkbookComesBackAsOne(t *testing.T) {
	t.Parallel()
	s := start(t)
	book := excelize.NewFile()
	for i, row := range [][]any{{"Name", "Ref", "URL"}, {"Al", 1, page}, {"Total"}, {"Bo", 2, otherPage}} {
		equal(t, "writing a row", book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row), nil)
	}
	file, err := book.WriteToBuffer()
	equal(t, "saving", err, nil)
	returned := s.returnedFile(s.upload(types.JobDone, "tag=t", file))
	book, err = excelize.OpenReader(bytes.NewReader([]byte(returned)))
	equal(t, "opening the result", err, nil)
	short, _ := book.GetCellValue("Sheet1", "D4")
	s.visit(strings.TrimPrefix(short, baseURL+"/")).leadsTo(otherPage)
	equal(t, "the result, sent back", tallies(s.upload(types.JobDone, "tag=t", returned)), "0/2/0/0/0")
}

func TestACancelledUploadIsUndoneAndSentAgain(t *testing.T) {
	t.Parallel()
	s := start(t)
	const rows = 30_000
	started := decode[types.Job](s.sendFile("tag=t", recipients(rows)).is(202))
	eventually(t, "there are links", func() bool { return len(decode[linkPage](s.call(http.MethodGet, linksPath+"?limit=1", nil)).Links) > 0 })
	s.call(http.MethodDelete, "/api/v1/jobs/"+started.ID, nil).is(200)
	cancelled := s.uploadEnds(types.JobCancelled, started.ID)
	s.holds(cancelled.Changed)
	codes := s.returnedCodes(cancelled)
	equal(t, "rows that came back", len(codes), cancelled.Changed)

	s.uploadEnds(types.JobDone, decode[types.Job](s.call(http.MethodPost, "/api/v1/jobs/"+started.ID+"/undo", nil).is(202)).ID)
	s.holds(0)
	again := s.upload(types.JobDone, "tag=t", recipients(500))
	equal(t, "the same rows again", tallies(again), "500/0/0/0/0")
	s.visit(s.returnedCodes(again)[0]).leadsTo(page + "/0")
	s.visit(codes[0]).is(410)
}

func TestErasureRemovesTheFilesThatMentionAPerson(t *testing.T) {
	t.Parallel()
	s := start(t)
	book := excelize.NewFile()
	_, err := book.NewSheet("Notes")
	equal(t, "writing", errors.Join(err, book.SetSheetCol("Sheet1", "A1", &[]any{"URL", page}), book.SetCellStr("Notes", "C3", "c-2")), nil)
	workbook, err := book.WriteToBuffer()
	equal(t, "saving", err, nil)
	statuses := map[string]int{}
	for file, status := range map[string]int{recipients(2): 202, recipients(3): 410, workbook.String(): 410} {
		statuses[s.upload(types.JobDone, "tag=t&dryRun=true", file).ID] = status
	}
	s.erase(object{"ref": "c-2"})
	for id, status := range statuses {
		s.sendFile("tag=t&dryRun=true&file="+id, nil).is(status)
	}
}

func TestAFileThatIsArrivingHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	s := start(t)
	const senders = 4
	replies := make(chan reply, senders)
	var pipes []*io.PipeWriter
	for i := range senders {
		body, w := io.Pipe()
		pipes = append(pipes, w)
		go func() { replies <- s.sendFile(fmt.Sprint("dryRun=true&tag=slow", i), body) }()
		_, err := io.WriteString(w, recipients(1000))
		equal(t, "sending", err, nil)
	}
	s.upload(types.JobDone, "tag=quick", recipients(1))
	s.batch([]any{object{"longUrl": page}})
	for _, w := range pipes {
		w.Close()
		equal(t, "rows", s.uploadEnds(types.JobDone, decode[types.Job]((<-replies).is(202)).ID).Done, 1000)
	}
}
