package browser

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/xuri/excelize/v2"

	"ringlet/test/rig"
)

func TestAnUploadAsksAboutADomainThatIsNotAdded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	base, err := url.Parse(s.URL)
	rig.Check(t, err)
	p := s.signedIn(rig.AdminKey, "/-/campaigns/sms/upload")
	p.upload("people.csv", "name,domain,url\nAda,brand.test,"+s.shop+"/a\n")
	p.sees("names brand.test, which is not a short domain of this server")
	p.pick("Domain", base.Host)
	p.sees("passed the check", "Not stored in the links, but kept in the file that you get back: name.")
	p.click("Create links")
	p.sees("Links created")
	s.hasLinks(1)
}

func TestAnUploadAsksWhatItsPasswordsAreFor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/campaigns/sms/upload")
	p.upload("people.csv", "url,Password\n"+s.shop+"/a,hunter2\n")
	p.sees("say above what the passwords are for")
	p.lacks("Create links")
	p.click("Not for the links")
	p.click("Create links")
	p.sees("Links created")
	rig.Check(t, s.Redirects(s.hasLinks(1)[0].Code, s.shop+"/a"))
}

func TestAFileIsSentOnceAndItsColumnsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	jobs := newSlowJobs(s)
	p := jobs.open(t, "/-/campaigns/sms/upload")
	file := "Title,Tags,member,landing,notes\nDr,vip,m1," + s.shop + "/a," + strings.Repeat("x", 60_000) + "\n"
	p.send(proto.NetworkEmulateNetworkConditions{DownloadThroughput: -1, UploadThroughput: 40_000})
	p.upload("contacts.csv", file)
	p.sees("Sending the file", "KiB of 58.7 KiB")
	p.sees("Choose the column that holds")

	jobs.held.Store(true)
	p.pick("Ref column", "member")
	p.sees("Waiting.")
	p.pick("Destination column", "landing")
	jobs.awaitCancel(t)
	jobs.held.Store(false)
	p.sees("passed the check", "Becomes the link’s title. First value: Dr")

	p.open(read[string](p, `() => location.href`))
	p.sees("Choose the column that holds")
	p.pick("Destination column", "landing")
	p.sees("passed the check")
	p.pick("Ref column", "member")
	p.sees("passed the check")
	p.sees("tick it under “Columns to use”")
	for _, column := range []string{"Title", "Tags"} { // the first is off by default, and the second on
		p.click(column)
		p.sees("passed the check")
		p.hasFocus(column)
	}
	p.pick("Click limit", "1: one-time links")
	p.sees("passed the check")
	p.click("Create links")
	p.reads("figure", "Status", "Done")
	made := s.stored(s.hasLinks(1)[0].Code)
	equal(t, "the link", fmt.Sprintf("%s %s %s %d", made.Title, made.Ref, made.Tags, made.MaxClicks.Value), "Dr m1 [sms] 1")
	equal(t, "the bytes that were sent", jobs.uploaded.Load(), int64(len(file)))
}

func TestAMendedFileUpdatesItsLinksAndAsksAboutRefsThatHaveOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/campaigns/sms/upload")
	original := "ref,url\nm1," + s.shop + "/a\nm2," + s.shop + "/typo\n"
	p.upload("list.csv", original)
	p.sees("passed the check")
	p.pick("Generated codes", "Compact: 7 characters, for SMS")
	p.sees("passed the check")
	p.pick("Expires", "In 30 days")
	p.click("Create links")
	p.click("Download the file with links")
	returned := p.downloaded("sms-links.csv")
	code := strings.TrimPrefix(parseCSV(t, returned)[2][2], s.URL+"/")

	p.open("/-/campaigns/sms/upload")
	p.upload("mended.csv", strings.Replace(returned, "/typo", "/b", 1))
	p.reads("figure", "Have a link already", "1")
	rig.Check(t, contains(p.rows("Changed rows", 1)[0], s.shop+"/b"))
	defaults := read[string](p, `() => ["Generated codes", "Expires"].map((name) => probe.field(name).selectedOptions[0].text).join()`)
	rig.Check(t, contains(defaults, "Compact: 7 characters, for SMS (the default),On "))
	p.click("Update 1 link")
	p.reads("figure", "Links updated", "1")
	rig.Check(t, s.Redirects(code, s.shop+"/b"))

	p.open("/-/campaigns/sms/upload")
	p.upload("again.csv", strings.Replace(original, "/typo", "/c", 1))
	p.sees("a link already for the ref in 1 changed row")
	p.lacks("Create links", "Update 1 link", "Get the file with links")
	p.audit("the question about links that exist")
	p.click("Update their links")
	p.click("Update 1 link")
	p.reads("figure", "Links updated", "1")
	rig.Check(t, s.Redirects(code, s.shop+"/c"))
	s.hasLinks(2)
}

func TestAWorkbookComesBackAndIsOnlyForItsUploader(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	book := excelize.NewFile()
	rig.Check(t, book.SetSheetRow("Sheet1", "A1", &[]string{"ref", "url"}))
	rig.Check(t, book.SetSheetRow("Sheet1", "A2", &[]string{"m1", s.shop}))
	var file bytes.Buffer
	rig.Check(t, book.Write(&file))
	p := s.signedIn(s.key("Ann", "read", "write").Key, "/-/campaigns/sms/upload")
	p.upload("list.xlsx", file.String())
	p.click("Create links")
	p.sees("They are kept until")
	short := s.URL + "/" + s.hasLinks(1)[0].Code

	p.click("Download as CSV")
	equal(t, "the link in the CSV", parseCSV(t, p.downloaded("sms-links.csv"))[1][2], short)
	p.click("Download the file with links")
	returned, err := excelize.OpenReader(strings.NewReader(p.downloaded("sms-links.xlsx")))
	rig.Check(t, err)
	cell, err := returned.GetCellValue("Sheet1", "C2")
	rig.Check(t, err)
	equal(t, "the link in the workbook", cell, short)

	colleague := s.signedIn(s.key("Bo", "read", "write").Key, read[string](p, `() => location.pathname`))
	colleague.sees("only for its uploader")
	colleague.lacks("Download the file with links", "Remove")

	p.click("Remove")
	p.click("Remove the files")
	p.sees("files have been removed")
	p.lacks("Download the file with links")
}
