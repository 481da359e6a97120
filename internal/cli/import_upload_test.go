package cli

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/transfercmd"
)

// upload sends a recipient file, and returns the answer's body. The status 202 asks for a job.
func (u *user) upload(status int, query, content string) string {
	u.t.Helper()
	url := u.vars["RINGLET_SERVER"] + "/api/v1/imports/recipients?" + query
	req, _ := http.NewRequestWithContext(u.t.Context(), http.MethodPost, url, strings.NewReader(content))
	req.Header.Set("Authorization", "Bearer "+cmp.Or(u.vars["RINGLET_KEY"], strings.TrimSpace(readFile(u.t, u.keyFile()))))
	if status == http.StatusAccepted {
		req.Header.Set(wire.HeaderPrefer, wire.PreferAsync)
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		u.t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		u.t.Fatalf("%s: %d %.300s (%v), want %d", query, resp.StatusCode, body, err, status)
	}
	return string(body)
}

func TestUploadGivesTheSameLinksAsImport(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	// Equal rows lie on both sides of the end of the first call, and bad ones make up most of the rest.
	content := "\ufeffName;Message ID;URL\nZoë;m-1;a.test\n" + numbered("n%d;;", 4999) + "Zoë;m-1;a.test\n=x;m-2;a.test\n"
	dry := decode[wire.Recipients](t, u.upload(http.StatusOK, "tag=t&dryRun=true", content))
	if dry.URLColumn != "URL" || dry.RefColumn != "Message ID" || dry.Rows != 5002 || dry.Created != 1 || len(u.exported()) != 0 {
		t.Fatalf("a dry run: columns %q and %q, %d rows, %d created", dry.URLColumn, dry.RefColumn, dry.Rows, dry.Created)
	}
	first := decode[wire.Recipients](t, u.upload(http.StatusOK, "tag=t&style=compact", content))
	second := decode[wire.Recipients](t, u.upload(http.StatusOK, "tag=t&style=compact&from=5000", content))
	if first.Next == nil || *first.Next != 5000 || len(first.Problems) != 4999 || first.Problems[0].Line != 3 ||
		second.Next != nil || second.Created != 2 {
		t.Fatalf("the first call has %d problems and the next %v; the second is %+v", len(first.Problems), first.Next, second)
	}
	r := u.run(ExitFailure, "import", dataFile(t, content), "--tag", "t", "--out", "-")
	contains(t, r.stderr[len(r.stderr)-400:], "0 created, 3 already there")
	if r.stdout != first.CSV+second.CSV {
		t.Errorf("import wrote %.200q, and the uploads %.200q", r.stdout, first.CSV+second.CSV)
	}
}

func TestImportWaitsForAnUploadToItsCampaign(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	u.upload(http.StatusAccepted, "tag=t", "Ref,URL\n"+numbered("c-%d,a.test", 10_000)+"last,a.test\n")
	contains(t, u.fails(ExitFailure, "import", dataFile(t, "Ref,URL\nlast,b.test\n"), "--tag", "t"), "ref of 1 changed row")
}

func TestImportsOfOneCampaignTakeTurns(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	// The first import has the campaign from the start, since it stops at a question.
	u.ok("import", dataFile(t, "Ref,URL\nal,a.test\n"), "--tag", "t")
	keyboard, typing := io.Pipe()
	var first, second syncBuffer
	var running sync.WaitGroup
	defer running.Wait()
	defer typing.Close()
	begin := func(env console.Env, exit int, content string) {
		args := []string{"import", dataFile(t, content), "--tag", "t"}
		running.Go(func() {
			if got := Run(t.Context(), args, env); got != exit {
				t.Errorf("%q: exit %d, want %d", content, got, exit)
			}
		})
	}
	atTerminal := u.env(screen{&first}, screen{&first})
	atTerminal.Keyboard = keyboard
	begin(atTerminal, ExitOK, "Ref,URL\nal,b.test\nbo,b.test\n")
	poll(t, "the first import asks", func() bool { return strings.Contains(first.String(), "[update/keep/new]") })
	begin(u.env(&second, &second), ExitFailure, "Ref,URL\nbo,c.test\n")
	poll(t, "the second import waits", func() bool { return strings.Contains(second.String(), `busy with a run of "ringlet import"`) })

	_, _ = io.WriteString(typing, "keep\n")
	running.Wait()
	contains(t, second.String(), "ref of 1 changed row")
	if links := u.exported(); len(links) != 2 {
		t.Errorf("two recipients have the links %+v", links)
	}
}

func TestAnImportThatComparesNoRefsWaitsForItsCampaignsDomain(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	u.ok("domain", "add", "own.test")
	u.upload(http.StatusAccepted, "tag=a&domain=own.test", "Name,URL\n"+numbered("n%d,a.test", 10_000)+"last,a.test\n")
	expectCounts(t, u.importText(ExitOK, "Name,URL\nlast,a.test\n", "--tag", "a"), "0/1/0")
	u.upload(http.StatusAccepted, "tag=b&domain=own.test", "Ref,URL\n"+numbered("n%d,a.test", 10_000)+"last,a.test\n")
	expectCounts(t, u.importText(ExitOK, "Ref,URL\nlast,a.test\n", "--tag", "b", "--existing", "new"), "0/1/0")
}

func TestAnImportIsInterruptedWhileItWaits(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	api, err := client.New(u.vars["RINGLET_SERVER"], cmp.Or(u.vars["RINGLET_KEY"], strings.TrimSpace(readFile(t, u.keyFile()))))
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if err := api.LockCampaign(ctx, "another", "t"); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr syncBuffer
	args := []string{"import", dataFile(t, "Ref,URL\nal,a.test\n"), "--tag", "t", "--json"}
	var running sync.WaitGroup
	running.Go(func() { Run(ctx, args, u.env(&stdout, &stderr)) })
	poll(t, "the import waits", func() bool { return strings.Contains(stderr.String(), "Waiting") })
	interrupt()
	running.Wait()
	contains(t, stderr.String(), "nothing was imported: interrupted")
	if decode[transfercmd.ImportSummary](t, stdout.String()).Complete {
		t.Errorf("the summary is %s", &stdout)
	}
}

func TestAKeyThatMayNotReadIsAskedBesideRowsThatHaveNoneOfTheRefsLinks(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	writer := u.with("RINGLET_KEY=" + u.ok("key", "create", "writer", "--scopes", "write"))
	own := u.importRows(ExitOK, "Ref,URL\nal,a.test/1\nal,a.test/2\nbo,a.test/3\n,a.test/4\n", "--tag", "t")
	other := u.importRows(ExitOK, "Ref,URL\nbo,a.test/5\n", "--tag", "other")
	for name, rows := range map[string]string{
		"a copied row":              strings.Repeat(strings.Join(own[0], ",")+"\n", 2) + "al,a.test/6,\n",
		"another campaign's link":   strings.Join(other[0], ",") + "\nbo,a.test/7,\n",
		"a link that lacks its ref": "bo" + strings.Join(own[3], ",") + "\nbo,a.test/8,\n",
	} {
		if s := writer.importText(ExitOK, "Ref,URL,shortUrl\n"+rows, "--tag", "t", "--dry-run"); s.Repeated != 1 {
			t.Errorf("beside %s, %d rows are repeated, want 1", name, s.Repeated)
		}
	}
}

func TestUploadSaysWhatToChange(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	const unnamed = "Name,Code,Seite\nAl,SAVE10,https://a.test/\n"
	contains(t, u.upload(http.StatusOK, "tag=t&dryRun=true", unnamed),
		`"columns":["Name","Code","Seite"],"urlColumn":""`, `"rows":1`, `"problems":[]`)
	lacks(t, u.upload(http.StatusOK, "tag=t&urlColumn=seite", unnamed), "/SAVE10")
	for query, want := range map[string]string{
		"tag=t": `urlColumn \"Seite\"`, "": "tag", "tag=%20": "tag", "tag=t&urlColumn=x": `no column \"x\"`, "tag=t&ttl=soon": "ttl",
		"tag=t&urlColumn=3&domain=typo.test": "typo.test", "tag=t&from=-1": "from",
	} {
		contains(t, u.upload(http.StatusUnprocessableEntity, query, unnamed), want)
	}
	contains(t, u.upload(http.StatusUnprocessableEntity, "tag=t", "PK\x03\x04"), ".xlsx")
	contains(t, u.upload(http.StatusUnprocessableEntity, "tag=t", "\n"), "empty")
}

func TestEachFrontEndSpellsOptionsAndLeavesTheFilesTextAlone(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	const content = "Name,URL,startsAt\nAl,a.test,--sheet\nBo,a.test,2030-01-31 18:05 CST\n"
	contains(t, u.upload(http.StatusOK, "tag=t", content), `\"--sheet\" is not a date`, "and give tz")
	contains(t, u.run(ExitFailure, "import", dataFile(t, content)).stderr, `"--sheet" is not a date`, "and give --tz")
	contains(t, u.upload(http.StatusUnprocessableEntity, "tag=t&refColumn=--domain", content), `refColumn: there is no column \"--domain\"`)
	contains(t, u.fails(ExitFailure, "import", dataFile(t, content), "--ref-column", "tz"), `--ref-column: there is no column "tz"`)
}
