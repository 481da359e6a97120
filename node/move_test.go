package node_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ringlet/client"
	jsontypes "ringlet/client/wire"
	"ringlet/internal/service/backup"
	"ringlet/internal/store/embedded"
	"ringlet/internal/store/storetest"
	"ringlet/node"
)

const movePath = "/api/v1/move"

type moveStatus struct {
	State, ID  string
	WaitingFor []string
}

// awaitMove waits until a move is in a state, with nothing left to wait for.
func (s *server) awaitMove(state string) (m moveStatus) {
	s.t.Helper()
	eventually(s.t, "the move is "+state, func() bool {
		m = decode[moveStatus](s.call(http.MethodGet, movePath, nil).is(200))
		return m.State == state && len(m.WaitingFor) == 0
	})
	return m
}

func (s *server) startMove() moveStatus {
	s.t.Helper()
	s.call(http.MethodPut, movePath, nil).is(200)
	return s.awaitMove("read-only")
}

func (s *server) sendClicksTo(other *server) reply {
	return s.call(http.MethodPut, movePath+"/target", object{"url": other.node.URL()})
}

// restoredCopy starts a server from a backup that is made now.
func (s *server) restoredCopy() *server {
	s.t.Helper()
	file, err := backup.NewReader(strings.NewReader(s.call(http.MethodGet, "/api/v1/backup", nil).is(200).body))
	storetest.Must(s.t, err)
	dir := s.t.TempDir()
	target, err := embedded.OpenRestore(embedded.Config{Dir: dir, Now: s.clock.now})
	storetest.Must(s.t, err)
	_, err = backup.Restore(s.t.Context(), file, target, func(backup.Progress) {})
	storetest.Must(s.t, err, target.Close())
	return start(s.t, inFolder(dir))
}

func inFolder(dir string) func(*node.Config) { return func(c *node.Config) { c.DataDir = dir } }

// hasClicks checks, without waiting, the link a and its tag and workspace.
func (s *server) hasClicks(clicks int) {
	s.t.Helper()
	for _, path := range []string{"links/a/stats", "tags/sms/stats", "stats"} {
		equal(s.t, path, decode[stats](s.call(http.MethodGet, "/api/v1/"+path, nil).is(200)).Clicks, clicks)
	}
}

func (r reply) isReadOnly() {
	r.t.Helper()
	r.has("Retry-After", "300").refused(503, "read-only")
	mentions(r.t, r.body, `"reason":"read-only"`)
}

func TestAMoveRefusesEveryWriteAndNoRead(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a", "tags": []string{"sms"}})
	s.create(object{"longUrl": page, "alias": "twice", "maxClicks": 2})
	s.create(object{"longUrl": page, "alias": "spent", "maxClicks": 1})
	s.useClicks("twice", 1)
	s.useClicks("spent", 1)
	s.startMove()

	works := []string{
		"POST /api/v1/trials", "POST /api/session", "DELETE /api/session", "POST /{code}", "PUT /api/v1/move", "DELETE /api/v1/move",
		"PUT /api/v1/move/target", "PUT /api/v1/ring/drained/{region}", "DELETE /api/v1/ring/drained/{region}",
		"POST /api/v1/imports/verify",
	}
	fill := strings.NewReplacer("{N}", "1", "{code}", "a", "{tag}", "sms", "{id}", "1",
		"{name}", "default", "{who}", "a@b.test", "{host}", "h")
	for operation, r := range routes {
		if method, path, _ := strings.Cut(operation, " "); method != http.MethodGet && !slices.Contains(works, operation) {
			t.Run(operation, func(t *testing.T) {
				s.on(t).call(method, fill.Replace(cmp.Or(r.path, path)), fill.Replace(r.body)).isReadOnly()
			})
		}
	}

	s.click("a").leadsTo(page)
	s.visit("twice", "User-Agent", iPhone).is(503)
	s.isUsedUp("spent", 1)
	equal(t, "twice", decode[usage](s.get("twice").is(200)), usage{"active", 1})
	s.call(http.MethodPost, "/api/v1/trials", object{"edit": object{"longUrl": page}}).is(200)
	s.call(http.MethodPost, "/api/v1/tags/sms/edit", object{"disabled": true, "dryRun": true}).is(200)
	s.call(http.MethodPost, "/api/v1/imports", object{"links": []object{{"longUrl": otherPage}}, "dryRun": true}).is(200)
	const preview, file = "/api/v1/imports/recipients?tag=t&dryRun=true", "url\nhttps://example.com/\n"
	s.call(http.MethodPost, preview, file).is(200)
	s.call(http.MethodPost, preview, file, "Prefer", "respond-async").isReadOnly()
	s.call(http.MethodPost, preview+"&dryRun=false", file).isReadOnly()
	s.holds(3)
	mentions(t, s.call(http.MethodGet, "/api/v1/ring", nil).body, `"readOnly":true`)
	mentions(t, s.send(http.MethodGet, s.node.InternalURL()+"/metrics", nil).body, "ringlet_read_only 1")

	cookie := []string{"Cookie", "ringlet_session=" + s.signIn(adminKey), "X-Ringlet-CSRF", "1"}
	mentions(t, s.visit("api/session", cookie...).body, `"readOnly":true`)
	signOut := s.send(http.MethodDelete, s.node.URL()+"/api/session", nil, cookie...)
	signOut.isReadOnly()
	mentions(t, signOut.header.Get("Set-Cookie"), "Max-Age=0")

	api, err := client.New(s.node.URL(), adminKey, client.WithRetries(func(err error) { t.Error("the client retries", err) }))
	storetest.Must(t, err)
	defer api.Close()
	_, err = api.CreateLink(t.Context(), jsontypes.NewLink{LongURL: page})
	mentions(t, fmt.Sprint(err), "read-only")
	equal(t, "transient", client.Transient(err), false)
}

func TestAMoveOutlastsARestartAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, inFolder(dir))
	s.create(object{"longUrl": page, "alias": "a", "tags": []string{"sms"}})
	s.click("a")
	first := s.startMove()
	s.hasClicks(1)
	equal(t, "the move that a second start gives", s.startMove().ID, first.ID)
	s.click("a")
	s.stop()

	s = start(t, inFolder(dir))
	s.post(object{"longUrl": page}).isReadOnly()
	s.click("a")
	next := s.restoredCopy()
	s.sendClicksTo(next).is(200)
	s.awaitMove("read-only")
	s.hasClicks(1)
	next.hasClicks(3)

	s.call(http.MethodDelete, movePath, nil).is(200)
	s.awaitMove("none")
	s.hasClicks(3)
	s.create(object{"longUrl": page})
	left, err := os.ReadDir(filepath.Join(dir, "move"))
	storetest.Must(t, err)
	equal(t, "files left", len(left), 0)
	mentions(t, s.call(http.MethodGet, auditPath, nil).body, "move.started", "move.target-set", "move.cancelled")
	mentions(t, next.call(http.MethodGet, auditPath, nil).body, "move.started")
}

func TestClicksGoOnlyToAServerRestoredAfterTheSwitch(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a", "tags": []string{"sms"}})
	early := s.restoredCopy()
	s.sendClicksTo(early).refused(409, "not moving")
	m := s.startMove()
	s.click("a")
	s.sendClicksTo(early).refused(409, "was not restored")
	s.sendClicksTo(start(t)).refused(409, "was not restored")
	s.sendClicksTo(s).refused(409, "this is the old server")
	s.call(http.MethodPut, movePath+"/target", object{"url": "ftp://x"}).refused(422, "url:")

	next := s.restoredCopy()
	probe := object{"move": m.ID, "source": "0123456789abcdef"}
	guess := []string{"Authorization", "Bearer move." + m.ID + ".guess"}
	next.call(http.MethodPost, "/api/v1/clicks", probe, guess...).is(403)
	next.call(http.MethodGet, linksPath, nil, guess...).is(401)
	s.sendClicksTo(next).is(200)
	s.awaitMove("read-only")
	next.hasClicks(1)
	mentions(t, next.call(http.MethodGet, "/api/v1/tags/sms/clicks.csv", nil).is(200).body, "short.test/a")

	// Later clicks follow by themselves, and a stop sends the last.
	s.click("a")
	next.stats("links/a", "", 2)
	s.click("a")
	s.stop()
	next.hasClicks(3)
}

func TestAMoveWaitsForAnUploadAndIsCalledOffByItsJob(t *testing.T) {
	t.Parallel()
	s := start(t)
	body, sender := io.Pipe()
	defer sender.Close()
	uploaded := make(chan reply, 1)
	go func() {
		uploaded <- s.call(http.MethodPost, "/api/v1/imports/recipients?tag=t", body, "Prefer", "respond-async")
	}()
	// This is more than the sockets hold, so the server is reading it by the end.
	const rows = 100_000
	_, err := io.WriteString(sender, "url,ref,note\n")
	for i := 0; i < rows && err == nil; i++ {
		_, err = fmt.Fprintf(sender, "https://example.com/,%d,%0100d\n", i, i)
	}
	storetest.Must(t, err)

	started := make(chan reply, 1)
	go func() { started <- s.call(http.MethodPut, movePath, nil) }()
	eventually(t, "the move waits for the upload", func() bool {
		return strings.Contains(s.call(http.MethodGet, movePath, nil).body, "an upload is still in progress")
	})
	storetest.Must(t, sender.Close())
	job := (<-uploaded).started()
	(<-started).refused(409, "jobs are running", job.ID)
	s.create(object{"longUrl": page})
	s.call(http.MethodPut, movePath, nil).refused(409, "jobs are running", job.ID)
	s.call(http.MethodDelete, jobsPath+"/"+job.ID, nil).is(200)
}

func TestAMoveIsCalledOffIfClicksCannotBeKept(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, inFolder(dir))
	storetest.Must(t, os.WriteFile(filepath.Join(dir, "move"), nil, 0o600))
	s.call(http.MethodPut, movePath, nil).refused(409, "nowhere to keep clicks")
	s.create(object{"longUrl": page})

	storetest.Must(t, os.Remove(filepath.Join(dir, "move")))
	s.awaitMove("none")
	s.startMove()
}
