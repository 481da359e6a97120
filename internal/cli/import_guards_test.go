package cli

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"ringlet/client/wire"
)

func TestGuardsSurviveAnExport(t *testing.T) {
	t.Parallel()
	old, s := importer(t, "--base-url", "https://s.test")
	old.ok("link", "create", "https://a.test/", "--alias", "secret", "--password", "hunter2")
	old.ok("link", "create", "https://a.test/", "--alias", "closed", "--password", "hunter2")
	old.ok("link", "edit", "closed", "--disable")
	old.ok("link", "create", "https://a.test/", "--alias", "spent", "--max-clicks", "1")
	old.ok("link", "create", "https://a.test/", "--alias", "part", "--max-clicks", "5")
	for _, code := range []string{"spent", "part", "part", "part"} {
		visit(t, s.url+"/"+code, asPerson)
	}
	for _, format := range []string{"jsonl", "csv"} {
		file := filepath.Join(t.TempDir(), "links."+format)
		old.ok("export", "--out", file)
		lacks(t, readFile(t, file), "hunter2")
		lacks(t, readFile(t, file), "argon")
		lacks(t, old.run(ExitOK, "import", file).stderr, "warning")
		if !opensWith(t, s.url+"/secret", "hunter2") {
			t.Errorf("%s: an import over the link has changed it", format)
		}

		fresh, other := importer(t, "--base-url", "https://s.test")
		contains(t, fresh.run(ExitOK, "import", file).stderr, `"secret" had a password`, "comes in disabled",
			"ringlet link edit https://s.test/secret --ask-password --enable", `ringlet link edit https://s.test/closed --ask-password"`)
		if people := letsThrough(t, other.url+"/part"); people != 2 {
			t.Errorf("%s: with 3 of 5 used, %d more got through", format, people)
		}
		contains(t, fresh.run(ExitOK, "import", file).stderr, "stays disabled")
		for _, code := range []string{"secret", "spent", "part"} {
			if people := letsThrough(t, other.url+"/"+code); people != 0 {
				t.Errorf("%s: %d people got through %s", format, people, code)
			}
		}
	}
}

func TestALaterExportNamesTheLinksThatHaveBeenUsedSince(t *testing.T) {
	t.Parallel()
	u, s := importer(t)
	const rows = "alias,longUrl,maxClicks,clicksUsed\nonce,a.test,1,%d\nfew,a.test,5,%d\nsame,a.test,5,2\n"
	u.importText(ExitOK, fmt.Sprintf(rows, 0, 1))
	warnings := fmt.Sprint(u.importText(ExitOK, fmt.Sprintf(rows, 1, 3)).Warnings)
	contains(t, warnings, s.url+"/once --disable", s.url+"/few --max-clicks 3")
	lacks(t, warnings, "/same")
}

func TestALinkWithABlockedRuleComesInDisabled(t *testing.T) {
	t.Parallel()
	old, _ := importer(t, "--base-url", "https://s.test")
	old.ok("link", "create", "https://a.test/", "--alias", "b", "--rule", "os=ios https://bad.test/")
	old.ok("block", "add", "bad.test")
	fresh, _ := importer(t, "--base-url", "https://s.test")
	contains(t, fmt.Sprint(fresh.importText(ExitOK, old.ok("export", "--format", "csv")+"\n", "--tag", "t").Warnings), "blocked destination")
	fresh.expectSettings("t", "b disabled")
}

func TestALimitComesInWithItsVisits(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	u.importText(ExitOK, `{"shortCode":"a1","longUrl":"a.test","meta":{"maxVisits":5},"visitsSummary":{"total":3}}
{"shortCode":"a2","longUrl":"a.test","meta":{"maxVisits":null},"visitsSummary":{"total":3}}`, "--tag", "shlink", "--max-clicks", "9")
	u.expectSettings("shlink", "a1 clicks=3 forwards used=3/5", "a2 clicks=3 forwards used=0/9")

	s := u.importText(ExitFailure, "alias;longUrl;Click limit;visitLimit\nb1;a.test;1.000;\nb2;a.test;lots;\nb3;a.test;;4\n", "--tag", "t")
	expectCounts(t, s, "2/0/1", 3)
	contains(t, fmt.Sprint(s.Warnings), "start unused")
	u.expectSettings("t", "b1 used=0/1000", "b3 disabled")
}

func TestRecipientsGetOneTimeLinks(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	const content = "Ref,URL,Max clicks,Clicks\nm-1,a.test,2,7\nm-2,a.test,,7\nm-3,a.test,unlimited,7\nm-4,a.test,0,7\n"
	rows := u.importRows(ExitFailure, content, "--tag", "mixed", "--max-clicks", "1")
	for i, want := range []int{2, 1, 5} {
		if people := letsThrough(t, rows[i][4]); people != want {
			t.Errorf("row %d lets %d people through, want %d", i+1, people, want)
		}
	}

	const plain = "Ref,URL\nm-1,a.test\n"
	u.importText(ExitOK, plain, "--tag", "open")
	expectCounts(t, u.importText(ExitFailure, plain, "--tag", "open", "--max-clicks", "1"), "0/0/1", 2)

	u.importText(ExitOK, plain, "--tag", "once", "--max-clicks", "1")
	again := u.importText(ExitOK, plain, "--tag", "once", "--max-clicks", "3")
	expectCounts(t, again, "0/1/0")
	contains(t, fmt.Sprint(again.Warnings), "does not get the row's maxClicks")
	late := u.importRows(ExitOK, "Ref,URL\nm-2,a.test\n", "--tag", "once")
	free := u.importRows(ExitOK, "Ref,URL\nm-3,a.test\n", "--tag", "once", "--max-clicks", "none")
	if late, free := letsThrough(t, late[0][2]), letsThrough(t, free[0][2]); late != 1 || free != 5 {
		t.Errorf("a latecomer's link lets %d people through, and one without a limit %d", late, free)
	}
}

func TestAPasswordColumnOfRecipients(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	for _, name := range []string{"password", "Password", "Link-password"} {
		content := "URL," + name + "\n" + strings.Repeat("a.test,\n", 60) + "b.test,hunter2\n"
		file := dataFile(t, content)
		contains(t, u.run(ExitFailure, "import", file, "--tag", name).stderr, "nothing was imported", `"`+name+`"`, "--ignore", "--use")
		contains(t, u.importPiped(ExitFailure, content).stderr, "nothing was imported")
		id := decode[wire.Job](t, u.upload(http.StatusAccepted, "tag="+name, content)).ID
		contains(t, u.run(ExitFailure, "job", "wait", id).stderr, "may be meant to protect the links")
		if links := u.exported("--tag", name); len(links) != 0 {
			t.Errorf("%s: %d links were made without an answer", name, len(links))
		}
		for flag, disabled := range map[string]bool{"--ignore": false, "--use": true} {
			tag := name + flag
			lacks(t, u.run(ExitOK, "import", file, "--tag", tag, flag, name).stderr, "hunter2")
			for _, l := range u.exported("--tag", tag) {
				if l.Disabled != (disabled && strings.Contains(l.LongURL, "b.test")) {
					t.Errorf("%s %s: got %+v", flag, name, l)
				}
			}
		}
	}
	u.importText(ExitOK, "URL,Password\na.test,\n")
	contains(t, fmt.Sprint(u.importText(ExitOK, "URL,Wi-Fi password\na.test,hunter2\n").Warnings), "will not ask for the passwords")
}

func TestAnUploadGivesLimitsAndKeepsNoPasswordInItsResult(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	contains(t, u.upload(http.StatusUnprocessableEntity, "tag=t&maxClicks=0", "URL\na.test\n"), "maxClicks: use a number")

	book := excelize.NewFile()
	for i, row := range [][]any{{"URL", "Password", "maxClicks"}, {"a.test", "hunter2", 2}, {"a.test", "hunter2"}} {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	workbook, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	const text = "URL,Password,maxClicks\na.test,hunter2,2\na.test,hunter2,\n"
	for tag, content := range map[string]string{"csv": text, "xlsx": workbook.String()} {
		id := decode[wire.Job](t, u.upload(http.StatusAccepted, "maxClicks=1&ignore=Password&tag="+tag, content)).ID
		u.ok("job", "wait", id)
		report, result := u.ok("job", "get", id, "--json"), u.ok("job", "result", id)
		contains(t, report, `"maxClicks":1`, `"workbook":false`, "lacks the passwords")
		lacks(t, report+result, "hunter2")
		rows := csvRows(t, result)
		if own, others := letsThrough(t, rows[1][3]), letsThrough(t, rows[2][3]); own != 2 || others != 1 {
			t.Errorf("%s: the links let %d and %d people through", tag, own, others)
		}
	}
}
