package node_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	types "ringlet/client/wire"
)

// workbookOf has one recipient, whose ref is 42 and shows as C-0042. If target is not empty, the URL is a hyperlink to that.
func workbookOf(t *testing.T, url, target string) *bytes.Buffer {
	t.Helper()
	book := excelize.NewFile()
	equal(t, "the header", book.SetSheetRow("Sheet1", "A1", &[]any{"Ref", "URL"}), nil)
	equal(t, "the row", book.SetSheetRow("Sheet1", "A2", &[]any{42, url}), nil)
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`"C-"0000`)})
	equal(t, "the style", err, nil)
	equal(t, "styling", book.SetCellStyle("Sheet1", "A2", "A2", style), nil)
	if target != "" {
		equal(t, "the hyperlink", book.SetCellHyperLink("Sheet1", "B2", target, "External"), nil)
	}
	file, err := book.WriteToBuffer()
	equal(t, "saving", err, nil)
	return file
}

func TestAChangedRowFindsTheLinkThatHasItsRefUnformatted(t *testing.T) {
	t.Parallel()
	s := start(t)
	codes := s.returnedCodes(s.upload(types.JobDone, "tag=t", "Ref,URL\n42,"+page+"\n"))
	equal(t, "unasked", tallies(s.upload(types.JobFailed, "tag=t", workbookOf(t, otherPage, ""))), "0/0/0/1/0")
	equal(t, "updated", tallies(s.upload(types.JobDone, "tag=t&existing=update", workbookOf(t, otherPage, ""))), "0/0/1/1/0")
	equal(t, "the ref as shown", s.list("ref=C-0042"), codes)
	s.holds(1)
}

func TestAHyperlinkThatShowsAnotherURLIsWarnedOf(t *testing.T) {
	t.Parallel()
	s := start(t)
	const shown = "https://a.test/mended"
	mentions(t, warningsOf(s.upload(types.JobDone, "tag=t&dryRun=true", workbookOf(t, shown, page))), "hyperlink leads to "+page)
	equal(t, "with a token", warningsOf(s.upload(types.JobDone, "tag=t&dryRun=true", workbookOf(t, shown, shown+"?t=1"))), "[]")
}

func TestAReturnedFileKeepsItsLinksThoughItIsSaidToHaveNoCodes(t *testing.T) {
	t.Parallel()
	s := start(t)
	const query = "codeColumn=none&tag="
	returned := s.returnedFile(s.upload(types.JobDone, query+"t", "Name,Code,URL\nAl,SAVE10,"+page+"\nBo,SAVE20,a.test\n"))
	mended := strings.Replace(returned, page, otherPage, 1)
	equal(t, "in its campaign", tallies(s.upload(types.JobDone, query+"t", mended)), "0/1/1/0/0")
	equal(t, "in a new one", tallies(s.upload(types.JobDone, query+"u", mended)), "2/0/0/0/0")
	again := s.upload(types.JobDone, query+"u", mended)
	equal(t, "there again", tallies(again), "0/2/0/0/0")
	equal(t, "with the first campaign's links", s.returnedFile(again) == mended, false)

	paged := decode[types.Recipients](s.call(http.MethodPost, uploadPath+query+"t", returned).is(200))
	equal(t, "a page", []int{paged.Created, paged.Existing, paged.Updated}, []int{0, 1, 1})
	s.holds(4)
}

func TestAReturnedFileUnderAnotherTagIsWarnedOf(t *testing.T) {
	t.Parallel()
	s := start(t)
	returned := s.returnedFile(s.upload(types.JobDone, "tag=t", recipients(2)))
	equal(t, "under its own", warningsOf(s.upload(types.JobDone, "tag=t", returned)), "[]")
	mentions(t, warningsOf(s.upload(types.JobDone, "tag=u&dryRun=true", returned)), "not in this campaign")
	mentions(t, warningsOf(s.upload(types.JobDone, "tag=u", returned)), "not in this campaign")
	equal(t, "as the warning advises", tallies(s.upload(types.JobDone, "tag=u&ignore=shortUrl", returned)), "2/0/0/0/0")
}

func TestACopiedRowDoesNotShareItsLink(t *testing.T) {
	t.Parallel()
	s := start(t)
	returned := s.returnedFile(s.upload(types.JobDone, "tag=t", recipients(1)))
	_, row, _ := strings.Cut(returned, "\n")
	job := s.upload(types.JobFailed, "tag=t", returned+row+strings.Replace(row, "c-0", "c-1", 1))
	equal(t, "the rows", tallies(job), "0/2/0/0/1")
	mentions(t, job.Problems[0].Detail, "also on line 2, with another ref")
}

func TestAContactsColumnsStayOffInAReturnedFileWithMoreColumns(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.upload(types.JobDone, "tag=t", "Title,First name,Tags,URL,shortUrl,Sent\nDr,Al,vip,a.test,,no\n")
	made := s.get(s.list("tag=t")[0]).link(200)
	equal(t, "the title", made.Title, "")
	equal(t, "the tags", made.Tags, []string{"t"})
}
