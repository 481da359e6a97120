package cli

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/xuri/excelize/v2"
)

// importTyping imports at a terminal, where the user types the answers, and returns all that is shown.
func (u *user) importTyping(exit int, answers string, args ...string) string {
	u.t.Helper()
	var shown syncBuffer
	env := u.env(screen{&shown}, screen{&shown})
	env.Keyboard = iotest.OneByteReader(strings.NewReader(answers))
	if got := Run(u.t.Context(), append([]string{"import"}, args...), env); got != exit {
		u.t.Fatalf("%q: exit %d, want %d\n%s", args, got, exit, &shown)
	}
	return shown.String()
}

const twoRecipients = "Name,Ref,URL\nAl,1,https://a.test/al\nBo,2,https://a.test/bo\n"

func TestImportAsksBeforeItUpdatesALink(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	returned := u.run(ExitOK, "import", dataFile(t, twoRecipients), "--tag", "t", "--out", "-").stdout
	mended := dataFile(t, strings.Replace(returned, "a.test/bo", "a.test/bob", 1))
	const change = "from https://a.test/bo\n    to   https://a.test/bob\n"

	dry := u.run(ExitOK, "import", mended, "--tag", "t", "--dry-run")
	contains(t, dry.stderr+dry.stdout, change, "1 already there, 1 would be updated")
	contains(t, u.fails(ExitFailure, "import", mended, "--tag", "t"), change, "nothing was imported", "--yes")
	contains(t, u.importTyping(ExitFailure, "\n", mended, "--tag", "t"), change, "Update 1 link? [y/N]")
	contains(t, u.ok("import", mended, "--tag", "t", "--existing", "keep"), "2 already there")
	lacks(t, u.ok("export"), "a.test/bob")

	contains(t, u.importTyping(ExitOK, "y\n", mended, "--tag", "t"), "1 updated")
	contains(t, u.ok("export"), "a.test/bob")
	contains(t, u.ok("import", dataFile(t, returned), "--yes"), "1 updated")
	lacks(t, u.ok("export"), "a.test/bob")
}

func TestImportAsksWhatAChangedRowDoes(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	u.ok("import", dataFile(t, twoRecipients), "--tag", "t", "--style", "compact")
	changed := dataFile(t, strings.Replace(twoRecipients, "a.test/bo", "a.test/bob", 1)+"Cy,3,https://a.test/cy\n")

	contains(t, u.ok("import", changed, "--tag", "t", "--dry-run"), "1 would be created, 1 already there, 1 depend on --existing")
	contains(t, u.fails(ExitFailure, "import", changed, "--tag", "t", "--yes"), "ref of 1 changed row", "--existing update")
	contains(t, u.importTyping(ExitFailure, "what\n", changed, "--tag", "t"), "[update/keep/new]", "nothing was imported")
	contains(t, u.importTyping(ExitOK, "u\n", changed, "--tag", "t"), "--style compact", "1 created, 1 already there, 1 updated")
	contains(t, u.ok("import", changed, "--tag", "t"), "0 created, 3 already there, 0 failed")
	for _, l := range u.exported() {
		if len(l.Code) != 7 || l.LongURL == "https://a.test/bo" {
			t.Errorf("there is the link %+v", l)
		}
	}
	contains(t, u.ok("link", "edit", u.exported()[0].Code, "--ref", "another"), "another")
}

func TestImportKeepsTheLinksOfAnEarlierOut(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	in, out := dataFile(t, twoRecipients), filepath.Join(t.TempDir(), "links.csv")
	u.ok("import", in, "--tag", "t", "--out", out)
	u.ok("import", dataFile(t, twoRecipients+"Cy,3,a.test\n"), "--tag", "t", "--out", out)
	earlier := readFile(t, out)

	contains(t, u.fails(ExitFailure, "import", in, "--tag", "t", "--out", out), "has 1 short link that", "--overwrite")
	contains(t, u.fails(ExitFailure, "import", in, "--tag", "other", "--out", out, "--yes"), "has 3 short links that")
	changed := dataFile(t, strings.Replace(twoRecipients, "Bo", "Bob", 1)+"Cy,3,a.test\n")
	contains(t, u.fails(ExitFailure, "import", changed, "--tag", "t", "--out", out, "--existing", "new"), "has 1 short link that")
	if readFile(t, out) != earlier || len(u.exported()) != 3 {
		t.Fatalf("a refused import left %d links, and the file %q", len(u.exported()), readFile(t, out))
	}
	u.ok("import", changed, "--tag", "t", "--out", out, "--existing", "keep")
	u.importTyping(ExitOK, "yes\n", in, "--tag", "t", "--out", out)
	lacks(t, readFile(t, out), "Cy")
	u.ok("import", in, "--tag", "other", "--out", out, "--overwrite")
}

func TestImportWritesAWorkbookBack(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in.xlsx"), filepath.Join(dir, "out.xlsx")
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A1", &[]any{"Title", "Name", "URL"})
	_ = book.SetSheetRow("Sheet1", "A2", &[]any{"Dr", "Al", "https://a.test/"})
	if err := book.SaveAs(in); err != nil {
		t.Fatal(err)
	}
	contains(t, u.run(ExitOK, "import", in, "--tag", "t", "--out", out).stderr, `"Title" seems to be about the recipient`, "--use")
	book, err := excelize.OpenFile(out)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	if short, _ := book.GetCellValue("Sheet1", "D2"); short != u.exported()[0].ShortURL {
		t.Errorf("the workbook has %q", short)
	}
	contains(t, u.fails(ExitFailure, "import", in, "--tag", "other", "--out", out), "--overwrite")
	contains(t, u.run(ExitOK, "import", in, "--use", "title", "--dry-run").stderr, `"Title" for title`)
	contains(t, u.fails(ExitUsage, "import", dataFile(t, twoRecipients), "--out", out), "only for a workbook")
}
